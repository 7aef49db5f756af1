"""Fingerprints: outlines of files, compared to tell an edit of structure from one of detail."""

from collections import defaultdict
from enum import StrEnum
from operator import itemgetter
from typing import Any, NotRequired, TypedDict, TypeVar

from ._facts.expressions import METHOD
from ._facts.model import NONE, FileFacts, Signature

# A function whose length changes by more than this no longer matches its summary.
MAX_GROWTH = 1.5
MAX_SHRINKAGE = 0.5


class ChangeLevel(StrEnum):
    NONE = "NONE"
    COSMETIC = "COSMETIC"
    STRUCTURAL = "STRUCTURAL"


class _Definition(TypedDict):
    name: str
    exported: bool
    lineCount: int


class _Function(_Definition):
    params: list[str]
    returnType: NotRequired[str]


class _Class(_Definition):
    methods: list[str]
    properties: list[str]


class _Import(TypedDict):
    source: str
    specifiers: list[str]


class Fingerprint(TypedDict):
    """One file's entry in `fingerprints.json`."""

    filePath: str
    contentHash: str
    totalLines: int
    hasStructuralAnalysis: bool
    functions: list[_Function]
    classes: list[_Class]
    imports: list[_Import]
    exports: list[str]


_D = TypeVar("_D", bound=_Definition)


def change_level(old: Fingerprint | None, new: Fingerprint | None) -> ChangeLevel:
    """How far a file changed. None stands for the missing side of a new or deleted file."""
    if old is None or new is None:
        return ChangeLevel.NONE if old is new else ChangeLevel.STRUCTURAL
    try:
        if old["contentHash"] == new["contentHash"]:
            return ChangeLevel.NONE
        analysed = old["hasStructuralAnalysis"] and new["hasStructuralAnalysis"]
        if analysed and _outline(old) == _outline(new) and not _any_resized(old, new):
            return ChangeLevel.COSMETIC
    except (KeyError, TypeError, OverflowError):
        # Saved fingerprints can be edited by hand, and a damaged one vouches for nothing.
        pass
    return ChangeLevel.STRUCTURAL


def _by_name(definitions: list[_D]) -> list[_D]:
    # The sort is stable, so definitions that share a name are paired in the order of the file.
    return sorted(definitions, key=itemgetter("name"))


def _outline(fingerprint: Fingerprint) -> tuple[object, ...]:
    return (
        [
            (each["name"], each["params"], each.get("returnType"), each["exported"])
            for each in _by_name(fingerprint["functions"])
        ],
        [
            (each["name"], sorted(each["methods"]), sorted(each["properties"]), each["exported"])
            for each in _by_name(fingerprint["classes"])
        ],
        sorted((each["source"], sorted(each["specifiers"])) for each in fingerprint["imports"]),
        sorted(fingerprint["exports"]),
    )


def _any_resized(old: Fingerprint, new: Fingerprint) -> bool:
    return any(
        before["lineCount"] > 0
        and not MAX_SHRINKAGE <= after["lineCount"] / before["lineCount"] <= MAX_GROWTH
        for before, after in zip(
            _by_name(old["functions"]), _by_name(new["functions"]), strict=True
        )
    )


def make_fingerprint(path: str, digest: str, text: str, facts: FileFacts | None) -> Fingerprint:
    """A file's outline. Methods count as functions, so a change to one's signature is seen."""
    outline = facts or FileFacts()
    definitions = [each for each in outline.definitions if not each.hidden]
    methods: dict[int, list[str]] = defaultdict(list)
    for each in definitions:
        if each.kind == "function":
            methods[each.parent].append(each.name)
    functions: list[Any] = []
    classes: list[Any] = []
    for index, each in enumerate(outline.definitions):
        if each.hidden:
            continue
        size = {"exported": each.exported, "lineCount": sum(b - a + 1 for a, b in each.spans)}
        if each.kind == "class":
            members = outline.scopes[each.members].names if each.members != NONE else {}
            values = {n for n, bound in members.items() if any(b.spaces != METHOD for b in bound)}
            properties = sorted(values - set(methods[index]))
            classes.append({"name": each.key, "methods": methods[index], "properties": properties})
            classes[-1] |= size
            continue
        for signature in [outline.signatures[n] for n in each.signatures] or [Signature()]:
            returns = {"returnType": signature.return_text} if signature.return_text else {}
            parameters = [parameter.name for parameter in signature.parameters]
            functions.append({"name": each.key, "params": parameters} | returns | size)
    return {
        "filePath": path,
        "contentHash": digest,
        "totalLines": text.count("\n") + 1,
        "hasStructuralAnalysis": facts is not None,
        "functions": functions,
        "classes": classes,
        "imports": [{"source": each.source, "specifiers": each.names} for each in outline.imports],
        "exports": outline.exports,
    }
