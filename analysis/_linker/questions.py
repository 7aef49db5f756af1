"""The questions that the linker asks of a project.

Everything the linker learns about another file is the answer to a `Question`. A file's links stay
valid for as long as the questions asked while linking it get the same answers.

Every file records its own questions, so neither they nor their answers may grow with the project.
A long list is therefore never an answer: the asker learns only that there are many, and then reads
them a page at a time until it has what it needs.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import json

Question = tuple[str, str, str, str]
"""A kind, a language, and two arguments. Where the first has several parts, it is `pack`ed."""

# These follow from the facts of one file.
CONTENT = "content"  # (path, ""): the file's digest
DETAILS = "details"  # (path, ""): its digest, for one who reads more than its interface
LACKS = "lacks"  # (path, name): for each of its namespaces, whether the name is missing

# These follow from the list of files, the manifests and the files' surfaces.
MODULE = "module"  # (importer, specifier): a Module or None
SUBMODULE = "submodule"  # (module name, member name): a Module or None
FILES = "files"  # (a module's part, ""): its files, for one who links to them all
IS_LOCAL = "is-local"  # (importer, source): whether an unresolved import is a broken one
DECLARING = "declaring"  # (module, name): the file that declares it, if any. None if several do
PREFERRED = "preferred"  # ((page, asker, module), name): of several, those that count
QUALIFYING = "qualifying"  # ((page,), name): each prefix for which an extension adds `prefix.name`
EXTENDING = "extending"  # (class name, "" or what is added): such files. None if more than `FEW`

# This one follows from the linking of one file.
WRAPPER = "wrapper"  # (path, a function's key): how it passes arguments to a framework, if it does

# This one follows from all of those, and from the interfaces of any number of files.
OFFERING = "offering"  # ((page, *place), name): which of its many sources could supply the name
# It also asks which interfaces a set of methods meets.

ON_A_FILE = (CONTENT, DETAILS, LACKS, WRAPPER)
"""The kinds whose answers change only with the file that they name first."""
ON_AN_IMPORT = (MODULE, SUBMODULE, IS_LOCAL)
"""The kinds whose second argument is what an import spells."""
ON_EXTENSIONS = (QUALIFYING, EXTENDING)
"""The kinds whose answers follow from nothing but what the files' surfaces extend."""

BASES, ANY_MEMBER = "<bases>", "<any>"
"""What an extension may add, besides a member of some name."""

FEW = 16
"""Up to this many wildcard imports or extending files, it is quicker to look into each."""
PAGE = 32
"""The length of a full page of an answer. A shorter one is the last."""


def pack(*parts: object) -> str:
    return json.encode(parts).decode()


def unpack(packed: str) -> list[Any]:
    return json.decode(packed)


def page_of(answer: Sequence[Any], page: int) -> list[Any]:
    return list(answer[page * PAGE : (page + 1) * PAGE])
