"""`insight unused`."""

from ....knowledge.queries import Codebase
from .._alerts import SarifFlag, show_alerts
from .._output import JsonFlag, RootOption
from .._questions import LimitOption


def unused(
    *paths: str,
    public: bool = False,
    sarif: SarifFlag = False,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """List the functions, types, constants and files that nothing reaches, and how sure that is.

    Parameters
    ----------
    paths
        List only what is in these files or folders, as patterns from the project's root.
    public
        Also list a library's public API, where the project itself does not use it.
    """
    code = Codebase.open(root)
    show_alerts(
        code, lambda most: code.unused(*paths, public=public, limit=most), limit, sarif, json
    )
