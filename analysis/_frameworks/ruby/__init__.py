"""Framework rules for Ruby."""
