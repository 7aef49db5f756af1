"""Named sets of tools. Each module is one set, and has `tools(context) -> list[ServedTool]`."""

import pkgutil


def set_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))
