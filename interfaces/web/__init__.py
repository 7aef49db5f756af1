"""The dashboard's server. The app that it serves is built from `dashboard/`."""
