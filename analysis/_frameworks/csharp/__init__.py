"""Framework rules for C#."""
