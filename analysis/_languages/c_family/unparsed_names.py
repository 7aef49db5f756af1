"""The names that the walk did not meet: in directives, masked macros and unparsed branches.

The preprocessor replaces a macro's name wherever it stands, so that is a sure use. What any other
word means depends on where it ends up, which makes it a possible use.
"""

import re

from ..._facts.expressions import METHOD, VALUE
from ..._facts.uses import Role
from ..._lowering.inferred_uses import definitions_by_line
from ..._lowering.uses import Use
from .walker import CWalker

_WORD = rb"(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+"
WORD = re.compile(_WORD)
# A directive's keyword is passed over, with the text that is no code.
_WORD_IN_CODE = re.compile(
    rb"(%s)|^[ \t]*+#[ \t]*+(?:(?:include\w*+|import)\s*+<.*|(?:error|warning)\b.*|\w*+)" % _WORD,
    re.MULTILINE,
)
_BRACKET = re.compile(rb"\s*+\(")
_C_KEYWORDS = frozenset(
    b"auto break case char const continue default defined do double else enum extern float "
    b"for goto if int long register return short signed sizeof static struct "
    b"switch typedef union unsigned void volatile while".split()
)
_CPP_KEYWORDS = _C_KEYWORDS | frozenset(
    b"bool catch class const_cast constexpr decltype delete dynamic_cast explicit false friend "
    b"inline mutable namespace new noexcept nullptr operator private protected public "
    b"reinterpret_cast static_cast template this throw true try typename using virtual".split()
)


def note_unparsed_names(walk: CWalker) -> None:
    log, words = walk.log, walk.file.words
    keywords = _CPP_KEYWORDS if walk.is_cpp else _C_KEYWORDS
    noted, taken = log.noted, log.declared | {use.start for use in log.also}
    taken.update(use.start for use in noted.values() if use)
    enclosing = definitions_by_line(walk.facts, walk.file.line(len(words)))
    for found in _WORD_IN_CODE.finditer(words):
        word, (start, end) = found[1], found.span()
        if not word or start in taken or word in keywords or noted.get(end, True) is None:
            continue
        is_called = _BRACKET.match(words, end) is not None
        # Without brackets, a word in lower case is more likely a macro's namesake than that macro.
        space = METHOD if is_called or word.isupper() else VALUE
        macro = walk.out.member(walk.names.visible_macros, word.decode(), space)
        role = Role.CALL if is_called else Role.READ
        log.also.append(Use(start, end, macro, enclosing[walk.file.line(start)], role))
