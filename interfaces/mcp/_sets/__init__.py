"""Named sets of tools. Each module here is one set, and has `offer(setup) -> list[Offer]`."""

import pkgutil


def set_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))
