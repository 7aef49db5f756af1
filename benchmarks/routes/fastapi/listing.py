"""Print the routes that FastAPI lists for the application that the argument's factory makes."""

import pkgutil
import sys

from fastapi.routing import iter_route_contexts

OWN_PAGES = ("fastapi.applications",)  # The OpenAPI description and its viewers.


def show(routes, prefix):
    for each in iter_route_contexts(routes):
        path, endpoint = prefix + each.path, getattr(each, "endpoint", None)
        if endpoint is None:
            show(getattr(each, "routes", ()), path)
        elif endpoint.__module__ not in OWN_PAGES:
            for method in getattr(each, "methods", None) or ["WEBSOCKET"]:
                print(method, path)


show(pkgutil.resolve_name(sys.argv[1])().routes, "")
