"""A summary for a definition that has no doc comment, from its role, name and signature."""

import re
from collections import defaultdict
from functools import cached_property

from .._facts.expressions import Defined, Instance, Member, Name, Ref
from .._facts.model import CALLS, NONE, Definition, FileFacts
from .wording import by_word, capitalized, listing, word_set, words

_MAX_TYPE_LENGTH = 60
_MAX_HEADER_LENGTH = 120

_VERBS = word_set(
    "accept add allocate alter append apply assert attach bind build calculate call cancel check "
    "clean clear clone close collect combine compare compile compute configure connect convert "
    "copy create decode delete deserialize destroy detect disable dispatch drop dump emit enable "
    "encode enforce ensure escape evaluate execute expand extract fetch fill filter find finish "
    "flush format free generate get handle hide init initialize insert install invoke iter load "
    "make mark match merge move normalize notify open parse patch pop populate prepare print "
    "process publish push put quote raise read receive refresh register reload remove rename "
    "render replace report reset resolve restore run sanitize save scan schedule select send "
    "serialize set show skip sort split start stop strip submit subscribe throw toggle transform "
    "trim unregister unsubscribe unwrap update validate verify visit walk wrap write"
)
_SPELLED_OUT = {"init": "initializes", "iter": "iterates over"}
_QUESTIONS = word_set("is has can should supports allows needs contains")
_NO_ARTICLE = word_set(
    "a all an and any as at by each for from if in into is next no not of on one or out the to up "
    "with without"
)
_SPECIAL_METHODS = by_word({
    "gives its text form": "__str__ toString ToString to_s __toString String",
    "gives its debugging form": "__repr__ inspect",
    "compares it with another for equality": "__eq__ __ne__ equals Equals eq",
    "orders it against another": "__lt__ __le__ __gt__ __ge__ compareTo CompareTo cmp",
    "gives its hash": "__hash__ hashCode GetHashCode",
    "iterates over its items": "__iter__ __aiter__ iterator GetEnumerator",
    "gives its next item": "__next__ __anext__",
    "gives its length": "__len__",
    "gives its truth value": "__bool__",
    "tests for membership": "__contains__",
    "reads an item by key or index": "__getitem__",
    "stores an item by key or index": "__setitem__",
    "deletes an item by key or index": "__delitem__",
    "looks up attributes dynamically": "__getattr__ __getattribute__ method_missing",
    "intercepts attribute assignment": "__setattr__",
    "enters a with block": "__enter__ __aenter__",
    "cleans up at the end of a with block": "__exit__ __aexit__",
    "makes a copy of it": "__copy__ __deepcopy__",
    "supports pickling": "__getstate__ __setstate__ __reduce__",
    "runs when an instance is called": "__call__ __invoke",
})  # fmt: skip
_NO_RESULT = word_set("None void Void Unit () undefined any Any t.Any typing.Any")
_ROUTINE_CALLS = word_set(
    "append bool dict float format getattr hasattr isinstance items join len list make print push "
    "range reversed set sorted str super tuple type Some Ok Err"
)
_UNREMARKABLE_DECORATORS = word_set(
    "Override abstractmethod cached_property classmethod deleter overload override property setter "
    "staticmethod wraps"
)
_TEST_MARKS = word_set("Fact ParameterizedTest Test TestCase TestMethod Theory test")
_TEST_HOOKS = by_word({
    "Prepares what the tests{} need.": "setUp setUpClass setUpTestData setup setup_method",
    "Cleans up after the tests{}.": "tearDown tearDownClass teardown teardown_method",
})  # fmt: skip
_ERROR_ENDINGS = ("Error", "Exception", "Warning")
_ASYNC = re.compile(r"(?:\w+ ){0,4}(?:async|suspend) ")
_ROLE_NAMES = {"type": "type alias", "alias": "type alias", "route": "HTTP route"}


def marks_of(definition: Definition) -> list[str]:
    """Its decorators, annotations or attributes, without their modules."""
    return [each.lstrip("@").rpartition(".")[2] for each in definition.decorators if each]


def is_async(definition: Definition) -> bool:
    return _ASYNC.match(definition.header) is not None


def role_name(definition: Definition) -> str:
    return _ROLE_NAMES.get(definition.role, definition.role or definition.kind)


