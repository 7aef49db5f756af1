"""Decides what may be reached with no resolved use, and so must never be called unused."""

import re
from enum import Enum, auto

from ...analysis._frameworks.implicit import (
    HARMLESS_MARKS,
    INJECTABLE_MARKS,
    is_called_name,
    is_loaded_file,
    is_started_file,
)
from .._index.rows import Details, Node
from .application import INVOKING
from .context import Context
from .dispatch import descendants, lineage
from .mentions import Mentions
from .public_api import PublicApi, is_private
from .source_text import is_code
from .uses import family_of

_JUDGED = ("file", "class", "function", "constant", "type_alias")
_IMPORTED_BY_FILE = ("js", "py")
"""The languages in which a file that nobody imports does nothing."""
_NEVER_SCANNED = ("js", "go", "rs", "c")
"""The languages in which no framework can find a class by its supertype."""
_USED_WHOLE = ("interface", "protocol", "enum", "annotation")
"""The kinds of type whose members are part of a contract, whoever names them."""
_IMPLIED = re.compile(
    r"\b(?:override|virtual|partial|extern|native|operator|declare|default|actual)\b"
)
# An indented one is in a `declare module` or a namespace, and merges with what is there.
_JS_DECLARATION = re.compile(
    r"(?:export|function|async|const|let|var|class|abstract|interface|type|enum)\b"
)
_ATTACHED = re.compile(r"\bstatic\b.*\b[GS]et[A-Z]\w*\(")
_PLAIN_NAME = re.compile(r"[#$]?\w+[?!]?")


class Exemption(Enum):
    ALWAYS = auto()
    """Something outside the graph may reach it."""
    WITH_HOLDER = auto()
    """It may be reached whenever the class, function or file around it is."""
    AS_PUBLIC_API = auto()


