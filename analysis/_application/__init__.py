"""What joins an application beyond its calls: routes, requests, jobs, tables and the like.

While a file is linked, `reading` applies the `rules` of `analysis/_frameworks` to it. A rule sees
the `code` through the `tracer`, and yields `findings`. Once every file is linked, `join` turns the
findings of all languages into nodes and links. Nothing here knows a framework by name.
"""
