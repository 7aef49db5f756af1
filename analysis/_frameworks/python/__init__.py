"""Framework rules for Python."""
