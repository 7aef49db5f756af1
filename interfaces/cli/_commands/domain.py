"""`insight domain`."""

from ....deployments._engine_choice import run_domain
from ....knowledge._project import find_project
from .._building import GraphOptions, report_on
from .._output import JsonFlag, RootOption


def domain(
    *, root: RootOption = None, options: GraphOptions | None = None, json: JsonFlag = False
) -> None:
    """Map what an application does, as business domains, flows and steps.

    Flows start at endpoints, commands and scheduled jobs, and follow the calls beneath them. With
    --llm, a model names the domains, entities and rules.
    """
    project = find_project(root)
    chosen = (options or GraphOptions()).as_build(project.checkout.is_redirected)
    report_on(lambda progress: run_domain(project.root, chosen, progress), json=json)
