"""Framework rules for Kotlin."""
