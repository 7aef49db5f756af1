"""The nodes of one file, each with a summary, tags and a complexity."""

from collections.abc import Iterable
from functools import lru_cache

from ...schemas._json import Json
from .._facts.model import NONE, Definition, FileFacts
from .._inventory.records import InventoryFile
from .definitions import Describer, is_async, marks_of, role_name
from .other_files import describe_other
from .prose import doc_summary
from .purpose import CONTAINER_FOLDERS, FRONT_STEMS, Purpose, is_test_name, locale_of, purpose_of
from .source_files import is_migration, source_summary
from .wording import listing, stem_of, words

MIN_TAGS, MAX_TAGS = 3, 5
MODERATE_LINES, COMPLEX_LINES = 50, 200
_MAX_TAG_WORDS = 4
_UNSPOKEN_FOLDERS = CONTAINER_FOLDERS | {"lc_messages", "locale", "locales", "test", "tests"}


def describe_file(file: InventoryFile, text: str, facts: FileFacts | None) -> list[Json]:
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
    members = [
        _node(each.node_id(path), each.kind, each.name, path)
        | {"lineRange": list(each.spans[0])}
        | _content(docs[index] or describer.summary(index), bool(docs[index]))
        | _measures([*_traits(each, describer), *traits, *topics, *language], each.code_lines)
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
    lines = facts.code_lines if facts else sum(map(bool, map(str.strip, text.split("\n"))))
    return [
        _node(f"{file.node_type}:{path}", file.node_type, name, path)
        | _content(summary, is_quoted)
        | _measures([*traits, *topics, *language], lines),
        *members,
    ]


def _node(id: str, type_: str, name: str, path: str) -> Json:
    return {"id": id, "type": type_, "name": name, "filePath": path}


def _content(summary: str, is_quoted: bool) -> Json:
    return {"summary": summary, "summarySource": "doc" if is_quoted else "derived"}


def _measures(tags: Iterable[str], lines: int) -> Json:
    distinct = dict.fromkeys(map(_as_tag, tags))
    distinct.pop("", None)
    size = 0 if lines < MODERATE_LINES else 1 if lines <= COMPLEX_LINES else 2
    for filler in (("small", "medium-size", "large")[size], "source-text", "project-file"):
        if len(distinct) < MIN_TAGS:
            distinct[filler] = None
    return {
        "tags": list(distinct)[:MAX_TAGS],
        "complexity": ("simple", "moderate", "complex")[size],
    }


@lru_cache(maxsize=1024)
def _as_tag(text: str) -> str:
    return "-".join(words(text)[:_MAX_TAG_WORDS])


def _from_doc(doc: str, name: str) -> str:
    """A doc comment that only repeats the name says nothing."""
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
