"""Framework rules for Java."""
