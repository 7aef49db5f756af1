"""An audit: a model reads what a snapshot's plan names, for one question."""
