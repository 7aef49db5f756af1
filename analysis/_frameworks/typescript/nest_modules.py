"""NestJS's modules and providers: which an application has, and what each token stands for."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.findings import Choice, Provision, Relation, key
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, Supplies
from ..._facts.builder import FactsBuilder
from ..._facts.expressions import Builtin
from ..._facts.model import IMPORTED
from ..._linker.ends import End
from .values import first_entry, listed, path

COMMON = "@nestjs/common*"

_MAX_IMPORTS = 5000
_MAX_NESTING = 8
_CONTAINERS = (
    *("INestApplication", "INestApplicationContext", "INestMicroservice", "ModuleRef"),
    *("NestExpressApplication", "NestFastifyApplication", "TestingModule"),
)
_STAND_INS = dict.fromkeys(_CONTAINERS, "_NestContainer") | dict.fromkeys(
    ("NestFactory", "Test"), "_NestFactory"
)
_PRELUDE = """
declare class _NestContainer {
  get<T>(token: new () => T, options?): T;
  resolve<T>(token: new () => T, context?, options?): Promise<T>;
  create<T>(token: new () => T): Promise<T>;
}
declare class _NestFactory {
  static create(module, ...options): Promise<_NestContainer>;
  static createApplicationContext(module, options?): Promise<_NestContainer>;
  static createTestingModule(metadata): { compile(): Promise<_NestContainer> };
}
"""


@dataclass
class Modules:
    """All that a root module brings into an application."""

    classes: list[Definition] = field(default_factory=list)
    controllers: dict[Definition, Definition | None] = field(default_factory=dict)
    """Each with the module that lists it."""
    providers: list[Value] = field(default_factory=list)
    paths: dict[Definition | None, str] = field(default_factory=dict)
    """What `RouterModule` puts before a module's routes."""
    settings: dict[str, Value] = field(default_factory=dict)
    """The records that `ConfigModule` loads, by their namespace, which may be empty."""


def modules_of(root: Value) -> Modules:
    found, waiting, seen = Modules(), [root], set[Definition]()
    for _ in range(_MAX_IMPORTS):
        if not waiting:
            break
        imported = waiting.pop()
        if (call := imported.call) and call.is_to("@nestjs/*", "*"):
            waiting += _read_builtin(call, found)
            continue
        # A dynamic module is a record that adds to its class's own metadata.
        classes = (imported["module"] or imported).definitions
        records = [(imported, next(iter(classes), None))] if imported.entries else []
        for cls in (each for each in classes if each not in seen):
            seen.add(cls)
            found.classes.append(cls)
            records += [(each[0], cls) for each in cls.annotated(COMMON, "Module")]
        for record, cls in records:
            waiting += listed(record["imports"])
            found.providers += record["providers"].items
            for each in listed(record["controllers"]):
                found.controllers |= dict.fromkeys(each.definitions, cls)
    return found


def _read_builtin(call: Call, found: Modules) -> list[Value]:
    """Note what one of the framework's own imports says, and give those that it stands for."""
    if call.name == "forwardRef":
        return [call[0].result]
    if call.name == "registerWhen":
        return [call[0]]
    if call.receiver.is_a("@nestjs/core.RouterModule"):
        found.paths |= _module_paths(call[0], "", 0)
    elif call.receiver.is_a("@nestjs/config.ConfigModule"):
        for each in call[0]["load"].items:
            named = each.call
            is_named = named and named.name == "registerAs"
            name, factory = (named[0].literal, named[1]) if named and is_named else ("", each)
            found.settings[name] = factory.result
    return []


def _module_paths(tree: Value, prefix: str, depth: int) -> Iterator[tuple[Definition, str]]:
    for each in tree.items if depth < _MAX_NESTING else ():
        full = joined(prefix, path(each["path"]))
        if module := (each["module"] or each).definition:
            yield module, full
        yield from _module_paths(each["children"], full, depth + 1)


def _token(value: Value) -> End | None:
    """The key of a class, a string or a symbol by which something is injected."""
    if cls := value.definition:
        return key("provider", f"{cls.end.path}:{cls.key}")
    name = value.literal or (value.identity if value.call else "")
    return key("provider", name) if name else None


def _module(annotation: Annotation) -> Findings:
    for each in annotation[0]["providers"].items:
        if (token := _token(each["provide"])) is None:
            continue
        given = first_entry(each, "useClass", "useExisting", "useFactory")
        for provider in given.definitions:
            yield Relation("depends_on", annotation.source, provider.end, annotation.at)
            # Modules that provide one class in different ways are chosen among at run time.
            wanted = each["provide"].definition
            choice = Choice.EVERY if wanted else Choice.ONE
            yield Provision(token, provider.end, annotation.at, choice)
            if wanted and provider.kind == "class" and wanted not in provider.lineage:
                yield Relation("implements", provider.end, wanted.end, annotation.at)


def _consumer(annotation: Annotation) -> Findings:
    """A class depends on whatever provides the tokens that it asks for."""
    if (cls := annotation.definition) is None:
        return
    constructor = cls.method("constructor")
    wanted = dict(constructor.parameters) if constructor else {}
    for each in (*cls.all_annotations, *(constructor.all_annotations if constructor else ())):
        if each.is_to(COMMON, "Inject") and each[0]:
            wanted[each.parameter or each.field] = each[0]
    for token in filter(None, map(_token, wanted.values())):
        yield Relation("depends_on", cls.end, token, annotation.at)


def _supply_look_ups(out: FactsBuilder, text: str, path: str) -> None:
    """Let `container.get(Service)` be a `Service`, for each kind of container that is imported."""
    for name, bindings in out.facts.scopes[0].names.items():
        if name in _STAND_INS and bindings[0].declaration == IMPORTED:
            bindings[0].value = out.either((bindings[0].value, out.add(Builtin(_STAND_INS[name]))))


FRAMEWORKS = (
    Framework(
        "NestJS providers",
        "injection",
        (
            OnAnnotation(COMMON, "Module", _module),
            OnAnnotation(COMMON, ("Injectable", "Controller"), _consumer),
            Supplies(("@nestjs/",), _supply_look_ups),
        ),
        prelude=_PRELUDE,
    ),
)
