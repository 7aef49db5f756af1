"""Everything that touches the output folder: atomic files, locks, artifacts and caches."""
