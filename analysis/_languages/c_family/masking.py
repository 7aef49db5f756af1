"""Hides the macros in declarations that the grammar would take for types or names.

`API int f() NOTHROW`, `class API A`, `int x GUARDED_BY(lock)` and a lone `BEGIN_NAMESPACE` are all
told by their shape, since the macros' definitions are in other files.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from .preprocessor import Preprocessed, Span
from .repairs import hide_default_arguments, repair_expressions, repair_statements


class _Kind(Enum):
    NAME = auto()
    MACRO = auto()
    """A name in capitals or with two leading underscores, which may be a macro."""
    PRIMITIVE = auto()
    TAG = auto()
    QUALIFIER = auto()
    SIGN = auto()


_KINDS = {
    word: kind
    for kind, words in {
        _Kind.PRIMITIVE: b"auto bool char decltype double float int long short signed unsigned "
        b"void",
        _Kind.TAG: b"class enum struct union",
        _Kind.QUALIFIER: b"alignas const consteval constexpr constinit explicit extern final "
        b"friend inline mutable namespace noexcept override register requires static template "
        b"thread_local throw try typedef typename using virtual volatile _Noreturn _Thread_local",
    }.items()
    for word in words.split()
}
_OPENERS = (b"namespace", b"template", b"typedef", b"using", b"extern", b"static")
_ACCESS = (b"public", b"protected", b"private", b"signals", b"slots", b"Q_SIGNALS", b"Q_SLOTS")
_NAMES = (_Kind.NAME, _Kind.MACRO)

_TOKEN = re.compile(
    rb"(?P<word>(?:::\s*+)?(?:operator\b\s*+(?:\(\s*+\))?[^(;{}]*+"
    rb"|~?[A-Za-z_\x80-\xff][\w\x80-\xff]*+))|->|\w++|\S"
)
_MACRO = re.compile(rb"_?[A-Z][A-Z0-9_]{2,}+|__\w++")
_ONE_WORD = re.compile(rb"\(\s*+(\w++)\s*+\)")
_WRAPPED_PARAMETERS = re.compile(rb"\(\s*+\(")
_PARENTHESISED_NAME = re.compile(rb"\(\s*+[*&^]")


@dataclass(slots=True)
class _Item:
    """A sign, or a word with its qualifiers, its template arguments and the bracket after it."""

    kind: _Kind
    text: bytes
    start: int
    end: int
    group: Span | None = None


class Masker:
    def __init__(self, file: Preprocessed) -> None:
        self._file = file
        self._classes: list[bytes] = []
        self.macro_functions: dict[int, tuple[Span, Span]] = {}
        """Where `TEST(a, b) {` was made to look like a function: its name and its arguments."""
        self.pasted: set[int] = set()
        """Where a function's name is only the argument of a macro, as in `PREFIX(name)(int a)`."""
        self.invocations: list[Span] = []
        """The arguments of macros that stand for whole declarations."""

    def run(self) -> None:
        bare, at = self._file.bare, 0
        repair_expressions(self._file)
        head: list[_Item] = []
        while token := _TOKEN.search(bare, at):
            text, (start, at) = bytes(token[0]), token.span()
            last = head[-1] if head else None
            if text in (b";", b"{", b"}"):
                if not self._read_head(head, text) and text == b"{":
                    at = self._file.past(text, start)
                    repair_statements(self._file, start, at)
                elif text == b"}" and self._classes:
                    self._classes.pop()
                head = []
            elif text == b":" and last and last.text in _ACCESS and self._classes:
                self._read_label(head, at)
                head = []
            elif text in (b"(", b"["):
                at = self._file.past(text, start)
                if text == b"(" and last and last.kind != _Kind.SIGN and last.group is None:
                    last.group, last.end = (start, at), at
                    if last.text.isalpha() and last.text.isupper() and len(last.text) == 2:
                        last.kind = _Kind.MACRO
                elif not bare.startswith(b"[[", start):
                    head.append(_Item(_Kind.SIGN, text, start, at))
            elif text == b"<" and last and (end := self._file.past(text, start)) > at:
                if last.text == b"template":
                    hide_default_arguments(self._file, start + 1, end - 1)
                last.end = at = end
                last.kind = _Kind.NAME if last.kind == _Kind.MACRO else last.kind
            elif text.startswith(b"::") and last and last.kind in _NAMES and last.end == start:
                last.kind, last.text, last.end = _Kind.NAME, _joined(last.text, text), at
            else:
                head.append(_Item(_kind(text) if token.lastgroup else _Kind.SIGN, text, start, at))
        self._read_head(head, b"}")

    def _hide(self, items: list[_Item]) -> None:
        for item in items:
            self._file.blank(item.start, item.end)

    def _read_label(self, head: list[_Item], end: int) -> None:
        """Leave a plain `public:` of `Q_OBJECT public slots:`."""
        self._hide([each for each in head if each.text not in _ACCESS[:3]])
        if not any(each.text in _ACCESS[:3] for each in head):
            self._file.blank(end - 1, end)

    def _read_head(self, head: list[_Item], closer: bytes) -> bool:
        """Clean one declaration up to its `;` or brace. True if the brace holds declarations."""
        leading = next((n for n, each in enumerate(head) if each.kind != _Kind.MACRO), len(head))
        if leading == len(head) and closer != b"{":
            self.invocations += [each.group for each in head if each.group]
            if closer == b"}" or (head and head[0].group and not self._is_constructor(head[-1])):
                self._hide(head)
                return False
        elif leading < len(head) and head[leading].text in _OPENERS:
            self._hide(head[:leading])
            head = head[leading:]
        texts = [each.text for each in head]
        if closer == b"{" and (b"namespace" in texts or texts == [b"extern", b'"']):
            self._classes.append(b"")
            return True
        end = next((n for n, text in enumerate(texts) if text in (b"=", b":", b"->")), len(head))
        opens_type = closer == b"{" and texts[end : end + 1] not in ([b"="], [b"->"])
        if opens_type and (name := self._clean_type(head[:end])) is not None:
            if b"enum" in texts:
                return False
            self._classes.append(name)
            return True
        if b"using" not in texts:
            self._clean_declaration(head[:end], has_body=closer == b"{")
        return False

    def _clean_type(self, head: list[_Item]) -> bytes | None:
        """The name of the class that a head opens, if it opens one."""
        tags = [n for n, each in enumerate(head) if each.kind == _Kind.TAG]
        if not tags:
            return None
        rest = [each for each in head[tags[-1] + 1 :] if each.kind != _Kind.QUALIFIER]
        if any(e.kind == _Kind.SIGN or (e.group and e.kind != _Kind.MACRO) for e in rest):
            return None
        if len(rest) > 1 and rest[-1].group and rest[0].kind == _Kind.NAME:
            return None  # `struct point ORIGIN(void) {`
        bare = [each for each in rest if not each.group]
        name = next((e for e in reversed(bare) if e.kind == _Kind.NAME), bare[-1] if bare else None)
        self._hide([e for e in (*head[: tags[0]], *rest) if e.kind in _NAMES and e is not name])
        return name.text if name else b""

    def _is_constructor(self, item: _Item) -> bool:
        *owners, name = item.text.split(b"::")
        is_own = name in (owners or self._classes)[-1:]
        return is_own or name.startswith(b"~")

    def _clean_declaration(self, head: list[_Item], has_body: bool) -> None:
        position = self._declarator(head)
        if position is None:
            if has_body and head and head[-1].kind == _Kind.MACRO and head[-1].group:
                self._hide(head[:-1])
                self._disguise_as_function(head[-1], head[-1].group)
            return
        position += self._unwrap_name(head, position)
        name, after = head[position], head[position + 1 :]
        if name.text == b"(" and position > 1 and (macro := head[position - 1]).kind == _Kind.MACRO:
            word = macro.group and _ONE_WORD.match(self._file.bare, macro.group[0])
            if word:
                self.pasted.add(word.start(1))
                self._file.blank(macro.start, word.start())
                position -= 1
        self._clean_specifiers(head[:position], needs_type=not self._is_constructor(name))
        if name.group is None and after and self._unwrap_parameters(after[0]):
            after = after[1:]
        # In an old-style definition, the parameters' declarations follow.
        if not (name.group and any(each.kind in (_Kind.NAME, _Kind.PRIMITIVE) for each in after)):
            until = next((n for n, each in enumerate(after) if each.text == b","), len(after))
            self._hide([each for each in after[:until] if each.kind == _Kind.MACRO])

    def _unwrap_name(self, head: list[_Item], position: int) -> bool:
        """Turn `Type (name)(int a)` into `Type name (int a)`, if it is that."""
        item, following = head[position], head[position + 1 : position + 2]
        is_typed = any(each.kind in (_Kind.NAME, _Kind.PRIMITIVE) for each in head[:position])
        if is_typed or not item.group or [each.text for each in following] != [b"("]:
            return False
        if not _ONE_WORD.match(self._file.bare, item.group[0]):
            return False
        self._file.blank(item.group[0], item.group[0] + 1)
        self._file.blank(item.end - 1, item.end)
        item.end, item.group = item.group[0], None
        return True

    def _declarator(self, head: list[_Item]) -> int | None:
        """The position of the name that a head declares."""
        likely = unlikely = None
        typed = surely_typed = False
        for position, item in enumerate(head):
            if item.text in (b",", b"["):
                break
            if item.text == b"(":
                return position
            if item.group and _PARENTHESISED_NAME.match(self._file.bare, item.group[0]):
                return None
            if item.group and (item.kind == _Kind.NAME or self._is_constructor(item)):
                return position
            if item.kind in _NAMES and head[position - 1].kind == _Kind.TAG and position:
                surely_typed = True
            elif item.kind == _Kind.NAME and (
                surely_typed or (typed and not _calls(head, position))
            ):
                likely = position
            elif (
                item.kind == _Kind.MACRO
                and typed
                and (unlikely is None or not head[unlikely].group)
            ):
                unlikely = position
            surely_typed |= item.kind in (_Kind.NAME, _Kind.PRIMITIVE) or item.text in b"*&"
            typed |= surely_typed or (item.kind == _Kind.MACRO and not item.group)
        return unlikely if likely is None else likely

    def _clean_specifiers(self, items: list[_Item], needs_type: bool) -> None:
        """Of the words before a declared name, hide all but the likeliest to be its type."""
        words = [
            item
            for n, item in enumerate(items)
            if item.kind in _NAMES and not (n and items[n - 1].kind == _Kind.TAG)
        ]
        if any(each.text == b"requires" for each in items):
            return
        if needs_type and words and not any(e.kind in (_Kind.PRIMITIVE, _Kind.TAG) for e in items):
            star = next((each.start for each in items if each.text in b"*&"), items[-1].end)
            kept = max(
                words, key=lambda e: (e.start < star, e.kind == _Kind.NAME, not e.group, e.start)
            )
            words.remove(kept)
            if kept.group:
                self._file.blank(*kept.group)
        self._hide(words)

    def _unwrap_parameters(self, macro: _Item) -> bool:
        """Turn `OF((int a))` into `(int a)`."""
        inner = macro.group and _WRAPPED_PARAMETERS.match(self._file.bare, macro.group[0])
        if not inner or macro.text.startswith(b"__attribute"):
            return False
        self._file.blank(macro.start, inner.end() - 1)
        self._file.blank(macro.end - 1, macro.end)
        return True

    def _disguise_as_function(self, macro: _Item, group: Span) -> None:
        """Turn `TEST(a, b)` into `T f (    )`."""
        if len(macro.text) < len(b"T f"):
            return
        self._file.blank(macro.start + 1, macro.start + 2)
        self._file.blank(macro.start + 3, group[0])
        self._file.blank(group[0] + 1, group[1] - 1)
        self._file.code[macro.start + 2] = ord("f")
        name = (macro.start, macro.start + len(macro.text))
        self.macro_functions[macro.start] = (name, (group[0] + 1, group[1] - 1))


def _kind(word: bytes) -> _Kind:
    return _KINDS.get(word) or (_Kind.MACRO if _MACRO.fullmatch(word) else _Kind.NAME)


def _joined(qualified: bytes, name: bytes) -> bytes:
    """The last two parts of a qualified name, which are all that tell a constructor."""
    return qualified.rpartition(b"::")[2] + name


def _calls(head: list[_Item], position: int) -> bool:
    """Whether a macro and this word, in `API Status MD5(…)`, come before a function's name."""
    following = head[position + 1] if position + 1 < len(head) else None
    return following is not None and (following.group is not None or following.text in b"*&")
