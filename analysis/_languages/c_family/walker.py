"""The state of the walk over a C or C++ file."""

from tree_sitter import Node

from ..._facts.expressions import Ref
from ..._facts.model import Extension
from ..._lowering.syntax import field, first_line
from ..._lowering.walker import Named, Walker
from .frame import CFrame
from .masking import Masker
from .namespaces import Namespaces
from .preprocessor import Preprocessed

TEMPLATES = ("template_type", "template_function", "template_method")


class CWalker(Walker[CFrame]):
    target_typed = frozenset({"lambda_expression"})
    site_line = staticmethod(first_line)
    records_every_use = True

    def __init__(self, text: str, path: str, is_cpp: bool, file: Preprocessed) -> None:
        super().__init__(text, CFrame())
        self.is_cpp = is_cpp
        self.file = file
        self.masker = Masker(file)
        self.names = Namespaces(self, path, is_cpp)
        self.template: tuple[list[Ref], Node] | None = None
        """The parameters and the start of the template that the next declaration belongs to."""
        self.static_functions: set[str] = set()
        self.headers: set[tuple[int, int, bytes]] = set()
        """The namespace, class and header of each function so far."""
        self.implied: dict[int, int] = {}
        """For each class, the scope of the members that are not written in it."""
        self.declared: dict[tuple[int, str, str], int] = {}
        """The declarations so far, by class, namespace and name."""
        self.docs: dict[str, str] = {}
        """The comments above prototypes, by `Class.name`."""
        self.extensions: dict[tuple[str, str], Extension] = {}
        """The members that are defined outside their class, by namespace and class."""

    def word(self, name: Named) -> str:
        """A name without template arguments, spelt the same however it is spaced."""
        if not isinstance(name, Node):
            return name or ""
        if name.type == "dependent_name" and name.named_child_count:
            name = name.named_children[-1]
        if name.type in TEMPLATES:
            name = field(name, "name") or name
        if name.type == "operator_cast":
            return " ".join(self.text(name).partition("(")[0].split())
        text = self.text(name)
        return text if name.type.endswith("identifier") else "".join(text.split())

    def may_have_skipped(self, root: Node) -> bool:
        return False  # `note_unparsed_names` has looked at every word.

    def first_error(self, root: Node) -> Node | None:
        waiting = [root]
        while waiting:
            node = waiting.pop()
            if node.is_error or (node.is_missing and node.type != ";"):
                return node
            # Macros take types and statements as arguments, so errors there are worth no report.
            if node.type not in ("argument_list", "parameter_list"):
                waiting += [each for each in reversed(node.children) if each.has_error]
        return None
