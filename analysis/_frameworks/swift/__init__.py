"""Framework rules for Swift."""
