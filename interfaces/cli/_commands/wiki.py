"""`insight wiki`."""

from pathlib import Path

from ....deployments._engine_choice import run_wiki
from .._building import GraphOptions, report_on
from .._output import JsonFlag


def wiki(
    path: Path = Path(), /, *, options: GraphOptions | None = None, json: JsonFlag = False
) -> None:
    """Build the graph of a folder of Markdown, and report its broken links.

    It holds the articles, topics and sources, and their links. With --llm, a model adds entities,
    claims and their relations.

    Parameters
    ----------
    path
        The wiki's folder. The default is the current one.
    """
    chosen = (options or GraphOptions()).as_build(redirect=True)
    report_on(lambda progress: run_wiki(path, chosen, progress), json=json)
