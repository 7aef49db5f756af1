"""One thin Prefect task for each phase."""
