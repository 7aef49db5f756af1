"""Express: routes, routers and middleware."""

from ..._application.rules import Framework, OnCall, OnFile
from . import routers
from .values import SCRIPTS, UNTYPED

# What is untyped is read here for Fastify and Hono too, whose calls have the same shape.
_OWNERS = ("express*", UNTYPED)

FRAMEWORKS = (
    Framework(
        "Express",
        "routes, middleware",
        (
            OnCall("", ("express", "express-promise-router"), routers.made),
            OnCall("express", "Router", routers.made),
            OnCall(_OWNERS, routers.METHODS, routers.verb, through_wrappers=True),
            OnCall(_OWNERS, "use", routers.use, through_wrappers=True),
            OnFile(SCRIPTS, routers.computed_verbs),
        ),
        packages=("express",),
    ),
)