class Exemptions:
    def __init__(self, context: Context, mentions: Mentions, kept: set[str]) -> None:
        self._context, self._mentions, self._kept = context, mentions, kept
        index = self._index = context.index
        self._api = PublicApi(context)
        overrides = index.links_of_kind("overrides")
        self._overridden = {key for each in overrides for key in (each.source, each.target)}
        self._invoked = {each.target for each in index.links_of_kind(*INVOKING)}
        imports = index.links_of_kind("imports")
        self._imported = {e.target for e in imports if index.purposes.get(e.path) == "source"}
        self._open_classes: dict[int, bool] = {}
        self._lines: dict[str, list[str]] = {}

    def of(self, node: Node, holder: Node) -> Exemption | None:
        """Why a node is taken as used, or None if only its uses can tell."""
        is_own_code = node.purpose == "source" and node.is_own and is_code(node.path)
        is_own_code &= not node.path.endswith((".d.ts", ".d.mts", ".d.cts", ".pyi"))
        if not is_own_code or node.path in self._kept or self._context.has_changed(node.path):
            return Exemption.ALWAYS
        if node.type not in _JUDGED:
            return Exemption.ALWAYS if node.is_in_graph else Exemption.WITH_HOLDER
        details, line = self._index.details(node), self._line(node)
        if node.is_file:
            found = Exemption.ALWAYS if self._is_run(node, details) else None
        elif self._is_found_by_framework(node, details):
            found = Exemption.ALWAYS
        elif _IMPLIED.search(line.partition(node.name)[0]) or not _PLAIN_NAME.fullmatch(node.name):
            found = Exemption.WITH_HOLDER
        elif holder.is_file:
            found = self._of_top_level(node, details, holder, line)
        else:
            may_be_called = self._may_be_called_on(holder, node, details, line)
            found = Exemption.WITH_HOLDER if may_be_called else None
        if not found and self._api.holds(node, line, is_member=not holder.is_file):
            return Exemption.AS_PUBLIC_API
        return found

    def offers_exports(self, file: Node) -> bool:
        """Whether something that we cannot see may use whatever a file exports."""
        return self._is_loaded(file) or self._api.holds(file, "", is_member=False)

    def _is_run(self, file: Node, details: Details) -> bool:
        return (
            family_of(file.path) not in _IMPORTED_BY_FILE
            or "entry-point" in details.fields["tags"]
            or self._context.text(file.path).startswith("#!")
            or is_started_file(file.path)
            or self._is_loaded(file)
            or bool(self._mentions.files_naming(file))
        )

    def _is_loaded(self, file: Node) -> bool:
        """Whether something that we cannot follow may get all that a file exports."""
        family = family_of(file.path)
        return (
            is_loaded_file(family, file.path, is_imported=file.key in self._imported)
            or file.id in self._mentions.handed_over
            or (family in _IMPORTED_BY_FILE and self._mentions.may_load(file.path))
        )

    def _is_found_by_framework(self, node: Node, details: Details) -> bool:
        if _marks(details) or node.is_test or node.name in ("main", "Main"):
            return True
        if node.type != "class":
            return False
        # A Ruby module is a namespace or a mixin, which Rails includes by its name.
        if details.role in ("module", "namespace"):
            return True
        is_scanned = details.base_count and family_of(node.path) not in _NEVER_SCANNED
        return bool(is_scanned) and "error-type" not in details.fields["tags"]

    def _of_top_level(
        self, node: Node, details: Details, file: Node, line: str
    ) -> Exemption | None:
        family = family_of(node.path)
        is_attached = details.role == "method" or node.qualified != node.name
        if family == "js" and (is_attached or not _JS_DECLARATION.match(line)):
            return Exemption.WITH_HOLDER
        if node.type == "function" and is_attached:
            return Exemption.ALWAYS  # It extends a type that is not the project's.
        if (
            is_called_name(family, node.name, is_member=False)
            or self._mentions.may_be_computed(node)
            or node.path in self._mentions.reflecting
            or (self._is_loaded(file) and not is_private(node, line, is_member=False))
        ):
            return Exemption.WITH_HOLDER
        return None

    def _may_be_called_on(self, holder: Node, member: Node, details: Details, line: str) -> bool:
        """Whether having its holder may be enough to reach a member."""
        family, holder_role = family_of(member.path), self._index.details(holder).role
        if (
            holder.type != "class"
            or member.key in self._overridden
            or details.role in ("constructor", "destructor")
            or (details.role == "property" and family != "py")  # Serialisers read them all.
            or holder_role in _USED_WHOLE
            or (holder_role == "type" and family != "go")
            or is_called_name(family, member.name, is_member=True)
            or self._mentions.may_be_computed(member)
            or member.path in self._mentions.reflecting
        ):
            return True
        # Markup sets an attached property `Size` through the static `SetSize`.
        if family == "cs" and _ATTACHED.search(line) and self._mentions.is_quoted(member.name[3:]):
            return True
        is_hidden = is_private(member, line, is_member=True)
        match family:
            case "rs":  # Only a trait's methods, and private ones, have no `pub`.
                return is_hidden
            case "go" | "swift":  # A type meets an outside interface without saying so here.
                return not is_hidden
            case _:  # An underscore does not stop a Python method from overriding.
                return (family == "py" or not is_hidden) and self._is_open(holder)

    def _is_open(self, cls: Node) -> bool:
        """Whether outside code may know a class's members, as its base or by being given it."""
        if cls.key not in self._open_classes:
            index = self._index
            family = index.nodes(lineage(self._context, *descendants(self._context, cls.key)))
            named = sum(index.details(each).base_count for each in family.values())
            bases = index.links_from(family, "inherits", "implements")
            self._open_classes[cls.key] = named > len(bases) or any(
                map(self._is_given_away, family.values())
            )
        return self._open_classes[cls.key]

    def _is_given_away(self, cls: Node) -> bool:
        mentions, marks = self._mentions, _marks(self._index.details(cls))
        if marks - INJECTABLE_MARKS or cls.key in self._invoked or cls.path in mentions.reflecting:
            return True
        is_passed = cls.id in mentions.handed_over and not marks
        is_loaded = is_loaded_file(family_of(cls.path), cls.path, is_imported=True)
        return is_passed or is_loaded or mentions.is_quoted(cls.name)

    def _line(self, node: Node) -> str:
        """The line on which a node's name is declared."""
        if node.path not in self._lines:
            self._lines = {node.path: self._context.text(node.path).split("\n")}
        places = self._index.details(node).names_at
        at = places[0][0] if places else node.first
        return "".join(self._lines[node.path][at - 1 : at])


def _marks(details: Details) -> set[str]:
    """The decorators and annotations that may hand something to a framework."""
    return {each.rpartition(".")[2] for each in details.decorators} - HARMLESS_MARKS
