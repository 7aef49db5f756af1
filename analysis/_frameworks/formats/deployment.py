"""The environment variables that containers and CI jobs are given."""

from ..._application.code import Annotation
from ..._application.rules import Findings, Framework, OnAnnotation
from ..._languages.formats.outline import SETS
from ..keys import sets_variable


def _variable(sets: Annotation) -> Findings:
    return sets_variable(sets.source, sets[0].literal, sets.at)


FRAMEWORKS = (
    Framework(
        "Docker, Compose, Kubernetes, GitHub Actions, GitLab CI, CircleCI",
        "environment variables",
        (OnAnnotation("", SETS, _variable),),
    ),
)
