"""The state of the walk over a Go file."""

from collections import defaultdict

from ..._facts.expressions import Record, Ref
from ..._facts.model import Extension, Import
from ..._lowering.frames import Frame
from ..._lowering.syntax import first_line
from ..._lowering.walker import Walker

FILE_SCOPE = 0


class GoWalker(Walker[Frame]):
    records_every_use = True
    site_line = staticmethod(first_line)

    def __init__(self, text: str) -> None:
        super().__init__(text, Frame())
        self.package_name = ""
        self.package = self.out.scope()
        """The names that this file adds to its package."""
        self.this_file = self.out.add(Record(self.package))
        self.out.open(FILE_SCOPE, self.this_file)
        self.file_scope = self.out.add(Record(FILE_SCOPE))
        self.imports: list[tuple[str, Import]] = []
        """Each import, with its alias."""
        self.likely_packages: dict[str, str] = {}
        """The paths of the imports with no alias, by the names that they probably declare."""
        self.aliased_packages: dict[str, str] = {}
        self.spellings: dict[str, Ref] = {}
        """The spelling of each named type that a signature has, by its full name."""
        self.qualified: dict[str, set[str]] = defaultdict(set)
        """For each name that may be an imported package, the members taken from it."""
        self.unqualified: set[str] = set()
        self.standard: dict[str, str] = {}
        """Imported standard packages that the prelude describes, by their name here."""
        self.extensions: dict[str, Extension] = {}
        """The methods that this file gives each type."""
        self.packages: dict[str, Ref] = {}
        """The value of each of `likely_packages` that has been used."""

    def local_value(self, name: str) -> Ref | None:
        """What a name is bound to in the functions around this place, if it is."""
        scope = self.scope_with(name, self.scope)
        return self.facts.scopes[scope].names[name][0].value if scope > FILE_SCOPE else None
