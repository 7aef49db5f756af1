"""The local Prefect server and the deployments served from it."""