class Describer:
    """Describes the definitions of one file."""

    def __init__(self, facts: FileFacts, file_name: str, in_tests: bool) -> None:
        self._file_name = file_name
        self._facts = facts
        self.in_tests = in_tests

    def summary(self, index: int) -> str:
        definition = self._facts.definitions[index]
        if self.is_test(definition):
            return self._test(definition)
        if definition.kind == "function":
            return self._function(index, definition)
        if definition.kind == "class":
            return self._class(index, definition)
        said = f"{capitalized(role_name(definition))} {definition.name}"
        if handlers := self._targets.get((index, "routes")):
            return f"{said}, handled by {listing(list(handlers))}."
        header = definition.header.rstrip(" {:;")
        if owner := self.owner(definition):
            said += f" of {owner}"
        if header and header != definition.name and len(header) <= _MAX_HEADER_LENGTH:
            return f"{said} in {self._file_name}: {header}."
        return f"{said}, declared in {self._file_name}."

    def owner(self, definition: Definition) -> str:
        """The name of the class or function that it belongs to, if any."""
        if definition.parent != NONE:
            parent = self._facts.definitions[definition.parent]
            return "" if parent.hidden else parent.name
        qualifier, dot, _ = definition.key.rpartition(f".{definition.name}")
        return qualifier if dot else ""

    def is_test(self, definition: Definition) -> bool:
        if definition.kind != "function":
            return False
        if definition.decorators and not _TEST_MARKS.isdisjoint(marks_of(definition)):
            return True
        return self.in_tests and definition.name.startswith(("test", "Test"))

    def is_error(self, definition: Definition) -> bool:
        return any(base.endswith(_ERROR_ENDINGS) for base in self.bases(definition, "inherits"))

    def _test(self, definition: Definition) -> str:
        said = words(definition.name)
        subject = " ".join(said[1:] if said[:1] == ("test",) else said)
        owner = self.owner(definition)
        if not subject:
            return f"The test case of {owner}." if owner else "The file's test case."
        return f"Test case in {owner}: {subject}." if owner else f"Test case: {subject}."

    def _function(self, index: int, definition: Definition) -> str:
        owner, name = self.owner(definition), definition.name
        if self.in_tests and name in _TEST_HOOKS:
            return _TEST_HOOKS[name].format(f" of {owner}" if owner else "")
        takes, returns = self._signature(definition)
        subject = self._subject(definition, owner)
        if definition.role in ("property", "getter"):
            spoken = " ".join(words(name)) or name
            if not _QUESTIONS.isdisjoint(words(name)):
                return f"{subject} that answers “{spoken}?”."
            said = f"{subject} that gives its {spoken}"
            return f"{said}, as {returns}." if returns else f"{said}."
        facts = [f"takes {takes}"] if takes else []
        if returns and definition.role != "constructor":
            facts.append(f"returns {returns}")
        called = [each for each in self._targets.get((index, CALLS), ()) if _is_telling(each, name)]
        if len(facts) < 2 and called:
            facts.insert(bool(takes), f"calls {listing(called[:3])}")
        details = ("; " if any(" and " in each for each in facts) else " and ").join(facts)
        action = "" if definition.role == "constructor" else _action(name, bool(owner))
        if action:
            return f"{subject} that {action}." + (f" {capitalized(details)}." if details else "")
        if len(words(name)) > 1 and definition.role != "constructor" and name[:2] != "__":
            subject += f" for “{' '.join(words(name))}”"
        return f"{subject} that {details or 'takes no arguments'}."

    def _subject(self, definition: Definition, owner: str) -> str:
        marks, role = marks_of(definition), role_name(definition)
        if "fixture" in marks:
            role, marks = "test fixture", []
        elif "classmethod" in marks or "staticmethod" in marks:
            role = "class method" if "classmethod" in marks else "static method"
        if is_async(definition):
            role = f"async {role}"
        if "abstractmethod" in marks or "abstract " in definition.header.partition("(")[0]:
            role = f"abstract {role}"
        if owner:
            role += f" inside {owner}" if definition.role == "function" else f" of {owner}"
        return capitalized(role) + _decoration(marks)

    def _signature(self, definition: Definition) -> tuple[str, str]:
        if not definition.signatures:
            return "", ""
        # The last of several overloads is the implementation, where a language has one.
        signature = self._facts.signatures[definition.signatures[-1]]
        names = [each.name for each in signature.parameters if each.name.isidentifier()]
        returns = " ".join(signature.return_text.lstrip(":-> ").split()).strip("\"'")
        if returns in _NO_RESULT or len(returns) > _MAX_TYPE_LENGTH:
            returns = ""
        if signature.parameters and not names:
            return "unnamed arguments", returns
        return listing(names), returns

    def _class(self, index: int, definition: Definition) -> str:
        members = self._members.get(index, [])
        parents = listing(self.bases(definition, "inherits"), 3)
        promises = listing(self.bases(definition, "implements"), 3)
        said = role_name(definition)
        if self.is_error(definition):
            said = f"error type derived from {parents}"
        elif parents:
            said = f"subclass of {parents}" if said == "class" else f"{said} extending {parents}"
        if promises:
            said += f"{',' if parents else ''} implementing {promises}"
        if owner := self.owner(definition):
            said += f" inside {owner}"
        said = capitalized(said) + _decoration(marks_of(definition))
        if tests := sum(map(self.is_test, members)):
            about = " ".join(
                w for w in words(definition.name) if w not in ("test", "tests", "case")
            )
            cases = "one test case" if tests == 1 else f"{tests} test cases"
            return f"Test suite{f' for {about}' if about else ''}, with {cases}."
        methods = [m.name for m in members if m.kind == "function" and m.role != "constructor"]
        if shown := [name for name in methods if name[0] not in "_#"] or methods:
            return f"{said} with the method{'s' * (len(shown) > 1)} {listing(shown)}."
        inner = {member.name for member in members}
        fields = [name for name in self._fields(definition) if name not in inner]
        if fields := [name for name in fields if name[0] != "_"] or fields:
            noun = "value" if definition.role == "enum" else "field"
            return f"{said} with the {noun}{'s' * (len(fields) > 1)} {listing(fields)}."
        if parents or promises:
            return f"{said}."
        return f"{said} for {' '.join(words(definition.name)) or definition.name}, with no methods."

    def _fields(self, definition: Definition) -> list[str]:
        scopes = [each for each in (definition.members, definition.statics) if each != NONE]
        names = (name for scope in scopes for name in self._facts.scopes[scope].names)
        return [
            name
            for name in dict.fromkeys(names)
            if name.isidentifier() and not name.startswith("__")
        ]

    def bases(self, definition: Definition, relation: str) -> list[str]:
        names = (self._name_of(base.type) for base in definition.bases if base.relation == relation)
        return [name for name in names if name not in ("", "object", "Generic", "Protocol")]

    def _name_of(self, ref: Ref) -> str:
        """The last name that an expression is written with, if it has one."""
        named = self._facts.expressions[ref]
        if isinstance(named, Instance):
            named = self._facts.expressions[named.type]
        if isinstance(named, Defined):
            return self._facts.definitions[named.definition].name
        return named.name if isinstance(named, Name | Member) else ""

    @cached_property
    def _members(self) -> dict[int, list[Definition]]:
        definitions = self._facts.definitions
        classes = {each.key: at for at, each in enumerate(definitions) if each.kind == "class"}
        members = defaultdict(list)
        for each in definitions:
            if not each.hidden:
                outside = each.parent == NONE
                members[classes.get(self.owner(each), NONE) if outside else each.parent].append(
                    each
                )
        return members

    @cached_property
    def _targets(self) -> dict[tuple[int, str], dict[str, None]]:
        """The names that each definition refers to, by the kind of site."""
        targets: dict[tuple[int, str], dict[str, None]] = defaultdict(dict)
        for site in self._facts.sites:
            if name := site.name or (site.kind == "routes" and self._name_of(site.expression)):
                targets[site.source, site.kind][name] = None
        return targets


