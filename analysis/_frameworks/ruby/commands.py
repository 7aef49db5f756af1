"""Ruby's jobs as entries, whether or not the project's own code queues them."""

from ..._application.findings import EVENT
from ..._application.rules import Framework
from ..entries import subclass
from .jobs import JOBS

FRAMEWORKS = (Framework("Active Job, Sidekiq", "jobs", (subclass(EVENT, JOBS, "perform"),)),)
