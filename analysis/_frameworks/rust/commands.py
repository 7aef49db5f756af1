"""Rust's handlers whose paths no rule reads."""

from ..._application.findings import REQUEST
from ..._application.rules import Framework
from ..entries import marked

# Under `#[macro_use]` the attributes are not imported, and so have no owner.
_HANDLERS = marked(REQUEST, ("rocket", ""), ("get", "post", "put", "patch", "delete"))

FRAMEWORKS = (Framework("Rocket", "handlers, without their paths", (_HANDLERS,)),)
