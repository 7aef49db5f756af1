"""The nodes of one file, each with a summary, tags and a complexity."""

from collections.abc import Iterable
from functools import lru_cache

from ...schemas._graph_types import NodeDict
from .._facts.model import NONE, Definition, FileFacts, Part
from .._inventory.records import InventoryFile
from .._test_files import is_test_name
from .definitions import Describer, is_async, marks_of, role_name
from .other_files import describe_other
from .prose import doc_summary
from .provenance import Provenance, provenance_of
from .purpose import CONTAINER_FOLDERS, FRONT_STEMS, Purpose, locale_of, purpose_of
from .source_files import is_migration, source_summary
from .wording import capitalized, listing, stem_of, words

MIN_TAGS, MAX_TAGS = 3, 5
MODERATE_LINES, COMPLEX_LINES = 50, 200
_COMPLEXITIES = ("simple", "moderate", "complex")
_SIZE_TAGS = ("small", "medium-size", "large")
_MAX_TAG_WORDS = 4
_UNSPOKEN_FOLDERS = CONTAINER_FOLDERS | {"lc_messages", "locale", "locales", "test", "tests"}


def describe_file(file: InventoryFile, text: str, facts: FileFacts | None) -> list[NodeDict]:
    """The file's node, then one for each definition that is not hidden."""
    path, purpose = file.path, purpose_of(file.path)
    name = path.rpartition("/")[2]
    topics = _topics(path)
    traits = [] if purpose in (Purpose.SOURCE, Purpose.ASSET) else [purpose.value]
    language = [] if file.language == "unknown" or file.category == "docs" else [file.language]
    summary = _from_doc(facts.doc, name) if facts else ""
    is_quoted = bool(summary)
    describer = Describer(facts or FileFacts(), name, purpose is Purpose.TEST or is_test_name(path))
    definitions = facts.definitions if facts else []
    docs = [_from_doc(each.doc, each.name) for each in definitions]
    members: list[NodeDict] = [
        {
            "id": each.node_id(path),
            "type": each.kind,
            "name": each.name,
            "filePath": path,
            "lineRange": list(each.spans[0]),
            "summary": docs[index] or describer.summary(index),
            "summarySource": "doc" if docs[index] else "derived",
            "tags": _tags(
                [*_traits(each, describer), *traits, *topics, *language], each.code_lines
            ),
            "complexity": _COMPLEXITIES[_size(each.code_lines)],
        }
        for index, each in enumerate(definitions)
        if not each.hidden
    ]
    if facts and file.category == "code":
        summary = summary or source_summary(path, facts, describer, docs)
        traits += _source_traits(path, facts)
    else:
        described = describe_other(file, text)
        summary, is_quoted = summary or described.summary, is_quoted or described.is_quoted
        if not is_quoted and (parts := [each.name for each in definitions if not each.hidden]):
            summary += f" It declares {listing(parts)}."
        traits += [described.tag, locale_of(path).lower() if purpose is Purpose.TRANSLATION else ""]
    if (provenance := provenance_of(path, text)) is not Provenance.OWN:
        traits.insert(0, provenance.value)
    lines = facts.code_lines if facts else sum(map(bool, map(str.strip, text.split("\n"))))
    own: NodeDict = {
        "id": f"{file.node_type}:{path}",
        "type": file.node_type,
        "name": name,
        "filePath": path,
        "summary": summary,
        "summarySource": "doc" if is_quoted else "derived",
        "tags": _tags([*traits, *topics, *language], lines),
        "complexity": _COMPLEXITIES[_size(lines)],
    }
    return [own, *members]


def describe_parts(path: str, parts: Iterable[Part]) -> list[NodeDict]:
    """The nodes that the join has made in a file."""
    return [
        {
            "id": (each := part.definition).node_id(path),
            "type": each.kind,
            "name": each.name,
            "filePath": path,
            "lineRange": list(each.spans[0]),
            "summary": _part_summary(part, path.rpartition("/")[2]),
            "summarySource": "derived",
            "tags": _tags([role_name(each), *_topics(path)], 0),
            "complexity": _COMPLEXITIES[0],
        }
        for part in parts
    ]


def _part_summary(part: Part, file_name: str) -> str:
    said = f"{capitalized(role_name(part.definition))} {part.definition.name}"
    if part.handlers:
        return f"{said}, handled by {listing(part.handlers)}."
    is_declared = part.definition.kind in ("endpoint", "service")
    return f"{said}, {'declared' if is_declared else 'named'} in {file_name}."


def _size(lines: int) -> int:
    return 0 if lines < MODERATE_LINES else 1 if lines <= COMPLEX_LINES else 2


def _tags(candidates: Iterable[str], lines: int) -> list[str]:
    distinct = dict.fromkeys(map(_as_tag, candidates))
    distinct.pop("", None)
    for filler in (_SIZE_TAGS[_size(lines)], "source-text", "project-file"):
        if len(distinct) < MIN_TAGS:
            distinct[filler] = None
    return list(distinct)[:MAX_TAGS]


@lru_cache(maxsize=1024)
def _as_tag(text: str) -> str:
    return "-".join(words(text)[:_MAX_TAG_WORDS])


def _from_doc(doc: str, name: str) -> str:
    """The summary in a doc comment, or nothing if it only repeats the name."""
    summary = doc_summary(doc) if doc else ""
    if len(summary) <= 2 * len(name) + 2 and words(summary) in (words(name), words(stem_of(name))):
        return ""
    return summary


def _topics(path: str) -> list[str]:
    """What the file and its nearest folders are named for."""
    stem = path.rpartition("/")[2].lstrip(".").rsplit(".", 1)[0]
    folders = [name for name in path.split("/")[:-1] if name.lower() not in _UNSPOKEN_FOLDERS]
    own = "-".join(word for word in words(stem) if word not in ("test", "tests", "spec", "d"))
    return [*([] if stem in FRONT_STEMS else [own]), *reversed(folders[-2:])]


def _traits(definition: Definition, describer: Describer) -> list[str]:
    traits = ["test-case" if describer.is_test(definition) else role_name(definition)]
    if "@deprecated" in definition.doc or "deprecated" in map(str.lower, marks_of(definition)):
        traits.append("deprecated")
    if is_async(definition):
        traits.append("async")
    if definition.bases and describer.is_error(definition):
        traits.append("error-type")
    if definition.name[:1] in "_#" and not definition.name.endswith("__"):
        traits.append("private")
    elif definition.exported and definition.parent == NONE and not describer.in_tests:
        traits.append("exported")
    return [*traits, describer.owner(definition)]


def _source_traits(path: str, facts: FileFacts) -> list[str]:
    if facts.is_script:
        return ["entry-point"]
    if is_migration(path):
        return ["migration"]
    if stem_of(path) in FRONT_STEMS and not facts.definitions:
        return ["re-exports" if facts.imports else "package"]
    return ["module"]