def _is_telling(called: str, caller: str) -> bool:
    is_routine = called in _ROUTINE_CALLS or called.endswith((*_ERROR_ENDINGS, "__"))
    return len(called) > 3 and called != caller and not is_routine


def _decoration(marks: list[str]) -> str:
    shown = [f"@{each}" for each in dict.fromkeys(marks) if each not in _UNREMARKABLE_DECORATORS]
    return f" (marked {listing(shown, 2)})" if shown else ""


def _action(name: str, is_member: bool) -> str:
    """What a name such as `build_request` or `isEmpty` says that the function does."""
    if is_member and name in _SPECIAL_METHODS:
        return _SPECIAL_METHODS[name]
    verb, *rest = words(name) or ("",)
    if not rest or name.startswith("__"):
        return ""
    subject = " ".join(rest)
    if verb in _QUESTIONS:
        return f"answers “{verb} {subject}?”"
    if verb in ("to", "as"):
        return f"converts to {subject}"
    if verb == "on":
        return f"reacts to {subject}"
    if verb not in _VERBS or rest[0] in ("and", "or"):
        return ""
    article = "" if rest[0] in _NO_ARTICLE else "the "
    return f"{_third_person(verb)} {article}{subject}"


def _third_person(verb: str) -> str:
    if verb in _SPELLED_OUT:
        return _SPELLED_OUT[verb]
    if verb.endswith("y") and verb[-2] not in "aeou":
        return f"{verb[:-1]}ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x")) else "s")
