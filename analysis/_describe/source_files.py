"""A summary for a source file that has no doc comment, from what it defines or re-exports."""

from collections import Counter

from .._facts.model import NONE, Definition, FileFacts
from .._test_files import is_test_name
from .definitions import Describer, role_name
from .prose import MAX_LENGTH, opening
from .purpose import FRONT_STEMS
from .wording import counted, listing, stem_of, words

_EXPORT_LISTS = ("__all__", "exports", "module")
_TEST_WORDS = ("test", "tests", "spec", "it")


def source_summary(path: str, facts: FileFacts, describer: Describer, docs: list[str]) -> str:
    """`docs` holds each definition's summary from its doc comment, or nothing."""
    if path.rpartition("/")[2] in ("conftest.py", "setupTests.js", "setupTests.ts"):
        return "Fixtures and set-up that the tests beside and below it share."
    if is_migration(path):
        number, *change = words(stem_of(path))
        return f"Database migration {number}: {' '.join(change) or 'unnamed'}."
    if is_test_name(path):
        return _tests(path, sum(map(describer.is_test, facts.definitions)))
    wrappers = _wrappers(facts)
    top = [
        (each, docs[index])
        for index, each in enumerate(facts.definitions)
        if each.parent in wrappers
        and not (index in wrappers or each.hidden or describer.is_test(each))
    ]
    defined = {each.name for each, _ in top}
    passed_on = sum(name not in defined for name in facts.exports)
    if not top or (stem_of(path) in FRONT_STEMS and passed_on > 4 * len(top)):
        return _without_definitions(path, facts)
    top = [pair for pair in top if describer.owner(pair[0]) not in defined] or top
    public = [pair for pair in top if not pair[0].name.startswith("_")]
    shown = [pair for pair in top if pair[0].exported]
    # A file may export little of what it holds, and is then better told by the rest.
    if 3 * _lines(shown) <= _lines(top):
        shown = public or top
    name = words(stem_of(path))
    shown.sort(key=lambda pair: (words(pair[0].name) != name, -pair[0].code_lines))
    said = f"{'Program that defines' if facts.is_script else 'Defines'} {_named(shown)}."
    first, doc = shown[0]
    if doc:
        detail = opening(doc, 1)
        if len(shown) > 1 and not detail.startswith(first.name):
            detail = f"{first.key}: {detail}"
        stands_out = words(first.name) == name or 2 * first.code_lines > facts.code_lines
        if (stands_out or len(shown) == 1) and len(said) + len(detail) < MAX_LENGTH:
            return f"{said} {detail}"
    elif len(shown) == 1 and first.kind == "class":
        detail = describer.summary(facts.definitions.index(first))
        return f"Defines {first.key}: {detail[0].lower()}{detail[1:]}"
    return said


def is_migration(path: str) -> bool:
    *folders, name = path.split("/")
    return folders[-1:] in (["migrations"], ["migrate"]) and name[0].isdecimal()


def _wrappers(facts: FileFacts) -> set[int]:
    """The file, and its outer modules that only give a namespace to classes, as in Ruby."""
    holding = {(each.parent, each.kind) for each in facts.definitions}
    wrappers = {NONE}
    for index, each in enumerate(facts.definitions):
        only_classes = (index, "class") in holding and (index, "function") not in holding
        if each.role == "module" and each.parent in wrappers and only_classes:
            wrappers.add(index)
    return wrappers


def _lines(definitions: list[tuple[Definition, str]]) -> int:
    return sum(each.code_lines for each, _ in definitions)


def _named(shown: list[tuple[Definition, str]]) -> str:
    names = list(dict.fromkeys(each.dotted_name for each, _ in shown))
    roles = Counter(role_name(each) for each, _ in shown)
    if len(names) == 1:
        return f"the {role_name(shown[0][0])} {names[0]}"
    if len(names) <= 4:
        return listing(names)
    totals = listing([counted(count, role) for role, count in roles.most_common()])
    return f"{totals}, including {listing(names[:3])}"


def _tests(path: str, cases: int) -> str:
    folder = path.rpartition("/")[0].rpartition("/")[2]
    about = [word for word in words(stem_of(path)) if word not in _TEST_WORDS]
    about = about or [word for word in words(folder) if word not in _TEST_WORDS]
    said = f"Tests for {' '.join(about) or 'the project'}"
    return f"{said}, with {counted(cases, 'test case')}." if cases else f"{said}."


def _without_definitions(path: str, facts: FileFacts) -> str:
    folder = path.rpartition("/")[0].rpartition("/")[2]
    is_front = stem_of(path) in FRONT_STEMS
    place = f"the {folder} package" if folder and folder != "src" else "the package"
    if not facts.code_lines:
        return f"Empty file that marks {place}." if is_front else "Empty source file."
    imported = dict.fromkeys(n for each in facts.imports for n in each.names if n.isidentifier())
    sources = list(dict.fromkeys(each.source for each in facts.imports if each.source != "*"))
    own = [
        name
        for name in (facts.scopes[0].names if facts.scopes else ())
        if name not in imported
        and name not in sources
        and name.isidentifier()
        and name not in _EXPORT_LISTS
    ]
    exported = [name for name in facts.exports if name.isidentifier() and name != "default"]
    if facts.is_script:
        return f"Program entry point{f' that uses {listing(sources)}' if sources else ''}."
    # In Python, whatever a package imports can be imported from it.
    offered = exported or (list(imported) if stem_of(path) == "__init__" else [])
    if is_front and sources and offered:
        return f"Entry to {place}, which re-exports {listing(offered)}."
    if own:
        return f"Declares {listing([name for name in exported if name in own] or own)}."
    if sources:
        verb = "re-exports from" if exported else "uses"
        subject = f"Entry to {place}" if is_front else "Module"
        return f"{subject} that {verb} {listing(sources)}."
    return f"Top-level code in {place}, with no functions or classes."
