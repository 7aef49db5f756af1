"""The part of the store that holds the graph: its lines, and the index that queries read.

`encoding` turns each file into `rows`, and `writer` stores them. `reader` finds them for a query,
and `graph` for a build. `updating` is what a build calls, and `opening` what a query calls.
"""
