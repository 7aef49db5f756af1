"""Framework rules for TypeScript and JavaScript."""
