"""Which project a flow run is about: a folder, or a git URL and ref."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict

from ..schemas._errors import InsightError
from ..storage._digests import digest_of
from ..tasks._clone import check_remote, repository_name, without_credentials
from ._parameters import Folder, GitRef, GitUrl, labelled


# Prefect's form leaves out a field that was emptied, and its server then restores the deployment's
# default. It does that only for whole parameters, so the fields that exclude each other are one.
class Source(BaseModel):
    """Fill in either a folder, or a git URL and perhaps a ref."""

    model_config = ConfigDict(frozen=True)

    path: Folder = ""
    git_url: GitUrl = ""
    ref: GitRef = ""

    @property
    def name(self) -> str:
        return repository_name(self.git_url) if self.git_url else Path(self.path).name

    @property
    def digest(self) -> str:
        return digest_of([self.path, self.git_url, self.ref])

    @property
    def limit_name(self) -> str:
        """The name of the concurrency limit that lets one run at a time work on this project."""
        return "-".join(["insight-project", *re.findall(r"\w+", self.name), self.digest[:8]])

    def check(self, *, must_be_absolute: bool) -> None:
        """Raise InsightError unless this names exactly one project."""
        if bool(self.path) == bool(self.git_url):
            raise InsightError("Give either a folder or a git URL, and leave the other empty.")
        if self.git_url:
            check_remote(self.git_url, self.ref)
        elif self.ref:
            raise InsightError("A ref needs a git URL. A folder is built as it is: clear the ref.")
        elif must_be_absolute and not Path(self.path).expanduser().is_absolute():
            raise InsightError(f"{self.path} is a relative path. Give the folder's whole path.")


NO_SOURCE = Source()
Project = Annotated[
    Source, labelled("Project", "Either a folder, or a git URL and perhaps a ref.", required=True)
]


def source_in(parameters: Mapping[str, Any]) -> Source:
    """The project that a flow's parameters name.

    Programs may give `path`, `git_url` and `ref` as parameters of their own, which then override
    `project`. A `ref` alone overrides only the ref.
    """
    own = {key: parameters[key] for key in Source.model_fields if parameters.get(key)}
    if "path" not in own and "git_url" not in own:
        own = dict(parameters.get("project") or {}) | own
    path, url, ref = (str(own.get(key) or "") for key in Source.model_fields)
    return Source(path=path, git_url=url.strip(), ref=ref.strip())


def without_secrets(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A run's parameters as the server has them, with any credentials in a git URL masked."""
    masked = dict(parameters)
    if url := masked.get("git_url"):
        masked["git_url"] = without_credentials(url)
    if project := masked.get("project"):
        masked["project"] = without_secrets(project)
    return masked
