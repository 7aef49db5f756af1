"""The .NET host: registered services, their look-ups, and the project's extensions of the host."""

from ..._application.code import Call, Definition, File
from ..._application.findings import Relation
from ..._application.rules import EVERY_NAME, Findings, Framework, OnCall, Supplies
from ..._facts.builder import FactsBuilder
from ..._facts.model import CALLS
from ..._lowering.namespaces import EXTERNAL
from .generics import generic_calls, supply_result
from .names import NOT_OURS, class_of, instances

_HOST_TYPES = (
    "WebApplication", "RouteGroupBuilder", "RouteHandlerBuilder", "IEndpointRouteBuilder",
    "IEndpointConventionBuilder", "IApplicationBuilder", "IHost", "WebApplicationBuilder",
    "HostApplicationBuilder", "IHostApplicationBuilder", "IHostBuilder", "IServiceCollection",
)  # fmt: skip
_HOST_MAKERS = ("WebApplication", "Host", "WebAssemblyHostBuilder")
HOSTS = (
    *(f"{each}*" for each in instances(*_HOST_TYPES)),
    *(f"{start}{each}.Create*" for each in _HOST_MAKERS for start in ("", "*.")),
)
_REGISTRATIONS = (
    *(
        f"{verb}{lifetime}"
        for verb in ("Add", "TryAdd", "AddKeyed", "TryAddKeyed")
        for lifetime in ("Scoped", "Singleton", "Transient")
    ),
    "AddHttpClient", "AddDbContext", "AddDbContextPool", "AddDbContextFactory", "MapGrpcService",
)  # fmt: skip
_RUN_BY_THE_HOST = {
    "AddHostedService": ("StartAsync", "ExecuteAsync", "StopAsync"),
    "UseMiddleware": ("Invoke", "InvokeAsync"),
    "UseStartup": ("ConfigureServices", "Configure"),
}
_LOOK_UPS = ("GetRequiredService", "GetService", "GetRequiredKeyedService", "GetKeyedService")


def sets_up_host(file: File) -> bool:
    return not file.words.isdisjoint((*_HOST_TYPES, *_HOST_MAKERS))


def host_extension(call: Call) -> Definition | None:
    """The project's extension method that is called on a part of the host.

    The linker finds one only where the receiver is declared with the very type that it extends.
    """
    if not (name := call.callee.written) or call.targets:
        return None
    receiver = call.receiver
    if not receiver.is_a(*HOSTS) and not (
        receiver and any(each.name == "UseEndpoints" for each in call.around[:1])
    ):
        return None
    found = (call.file.module(EXTERNAL + each).member(name).definition for each in _HOST_TYPES)
    return next(filter(None, found), None)


def _extension_call(call: Call) -> Findings:
    if extension := host_extension(call):
        yield Relation(CALLS, call.source, extension.end, call.at)


def _registered(call: Call) -> Definition | None:
    given = call.type_arguments or call.arguments
    return class_of(given[-1]) if given else None


def _registration(call: Call) -> Findings:
    if cls := _registered(call):
        yield Relation("depends_on", call.source, cls.end, call.at)
        for name in _RUN_BY_THE_HOST.get(call.name, ()):
            if method := cls.method(name):
                yield Relation(CALLS, call.source, method.end, call.at)


def _type_look_ups(out: FactsBuilder, text: str, path: str) -> None:
    """Let `GetRequiredService<T>()` give a `T`, where the project has no such method."""
    for call in generic_calls(out, *_LOOK_UPS):
        supply_result(out, call, call.type_arguments[0])


FRAMEWORKS = (
    Framework(
        ".NET host",
        "injection",
        (
            OnCall(NOT_OURS, EVERY_NAME, _extension_call, only_in=sets_up_host),
            OnCall(NOT_OURS, (*_REGISTRATIONS, *_RUN_BY_THE_HOST), _registration),
            Supplies(_LOOK_UPS, _type_look_ups),
        ),
    ),
)
