"""What each phase does, as plain functions from artifacts to an artifact."""
