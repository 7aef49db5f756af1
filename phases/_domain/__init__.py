"""The domain graph: what an application does, as domains, flows and steps."""

from .phases import DomainPhases

__all__ = ["DomainPhases"]
