"""The members that Rails gives to classes, and the methods that its macros name by symbol.

A relation, such as `Story.where(…)` or `user.stories`, has the type of its model's class, since it
answers to the same finders, scopes and class methods.
"""

import re

from ..._application.rules import Framework, Supplies
from ..._describe.wording import word_set
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.model import IMPORTED, Parameter, Signature
from ..._facts.uses import Role
from ..._languages.ruby.calls import BLOCK
from ..inflection import singular
from .conventions import constant_for
from .statements import Statement, constant_name, macros, words_in
from .supplier import CLASS_METHOD, Supplier

ASSOCIATION, SCOPE = "association", "scope"
"""The roles of the definitions that are made here."""

RELATION_METHODS = word_set(
    "all and distinct eager_load excluding extending from group having in_order_of includes joins "
    "left_joins left_outer_joins limit load lock merge none not offset or order preload readonly "
    "references reorder reselect reverse_order rewhere select strict_loading unscope unscoped "
    "where with without"
)
FINDERS = word_set(
    "find find_by find_by! find_signed find_signed! find_sole_by first first! last last! second "
    "sole take take!"
)
FINDERS_OR_BUILDERS = word_set(
    "find_or_create_by find_or_create_by! find_or_initialize_by first_or_create first_or_create! "
    "first_or_initialize"
)
_BUILDERS = word_set("build create create! create_or_find_by create_or_find_by!")
_TO_ONE, _TO_MANY = ("belongs_to", "has_one"), ("has_many", "has_and_belongs_to_many")
_CALLBACK = re.compile(r"(?:(?:append|prepend|skip)_)?(?:after|around|before)_\w+|validate")
_HAS_CONDITIONS = re.compile(rf"{_CALLBACK.pattern}|validates\w*|rescue_from|with_options")
_MARKS = (
    "ActiveRecord::Base", "Mailer", "after_", "around_", "before_", "belongs_to", "has_",
    "helper_method", "layout", "rescue_from", "scope", "validate",
)  # fmt: skip


def exposed_key(name: str) -> str:
    """What a controller's `helper_method` is bound as."""
    return f"#helper:{name}"


def _supply(out: FactsBuilder, text: str, path: str) -> None:
    supplier, facts, lines = Supplier(out), out.facts, text.split("\n")
    for index, definition in enumerate(list(facts.definitions)):
        bases = [constant_name(facts, each.type) for each in definition.bases]
        if "ActiveRecord::Base" in bases:
            _finders(supplier, index)
        elif any(each.endswith(("Mailer", "ActionMailer::Base")) for each in bases):
            _mails(supplier, index)
    for macro in (each for body in macros(facts).values() for each in body):
        if macro.name in (*_TO_ONE, *_TO_MANY) and macro.words:
            _association(supplier, macro, macro.words[0])
        elif macro.name == "scope" and macro.words and macro.arguments[1:]:
            _scope(supplier, macro, macro.words[0], lines)
        else:
            _named_methods(supplier, macro)
    supplier.finish()


def _finders(supplier: Supplier, cls: int) -> None:
    out, definition, record = supplier.out, supplier.facts.definitions[cls], supplier.this(cls)
    block = Parameter(BLOCK, out.function([Parameter("", record)], ex.UNKNOWN), optional=True)
    relation = supplier.method(cls, "relation", "method", supplier.class_of(record), block)
    finder = supplier.method(cls, "record", "method", record, block)
    for name in sorted(RELATION_METHODS | {"find_each"}):
        supplier.bind(definition.statics, name, relation, CLASS_METHOD)
    for name in sorted(FINDERS | FINDERS_OR_BUILDERS | _BUILDERS):
        supplier.bind(definition.statics, name, finder, CLASS_METHOD)
    supplier.bind(definition.members, "reload", finder)
    out.open(definition.statics, out.builtin("Array", record))


def _mails(supplier: Supplier, cls: int) -> None:
    """A mailer's methods are called on its class."""
    definition = supplier.facts.definitions[cls]
    for name, bindings in supplier.facts.scopes[definition.members].names.items():
        if name.isidentifier() and bindings[-1].spaces == ex.METHOD:
            supplier.bind(definition.statics, name, bindings[-1].value, CLASS_METHOD)
    same = supplier.method(cls, "with", "method", supplier.class_of(supplier.this(cls)))
    supplier.bind(definition.statics, "with", same, CLASS_METHOD)


