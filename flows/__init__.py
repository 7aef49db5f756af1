"""The order of phases, written once, and the Prefect flows that follow it."""
