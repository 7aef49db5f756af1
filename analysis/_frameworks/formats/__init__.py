"""Framework rules for schemas, manifests and other formats."""
