"""The shapes of the files on disk, and graph validation."""
