"""What a Rails view can name: the helpers, and what its controller exposes and assigns."""

import re

from ..._application.rules import Framework, Supplies
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.model import NONE
from ..._languages.ruby.imports import CONSTANTS
from .conventions import constant_for, view_name
from .members import exposed_key
from .supplier import Supplier

_HELPER = re.compile(r"(?:^|/)app/helpers/.*_helper\.rb$")


def _helper_key(name: str) -> str:
    """What a helper is bound as among the project's constants, where every view can find it."""
    return f"#view:{name}"


def _supply(out: FactsBuilder, text: str, path: str) -> None:
    if _HELPER.search(path):
        _open_view_context(Supplier(out), "")
        _share_helpers(Supplier(out))
    elif name := view_name(path):
        _open_view_context(Supplier(out), name.rpartition("/")[0])


def _share_helpers(supplier: Supplier) -> None:
    facts = supplier.facts
    for index, each in enumerate(facts.definitions):
        module = facts.definitions[each.parent] if each.parent != NONE else None
        if each.role == "method" and module and module.name.endswith("Helper"):
            value = supplier.out.add(ex.Defined(index))
            supplier.bind(facts.namespaces[CONSTANTS], _helper_key(each.name), value)


def _open_view_context(supplier: Supplier, folder: str) -> None:
    """Let each bare method name and instance variable fall back on what Rails gives a view."""
    out, expressions = supplier.out, supplier.facts.expressions
    written = list(enumerate(expressions))
    name = constant_for(folder)
    classes = [f"{name}Controller", *[name] * name.endswith("Mailer")] if folder else []
    owner = out.instance(out.first_of(*map(supplier.constant, classes)))
    controllers = (owner, out.instance(supplier.constant("ApplicationController")))
    for ref, each in written:
        if not isinstance(each, ex.Name) or each.name[:1].isupper():
            continue
        if each.space == ex.METHOD:
            options = [out.member(c, exposed_key(each.name), ex.METHOD) for c in controllers]
            options.append(out.member(out.module(CONSTANTS), _helper_key(each.name), ex.METHOD))
        else:
            options = [out.member(owner, each.name, ex.METHOD)] if each.name[:1] == "@" else []
        if options := [*filter(None, options)]:
            expressions[ref] = ex.FirstOf((out.add(each), *options))


FRAMEWORKS = (Framework("Rails helpers", "calls in views", (Supplies(("",), _supply),)),)
