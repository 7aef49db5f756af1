"""One thin Prefect task for each phase, and for each job of a model subagent."""
