"""Finds the C# in a Razor file, and spells it as a program for the C# grammar.

The program is ranges of the file with glue between them, in the file's order. An expression in
markup becomes a `throw` statement, which is the one that takes any expression and adds no name.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

MAX_NESTING = 60

_MARKUP = re.compile(rb"@|<!--|</?[A-Za-z][\w.:-]*+")
_ATTRIBUTE = re.compile(rb"""\s*+(?:(/?>)|(@?[^\s=<>"'/@(*]++)(?:\s*+=\s*+(["']?))?|(.))""", re.S)
_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+")
_STEP = re.compile(rb"[?!]?\.[A-Za-z_\x80-\xff][\w\x80-\xff]*+|\??(?=\[)|(?=\()")
_LITERAL = (
    rb'//[^\n]*+|/\*.*?(?:\*/|\Z)|("{3,}).*?(?:\1|\Z)|@\$?"(?:[^"]|"")*+"?'
    rb'|\$"(?:[^"\\{\n]|\\.|\{\{|\{[^{}\n]*+\}?)*+"?|"(?:[^"\\\n]|\\.)*+"?|\'(?:[^\'\\\n]|\\.[^\'\n]*+)\''
)
_CODE = re.compile(_LITERAL + rb"|[][(){}@<]", re.S)
_CONTROL = re.compile(rb"(?:if|for|foreach|while|switch|lock|using)\s*+\(|(?:try|do)\s*+\{")
_CONTINUATION = re.compile(rb"\s*+(?:else|catch|finally)\b")
_LOOP_END = re.compile(rb"\s*+while\s*+\(")
_MEMBERS = re.compile(rb"(?:code|functions)\s*+\{")
_DIRECTIVE = re.compile(
    rb"(addTagHelper|attribute|implements|inherits|inject|layout|model|namespace|page"
    rb"|preservewhitespace|removeTagHelper|rendermode|section|typeparam|using)"
    rb"(?:[ \t]++([^\r\n]*+)|(?=[\r\n]|\Z))"
)
_NAME = re.compile(rb"[A-Za-z_][\w.]*+")
_HANDLER = re.compile(rb"@on\w+|On[A-Z]\w*|\w+(?:Changed|Callback)|@bind[\w-]*:(?:after|set)")
_BOUND = re.compile(rb"@bind(?:-\w+)?|@ref")
_CODE_VALUE = re.compile(rb"@key|@attributes|@bind[\w-]*:get")
_LOOKS_LIKE_CODE = re.compile(
    rb"[\w(), ]+=>.+|[A-Za-z_][\w.]*\(.*\)|!?[A-Z]\w*(?:\.[A-Z]\w*)+", re.S
)
_TYPE_OF = re.compile(rb"typeof\(")
_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}

Range = tuple[int, int]


class Purpose(Enum):
    """What an expression in markup is for, other than to be shown."""

    COMPONENT = auto()
    PARAMETER = auto()
    """The name of a parameter of the latest component."""
    HANDLER = auto()
    BOUND = auto()
    MODEL_MEMBER = auto()
    MODEL = auto()
    BASE = auto()


_TYPE_DIRECTIVES = {
    b"model": Purpose.MODEL,
    b"inherits": Purpose.BASE,
    b"implements": Purpose.BASE,
    b"layout": Purpose.COMPONENT,
}


@dataclass
class Tag:
    """A tag helper, or a directive that is no C#, with the values that are plain text."""

    name: str
    start: int
    values: dict[str, str] = field(default_factory=dict)


class Scanner:
    """Each method reads from a byte, and gives the byte after what it has read."""

    def __init__(self, source: bytes, is_component: bool) -> None:
        self.program: list[Range | bytes] = []
        self.purposes: dict[int, Purpose] = {}
        """By the byte at which the expression starts."""
        self.tags: list[Tag] = []
        self.components = {each.end() for each in _TYPE_OF.finditer(source)}
        """The bytes at which a type's name may be that of a component."""
        self.is_too_deep = False
        self._source, self._is_component, self._depth = source, is_component, 0
        self._markup(0)

    def _keep(self, start: int, end: int, before: bytes = b"", after: bytes = b"") -> None:
        self.program += [before, (start, end), after]

    def _expression(self, start: int, end: int, purpose: Purpose | None = None) -> None:
        if purpose:
            self.purposes[start] = purpose
        self._keep(start, end, b"throw ", b";")

    def _type(self, start: int, end: int, purpose: Purpose) -> None:
        self.purposes[start] = purpose
        self.components.update([] if purpose is Purpose.MODEL else [start])
        self._keep(start, end, b"throw typeof(", b");")

    def _after(self, mark: bytes, at: int) -> int:
        found = self._source.find(mark, at)
        return len(self._source) if found < 0 else found + len(mark)

    # Markup

    def _markup(self, at: int, one_element: bool = False) -> int:
        outer, opened = b"", 0
        while found := _MARKUP.search(self._source, at):
            token, name = found[0], found[0].lstrip(b"</")
            if token == b"@":
                at = self._transition(found.start())
                continue
            if token == b"<!--":
                at = self._text(found.end(), b"-->")
                continue
            outer = outer or name
            if token.startswith(b"</"):
                at, opened = self._after(b">", found.end()), opened - (name == outer)
            else:
                at, is_closed = self._tag(name, found.end())
                opened += name == outer and not is_closed
            if one_element and opened <= 0:
                return at
        return len(self._source)

    def _text(self, at: int, mark: bytes, purpose: Purpose | None = None) -> int:
        """Text up to a mark, in which only `@` means anything."""
        end = self._after(mark, at)
        while (found := self._source.find(b"@", at, end)) >= 0:
            at = self._transition(found, purpose)
            end = end if at < end else self._after(mark, at)
        return end

    def _tag(self, name: bytes, at: int) -> tuple[int, bool]:
        """Also gives whether the element ends with this tag."""
        tag = Tag(name.decode(), at)
        is_component = self._is_component and name[:1].isupper() and bool(_NAME.fullmatch(name))
        if is_component:
            self._type(at - len(name), at, Purpose.COMPONENT)
        while (found := _ATTRIBUTE.match(self._source, at)) and not found[1]:
            at, attribute = found.end(), found[2]
            if found[4] == b"@":
                at = self._transition(found.start(4))
            elif found[4] == b"<":
                return found.start(4), True
            elif found[3] is not None:
                bound = 6 if attribute.startswith(b"@bind-") else 0
                if is_component and _WORD.fullmatch(attribute, bound):
                    self._expression(found.start(2) + bound, found.end(2), Purpose.PARAMETER)
                at = self._value(tag, attribute, found[3], at, is_component)
            elif attribute and attribute.startswith(b"@") and not self._is_component:
                at = self._transition(found.start(2))
        is_helper = any(each.startswith("asp-") for each in tag.values)
        if is_helper or name == b"partial" or name.startswith(b"vc:"):
            self.tags.append(tag)
        if found is None:
            return len(self._source), True
        if name in (b"script", b"style") and found[1] == b">":
            return self._after(b">", self._text(found.end(), b"</" + name)), True
        return found.end(), found[1] == b"/>" or name in _VOID

    def _value(self, tag: Tag, name: bytes, quote: bytes, at: int, on_component: bool) -> int:
        purpose = self._purpose(name, on_component)
        if not quote:
            if self._source.startswith(b"@", at):
                return self._transition(at, purpose)
            end = word.end() if (word := _NAME.match(self._source, at)) else at
        else:
            end = self._value_end(at, quote, name.startswith(b"@") or purpose is not None)
        value = self._source[at:end]
        if b"@" in value:
            tag.values[name.decode()] = "\0"
            return self._text(at, quote, purpose)
        tag.values[name.decode()] = value.decode()
        is_code = _CODE_VALUE.fullmatch(name) or (
            on_component and _LOOKS_LIKE_CODE.fullmatch(value)
        )
        if value and (purpose or is_code):
            self._expression(at, end, purpose)
        elif on_component and _WORD.fullmatch(value):
            # Only the parameter's type says whether this is text, and so it is a possible use.
            self._keep(at, end, b"goto ", b";")
        return end + len(quote)

    def _value_end(self, at: int, quote: bytes, is_code: bool) -> int:
        """Code may have quotes of its own, inside brackets."""
        source, opened = self._source, 0
        while (end := source.find(quote, at)) >= 0:
            opened += source.count(b"(", at, end) - source.count(b")", at, end)
            if opened <= 0 or not is_code:
                return end
            at = end + 1
        return len(source)

    def _purpose(self, name: bytes, on_component: bool) -> Purpose | None:
        if not self._is_component:
            return Purpose.MODEL_MEMBER if name in (b"asp-for", b"asp-validation-for") else None
        if _HANDLER.fullmatch(name) and (on_component or name.startswith(b"@")):
            return Purpose.HANDLER
        return Purpose.BOUND if _BOUND.fullmatch(name) else None

    # From markup to code

    def _transition(self, at: int, purpose: Purpose | None = None) -> int:
        source, start = self._source, at + 1
        following = source[start : start + 1]
        if following == b"*":
            return self._after(b"*@", start + 1)
        if following == b"@" or (source[at - 1 : at].isalnum() and following.isalnum()):
            return start + 1  # An escape, or an address.
        if following == b"{":
            return self._code(start + 1, b"}", drops_closer=True)
        if members := _MEMBERS.match(source, start):
            self.program.append(b"class _{")
            return self._code(members.end(), b"}")
        if _CONTROL.match(source, start):
            return self._control(start)
        if (directive := _DIRECTIVE.match(source, start)) and self._starts_line(at):
            return self._directive(directive)
        if following != b"(" and not _WORD.match(source, start):
            return start
        if purpose and purpose is not Purpose.MODEL_MEMBER:
            self.purposes[start] = purpose
        self.program.append(b"throw ")
        end = self._brackets(start) if following == b"(" else self._implicit(start)
        self.program.append(b";")
        return end

    def _starts_line(self, at: int) -> bool:
        before = self._source[max(0, at - 80) : at].rpartition(b"\n")[2]
        return not before.strip(b" \t\xef\xbb\xbf")

    def _directive(self, found: re.Match[bytes]) -> int:
        name, value = found[1], (found[2] or b"").partition(b"@*")[0].rstrip(b"; \t")
        start = found.start(2) if value else found.end(1)
        end = start + len(value)
        if name in (b"page", b"namespace"):
            self.tags.append(Tag(f"@{name.decode()}", start, {"value": value.decode().strip('"')}))
        elif name == b"section":
            return start
        elif value and name == b"using":
            self._keep(start, end, b"using ", b";")
        elif value and name == b"inject":
            self._keep(start, end, b"class _{", b";}")
        elif value and name == b"attribute":
            self._keep(start, end, b"", b"class _{}")
        elif value and name in _TYPE_DIRECTIVES:
            self._type(start, end, _TYPE_DIRECTIVES[name])
        return end

    def _implicit(self, start: int) -> int:
        """A name, and the members, calls and items that follow it with no space."""
        awaited = start + 6 if self._source.startswith(b"await ", start) else start
        end = word.end() if (word := _WORD.match(self._source, awaited)) else awaited
        while step := _STEP.match(self._source, end):
            end = step.end()
            if b"." not in step[0]:
                self._keep(start, end)
                start = end = self._brackets(end)
        self._keep(start, end)
        return end

    def _control(self, start: int) -> int:
        """A statement such as `if`, with each of its blocks."""
        end = self._code(start, b"{")
        end = self._code(end, b"}")
        while _CONTINUATION.match(self._source, end):
            end = self._code(self._code(end, b"{"), b"}")
        if self._source.startswith(b"do", start) and (loop := _LOOP_END.match(self._source, end)):
            self._keep(end, loop.end())
            end = self._code(loop.end(), b")")
            self.program.append(b";")
        return end

    # Code

    def _brackets(self, at: int) -> int:
        self._keep(at, at + 1)
        return self._code(at + 1, _CLOSERS[self._source[at : at + 1]])

    def _code(self, at: int, closer: bytes, drops_closer: bool = False) -> int:
        """C# up to a bracket that is not inside others, with any markup between its statements."""
        source, kept, opened = self._source, at, 0
        if self._depth >= MAX_NESTING:
            self.is_too_deep = True
            return len(source)
        self._depth += 1
        ended = at if closer == b"}" else -1  # Where the last statement or comment ended.
        while (found := _CODE.search(source, at)) and not (found[0] == closer and opened <= 0):
            token, start = found[0], found.start()
            before = source[at:start].rstrip()
            is_statement = before.endswith((b";", b":")) or (not before and at == ended)
            at = found.end()
            if token in _CLOSERS or token in _CLOSERS.values():
                opened += 1 if token in _CLOSERS else -1
            if token in (b"@", b"<") and self._leaves_code(start, is_statement):
                self._keep(kept, start)
                kept = at = self._embedded(start)
                ended = at if is_statement else ended
            elif token in (b"{", b"}") or (is_statement and token.startswith(b"/")):
                ended = at
        self._depth -= 1
        end = found.end() if found else len(source)
        self._keep(kept, found.start() if found and drops_closer else end)
        return end

    def _leaves_code(self, at: int, is_statement: bool) -> bool:
        mark = self._source[at : at + 2]
        if mark.startswith(b"<"):
            return is_statement and (mark[1:].isalpha() or mark == b"<!")
        return is_statement or mark in (b"@*", b"@<")

    def _embedded(self, at: int) -> int:
        """What is not C# inside code."""
        mark = self._source[at : at + 2]
        if mark == b"<!":
            return self._text(at, b"-->" if self._source.startswith(b"<!--", at) else b">")
        if mark.startswith(b"<"):
            return self._markup(at, one_element=True)
        if mark == b"@:":
            return self._text(at + 2, b"\n")
        if mark != b"@<":
            return self._transition(at)
        self.program.append(b"()=>{")
        end = self._markup(at + 1, one_element=True)
        self.program.append(b"}")
        return end
