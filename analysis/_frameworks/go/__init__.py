"""Framework rules for Go."""
