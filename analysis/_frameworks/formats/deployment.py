"""The environment variables that containers and CI jobs are given, and the hosts that they name."""

from ..._application.code import Annotation
from ..._application.findings import Deployment, Provision, Relation, key
from ..._application.rules import Findings, Framework, OnAnnotation
from ..._languages.formats.outline import CONNECTS, RUNS, SETS
from ..keys import sets_variable


def _variable(sets: Annotation) -> Findings:
    return sets_variable(sets.source, sets[0].literal, sets.at)


def _container(runs: Annotation) -> Findings:
    yield Provision(key("host", runs[0].literal), runs.source, runs.at)
    if recipe := runs[1].definition.file if runs[1].definition else runs[1].file:
        yield Deployment(runs.source, recipe.path)


def _connection(connects: Annotation) -> Findings:
    if connects.source.kind == "service":  # The hosts of a CI job are its own.
        yield Relation("depends_on", connects.source, key("host", connects[0].literal), connects.at)


FRAMEWORKS = (
    Framework(
        "Docker, Compose, Kubernetes, GitHub Actions, GitLab CI, CircleCI",
        "environment variables, hosts",
        (
            OnAnnotation("", SETS, _variable),
            OnAnnotation("", RUNS, _container),
            OnAnnotation("", CONNECTS, _connection),
        ),
    ),
)
