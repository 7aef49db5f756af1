"""The query index: a SQLite file in `cache/` that can always be made again."""
