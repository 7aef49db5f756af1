"""The extractors of Axum and Actix: `State<T>`, `Data<T>` and their like, and a project's own."""

from ..._application.code import Value
from ..._application.findings import Guard
from ..._application.rules import Framework, Supplies
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder

_HOLDERS = frozenset({"State", "Extension", "Data", "ReqData", "Json", "Form", "Query", "Path"})
_CRATES = ("axum", "actix_web")
_PRELUDE = """
struct _Held<T>(T);
trait _Extractor<T>: _Held<T> + Deref<T> + Clone { fn into_inner() -> T; fn get_ref() -> T; }
"""


def extractor_guards(handler: Value) -> tuple[Guard, ...]:
    """The project's own extractors among a handler's parameters, which may refuse a request."""
    parameters = handler.definition.parameters.values() if handler.definition else ()
    return tuple(
        Guard(extractor.name, method.end)
        for each in parameters
        if (extractor := each.definition)
        and (method := extractor.method("from_request_parts") or extractor.method("from_request"))
    )


def _type_holders(out: FactsBuilder, text: str, path: str) -> None:
    """Let the linker see the `T` in a `State<T>`, so that a handler's calls are resolved."""
    expressions = out.facts.expressions
    imports = (each for each in out.facts.imports if each.source.startswith(_CRATES))
    imported = {*_CRATES, *(name for each in imports for name in each.names)}
    holders = [
        each
        for each in expressions
        if isinstance(each, ex.Instance)
        and each.arguments
        and getattr(expressions[each.type], "name", "") in _HOLDERS
        and _first_name(expressions, each.type) in imported
    ]
    for each in holders:
        each.type = out.add(ex.Builtin("_Extractor"))


def _first_name(expressions: list[ex.Expression], path: ex.Ref) -> str:
    while isinstance(step := expressions[path], ex.Member | ex.FirstOf):
        path = step.of if isinstance(step, ex.Member) else step.options[0]
    return getattr(step, "name", "")


FRAMEWORKS = (
    Framework(
        "Axum's and Actix's extractors",
        "the types of state and of payloads",
        (Supplies(_CRATES, _type_holders),),
        prelude=_PRELUDE,
    ),
)
