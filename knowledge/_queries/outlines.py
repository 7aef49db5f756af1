"""Compares two texts of one file, by the lines that each definition and declaration owns."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from ...analysis._extraction import MAX_PARSED_BYTES
from ...analysis._facts.model import Declaration, Definition, FileFacts
from ...analysis._inventory import classify
from ...analysis._languages import language_named, package_for
from .._answers.parts import Change


class _Part(NamedTuple):
    name: str
    span: tuple[int, int] | None
    lines: list[str]
    signature: str = ""


def compare(path: str, old: str | None, new: str | None) -> list[Change]:
    old_facts, new_facts = _facts(path, old), _facts(path, new)
    if old is None:
        new_facts.declarations = []  # That the file is new says as much.
    # A field that comes or goes changes its class too, and a constant its file.
    lasting = _declarations(path, old_facts).keys() & _declarations(path, new_facts).keys()
    before, after = _outline(path, old, old_facts, lasting), _outline(path, new, new_facts, lasting)
    changes = []
    for id in after | before:
        was, now = before.get(id), after.get(id)
        if not was or not now or was.lines != now.lines:
            part = now or before[id]
            changes.append(
                Change(
                    id=id,
                    type=id.partition(":")[0],
                    name=part.name,
                    file_path=path,
                    line_range=part.span,
                    status="modified" if was and now else "added" if now else "removed",
                    has_new_signature=bool(was and now and was.signature != now.signature),
                )
            )
    return changes


def _facts(path: str, text: str | None) -> FileFacts:
    package = package_for(classify(path).language)
    if package and text is not None and len(text) <= MAX_PARSED_BYTES:
        # What cannot be parsed is compared as a whole.
        with suppress(Exception):
            return language_named(package).extract(text, path)
    return FileFacts()


def _declarations(path: str, facts: FileFacts) -> dict[str, Declaration]:
    return {f"{each.kind}:{path}:{each.key}": each for each in facts.declarations}


def _signature(definition: Definition) -> str:
    """A function's header, without what a formatter may change."""
    header = definition.header if definition.kind == "function" else ""
    return "".join(header.split()).replace(",)", ")")


def _outline(
    path: str, text: str | None, facts: FileFacts, lasting: Collection[str]
) -> dict[str, _Part]:
    """Each part's own lines, which are those that are not blank or in a part inside it."""
    if text is None:
        return {}
    lines, file_id = text.split("\n"), f"{classify(path).node_type}:{path}"
    definitions = {each.node_id(path): each for each in facts.definitions if not each.hidden}
    spans = [(*span, id) for id, each in definitions.items() for span in each.spans]
    owners = [file_id] * len(lines)
    for first, last, id in sorted(spans, key=lambda span: span[0] - span[1]):
        if not id.startswith("endpoint:"):  # Its line is its handler's decorator.
            owners[first - 1 : last] = [id] * len(owners[first - 1 : last])
    headers = {line for each in definitions.values() for line, _ in each.names_at}
    declared, taken = {}, set()
    for id, each in _declarations(path, facts).items():
        owner, span = owners[each.at[0] - 1], range(each.span[0], each.span[1] + 1)
        numbers = [n for n in span if owners[n - 1 : n] == [owner] and lines[n - 1].strip()]
        declared[id] = _Part(each.key, each.span, [lines[n - 1] for n in numbers])
        # A line of a function is still code that the function runs.
        if id in lasting and not owner.startswith("function:"):
            taken.update(n for n in numbers if n not in headers)
    own: dict[str, list[str]] = defaultdict(list)
    for number, (id, line) in enumerate(zip(owners, lines, strict=True), 1):
        if line.strip() and number not in taken:
            own[id].append(line)
    defined = {
        id: _Part(each.key, each.spans[0], own[id], _signature(each))
        for id, each in definitions.items()
    }
    return {file_id: _Part(path, None, own[file_id])} | defined | declared
