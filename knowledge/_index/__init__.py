"""The query index: a SQLite file in `cache/` that can always be made again.

`contents` turns a graph into `rows`, `writer` stores them and `reader` finds them. `updating` is
what a build calls, and `opening` what a query calls.
"""
