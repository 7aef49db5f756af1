"""Go's own `ServeMux`, and the servers that run any router."""

from ..._application.code import Call
from ..._application.findings import HOLE
from ..._application.rules import Findings, Framework, OnCall, OnFile
from .handlers import SERVE_MUX
from .routing import is_for_caller, kept_routers, routes, serving
from .tables import rows_of

_MUXES = ("net/http", "net/http.DefaultServeMux", *SERVE_MUX)
_SERVING = ("ListenAndServe", "ListenAndServeTLS", "Serve")


def _handle(call: Call) -> Findings:
    """A pattern is `[METHOD ][HOST]/PATH`."""
    for row in rows_of(call[0]):
        written = row.fill(call[0])
        for pattern in () if is_for_caller(call, written) else written.texts:
            method, _, rest = pattern.strip().rpartition(" ")
            host, slash, path = rest.removesuffix("{$}").partition("/")
            path = (HOLE if HOLE in host else "") + slash + path
            methods = ["" if HOLE in method else method.strip()]
            yield from routes(call, call.receiver, methods, path, call[1], row=row)


def _serve(call: Call) -> Findings:
    return serving(call[-1], call.at)


FRAMEWORKS = (
    Framework(
        "net/http",
        "routes, guards",
        (
            OnCall(_MUXES, ("Handle", "HandleFunc"), _handle, through_wrappers=True),
            OnCall("net/http", _SERVING, _serve),
            OnFile(r"\.go$", kept_routers),
        ),
    ),
)
