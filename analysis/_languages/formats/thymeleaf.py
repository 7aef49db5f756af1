"""Thymeleaf templates: their links and forms, the fragments they take, and the names they use."""

import re
from collections.abc import Iterator

from ..._facts.expressions import UNKNOWN
from ..._facts.model import NONE
from ..._facts.uses import Role, Uses, pack_uses
from .outline import Outline

LINK = "<link>"
"""A note of a verb and a URL, with `{}` for each unknown part. A form with no action has no URL."""
FRAGMENT = "<fragment>"
"""A note of the template that a fragment comes from, with `{}` for each unknown part."""

_TOKEN = re.compile(
    r"<!--(?!/\*/).*?(?:-->|\Z)|<(?P<tag>[A-Za-z][\w:-]*)"
    r"|(?<![\w:-])(?P<name>[\w:-]++)\s*+=\s*+(?P<value>\"[^\"]*\"|'[^']*')"
    r"|\[[\[(](?P<inline>[$*@]\{[^\n]{0,500}?\})[\])]\]",
    re.DOTALL,
)
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_LINK = re.compile(f"@({_BRACES})")
_FRAGMENT = re.compile(r"~\{([^{}:(]*+(?:\$\{)?)")
_EXPRESSION = re.compile(rf"[$*]{_BRACES}")
_HOLE = re.compile(rf"(?:__)?[$*#]?{_BRACES}(?:__)?")
# A name is a variable unless a dot leads to it, or it starts a selection: `*{name}`.
_WORD = re.compile(r"'[^']*'|[$*]\{|(?P<dot>\.?)(?P<word>[#@]?[A-Za-z_]\w*)(?P<call>\s*\()?")
_OPERATORS = frozenset(
    {"and", "or", "not", "eq", "ne", "gt", "lt", "ge", "le", "true", "false", "null", "new", "__"}
)
_INCLUDES = ("th:replace", "th:insert", "th:include", "layout:decorate", "layout:decorator")
_LINKING_TAGS = ("a", "area", "iframe")
_HTMX = {f"hx-{each}": each.upper() for each in ("get", "post", "put", "patch", "delete")}

Attributes = dict[str, tuple[str, int]]
"""Each one's value and line."""


def read(outline: Outline, text: str) -> None:
    elements: list[tuple[str, int, Attributes]] = [("", 1, {})]
    uses: list[tuple[str, int, int, Role]] = []
    places = _Places(text)
    for token in _TOKEN.finditer(text):
        line = places.of(token.start())[0]
        if token["tag"]:
            elements.append((token["tag"].lower(), line, {}))
        elif token["name"]:
            name = re.sub("^data-(th|layout)-", r"\1:", token["name"])
            elements[-1][2][name] = token["value"][1:-1].strip(), line
            uses += _uses(token, "value", places) if name.startswith(("th:", "sec:")) else ()
        elif token["inline"]:
            uses += _uses(token, "inline", places)
    for tag, line, attributes in elements:
        _note_fragments(outline, attributes)
        _note_links(outline, tag, line, attributes)
    if uses:
        names, lines, columns, roles = zip(*uses, strict=True)
        unknown, sources = [UNKNOWN] * len(uses), [NONE] * len(uses)
        outline.facts.uses = pack_uses(
            Uses(names, lines, columns, roles, sources, unknown, unknown)
        )


class _Places:
    """Gives the lines and columns of positions that never go backwards."""

    def __init__(self, text: str) -> None:
        self._text, self._position, self._line, self._start = text, 0, 1, 0

    def of(self, position: int) -> tuple[int, int]:
        if breaks := self._text.count("\n", self._position, position):
            self._line += breaks
            self._start = self._text.rindex("\n", self._position, position) + 1
        self._position = position
        return self._line, position - self._start + 1


def _uses(token: re.Match[str], part: str, places: _Places) -> Iterator[tuple[str, int, int, Role]]:
    """The properties and the methods that expressions name. The model's types are not known."""
    for expression in _EXPRESSION.finditer(token.string, *token.span(part)):
        is_selection, is_utility = False, False
        for found in _WORD.finditer(token.string, *expression.span()):
            if not (word := found["word"]):
                is_selection = found[0] == "*{" or (is_selection and found[0] != "${")
                continue
            is_member = not is_utility if found["dot"] else is_selection and word not in _OPERATORS
            is_utility = word.startswith("#")
            if is_member and word[0] not in "#@":
                role = Role.CALL if found["call"] else Role.READ
                yield word, *places.of(found.start("word")), role


def _note_fragments(outline: Outline, attributes: Attributes) -> None:
    for name, (value, line) in attributes.items():
        if name in _INCLUDES and not value.startswith(("~", "$", "(")):
            value = f"~{{{value}}}"
        for template in _FRAGMENT.findall(value) if name.startswith(("th:", "layout:")) else ():
            if (template := template.strip("'| ")) not in ("", "this"):
                outline.note(FRAGMENT, NONE, line, template.replace("${", "{}"))


def _note_links(outline: Outline, tag: str, line: int, attributes: Attributes) -> None:
    def note(verb: str, name: str) -> None:
        for url in _urls(attributes[name][0]) if name in attributes else ():
            outline.note(LINK, NONE, attributes[name][1], verb, url)

    if tag == "form":
        stated = (attributes.get("th:method") or attributes.get("method") or ("get",))[0]
        verb = stated.strip("'").upper() if stated.strip("'").isalpha() else ""
        note(verb, "th:action" if "th:action" in attributes else "action")
        if verb == "POST" and attributes.keys().isdisjoint(("th:action", "action")):
            outline.note(LINK, NONE, line, verb)
    elif tag in _LINKING_TAGS:
        note("GET", next((each for each in ("th:href", "th:src") if each in attributes), "href"))
    note(attributes.get("formmethod", ("",))[0].upper(), "th:formaction")
    for name in attributes:
        if verb := _HTMX.get(name.removeprefix("th:").replace(":", "-")):
            note(verb, name)


def _urls(value: str) -> list[str]:
    """The paths of the link expressions in an attribute, or its own if it is a plain one."""
    if value.startswith("/") and not value.startswith("//"):
        return [value]
    paths = (_HOLE.sub("{}", each[1:-1]).partition("(")[0] for each in _LINK.findall(value))
    urls = [re.sub(r"['|+\s]", "", each) for each in paths]
    # A text may be added to a link, as in `@{/notes/} + ${id}`.
    return (
        [f"{each}{{}}" for each in urls] if re.search(r"\}\s*\+", _LINK.sub("}", value)) else urls
    )
