"""Framework rules for PHP."""