def _association(supplier: Supplier, macro: Statement, name: str) -> None:
    out, cls, is_one = supplier.out, macro.source, macro.name in _TO_ONE
    members, record = supplier.facts.definitions[cls].members, _associated(supplier, macro, name)
    reader = supplier.method(
        cls, name, ASSOCIATION, record if is_one else supplier.class_of(record)
    )
    if name in supplier.facts.scopes[members].names:
        return
    own = out.member(supplier.this(cls), name, ex.METHOD)
    at, lines = supplier.refer(macro, name, own, Role.WRITE), (macro.line, macro.line)
    field = out.declare(name, "field", parent=cls, at=at, lines=lines)
    supplier.bind(members, name, reader, declaration=field)
    supplier.bind(members, f"{name}=", ex.UNKNOWN, declaration=field)
    for builder in (f"build_{name}", f"create_{name}", f"create_{name}!") if is_one else ():
        supplier.bind(members, builder, reader)


def _associated(supplier: Supplier, macro: Statement, name: str) -> ex.Ref:
    """An instance of the class at an association's other end."""
    out, cls = supplier.out, macro.source
    if "polymorphic" in macro.keywords:
        return ex.UNKNOWN
    if "class_name" in macro.keywords or "source_type" in macro.keywords:
        named = macro.option("class_name") or macro.option("source_type")
        return out.instance(supplier.constant(named, cls)) if named else ex.UNKNOWN
    source = macro.option("source") or name
    if through := macro.option("through"):
        between = out.instance(out.result_of(supplier.this(cls), through))
        ends = (out.instance(out.result_of(between, each)) for each in (singular(source), source))
        return out.first_of(*ends)
    model = constant_for(source if macro.name in _TO_ONE else singular(source))
    return out.instance(supplier.constant(model, cls))


def _scope(supplier: Supplier, macro: Statement, name: str, lines: list[str]) -> None:
    """A scope is a class method, with a node of its own."""
    out, facts, cls = supplier.out, supplier.facts, macro.source
    statics = facts.definitions[cls].statics
    if name in facts.scopes[statics].names:
        return
    last = _last_line(lines, macro.line, [facts.sites[n].line for n in macro.inner_sites])
    if name in facts.scopes[facts.definitions[cls].members].names:
        _hidden_scope(supplier, cls, name)
        return
    index = out.define(
        name, "function", SCOPE, parent=cls, scope=statics, lines=(macro.line, last),
        header=f"scope :{name}",
    )  # fmt: skip
    definition, value = facts.definitions[index], out.add(ex.Defined(index))
    definition.signatures.append(
        out.signature(Signature([], supplier.class_of(supplier.this(cls))))
    )
    definition.names_at.append(supplier.refer(macro, name, value, Role.WRITE))
    definition.code_lines = last - macro.line + 1
    supplier.bind(statics, name, value, CLASS_METHOD)
    supplier.move_into(index, macro)


def _hidden_scope(supplier: Supplier, cls: int, name: str) -> None:
    """An instance method has the scope's name, and so its id."""
    method = supplier.method(cls, name, SCOPE, supplier.class_of(supplier.this(cls)))
    supplier.bind(supplier.facts.definitions[cls].statics, name, method, CLASS_METHOD)


def _last_line(lines: list[str], first: int, inner: list[int]) -> int:
    """Where a statement ends: after its last call, at the line that closes it."""
    last, indent = max([first, *inner]), _indent(lines[first - 1])
    while last < len(lines) and _indent(lines[last]) > indent and lines[last].strip():
        last += 1
    closes = last < len(lines) and lines[last][indent:].startswith(("}", "end", ")"))
    return last + closes


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _named_methods(supplier: Supplier, macro: Statement) -> None:
    facts, refs = supplier.facts, []
    if _CALLBACK.fullmatch(macro.name) or macro.name in ("helper_method", "layout"):
        refs += [each for each in macro.arguments if _is_symbols(supplier, each)]
    if _HAS_CONDITIONS.fullmatch(macro.name):
        names = ("if", "unless", "with") if macro.name == "rescue_from" else ("if", "unless")
        refs += [macro.keywords.get(each, ex.UNKNOWN) for each in names]
    for name in (word for ref in refs for word in words_in(facts, ref)):
        method = supplier.name_method(macro, name)
        if macro.name == "helper_method":
            members = facts.definitions[macro.source].members
            supplier.bind(members, exposed_key(name), method, declaration=IMPORTED)


def _is_symbols(supplier: Supplier, ref: ex.Ref) -> bool:
    written = supplier.facts.expressions[ref]
    return not (isinstance(written, ex.Text) and written.type)


FRAMEWORKS = (
    Framework(
        "Rails classes",
        "associations, scopes, finders, callbacks",
        (Supplies(_MARKS, _supply),),
    ),
)
