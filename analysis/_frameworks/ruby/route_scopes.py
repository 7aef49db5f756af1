"""How Rails' nested scopes and resources make up a route's path and its name."""

import re
from dataclasses import dataclass, field, replace

from ..._application.findings import Guard
from ..inflection import singular

_CANONICAL_ACTIONS = ("index", "create", "new", "show", "update", "destroy")
_ALL_OPTIONAL = re.compile(r"\(+[^)]+\)(?:\(+/:[^)]+\))*")


@dataclass(frozen=True)
class Resource:
    """What `resources` declares or, if it `is_single`, `resource`."""

    name: str
    path: str
    param: str
    is_single: bool

    @property
    def member_name(self) -> str:
        return self.name if self.is_single else singular(self.name)

    @property
    def collection_name(self) -> str:
        is_ambiguous = not self.is_single and self.member_name == self.name
        return f"{self.name}_index" if is_ambiguous else self.name

    def item_path(self, param: str) -> str:
        return self.path if self.is_single else f"{self.path}/:{param}"


@dataclass(frozen=True)
class Scope:
    """All that the blocks around a route say of it.

    `level` is the innermost of `resources`, `resource`, `collection`, `member`, `new`, `nested`
    and `root`. `options` are the defaults for the routes and resources inside.
    """

    path: str = ""
    module: str = ""
    name: str = ""
    level: str = ""
    resource: Resource | None = None
    is_shallow: bool = False
    is_in_shallow_resource: bool = False
    shallow_path: str = ""
    shallow_name: str = ""
    path_names: dict[str, str] = field(default_factory=dict[str, str])
    options: dict[str, object] = field(default_factory=dict[str, object])
    guards: tuple[Guard, ...] = ()

    @property
    def is_resource(self) -> bool:
        return self.level in ("resources", "resource")

    def under(self, path: str) -> "Scope":
        return replace(self, path=normal_path(f"{self.path}/{path}"))

    def having(self, options: dict[str, object]) -> "Scope":
        return replace(self, options=self.options | options)

    def inside(self, resource: Resource) -> "Scope":
        return replace(
            self,
            level="resource" if resource.is_single else "resources",
            resource=resource,
            is_in_shallow_resource=self.is_in_shallow_resource or self.is_shallow,
        )

    def on(self, level: str) -> "Scope":
        """The scope of a resource's `collection`, `member`, `new`, `nested` or `root` routes."""
        if (resource := self.resource) is None:
            return self
        inner = replace(self, level=level)
        if level in ("collection", "root"):
            return inner.under(resource.path)
        if level == "new":
            return inner.under(f"{resource.path}/{self.path_names.get('new', 'new')}")
        is_lifted = level == "member" or self.is_in_shallow_resource
        if self.is_shallow and is_lifted and not resource.is_single:
            inner = replace(inner, path=self.shallow_path, name=self.shallow_name)
        if level == "member":
            return inner.under(resource.item_path(resource.param))
        inner = replace(inner, name=underscored(inner.name, resource.member_name))
        return inner.under(resource.item_path(f"{resource.member_name}_{resource.param}"))

    def path_of(self, action: str) -> str:
        """The path of a route that is given by a symbol."""
        return "" if self._is_canonical(action) else self.path_names.get(action, action)

    def name_of(self, given: str, action: str) -> str:
        """A route's name, from its `as` option or else its action."""
        if self.resource and not (given or action):
            return ""
        own = given or ("" if self._is_canonical(action) else action)
        own = own.strip("/").replace("/", "_").replace("-", "_")
        member = self.resource.member_name if self.resource else ""
        collection = self.resource.collection_name if self.resource else ""
        parts = {
            "nested": (self.name, own),
            "collection": (own, self.name, collection),
            "new": (own, "new", self.name, member),
            "member": (own, self.name, member),
            "root": (self.name, collection, own),
        }
        return underscored(*parts.get(self.level, (self.name, member, own)))

    def _is_canonical(self, action: str) -> bool:
        return self.level in ("collection", "member", "new") and action in _CANONICAL_ACTIONS


def underscored(*parts: str) -> str:
    return "_".join(filter(None, parts))


def normal_path(path: str) -> str:
    """One slash between segments, and inside the parentheses of an optional one."""
    path = re.sub(r"/(\(+)/?", r"\1/", "/" + "/".join(filter(None, path.split("/"))))
    return re.sub(r"^(\(+)/", r"/\1", path) if _ALL_OPTIONAL.fullmatch(path) else path
