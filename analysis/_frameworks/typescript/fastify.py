"""Fastify: routes, plugins with their prefixes, hooks, and the folders that autoload registers."""

import posixpath

from ..._application.code import Call, File, Value
from ..._application.findings import HOLE, Guarding, Mount, Prefix, Unread
from ..._application.rules import Findings, Framework, OnCall, OnFile
from ..._paths import join
from . import routers
from .routers import router_of, routes
from .values import SCRIPTS, UNTYPED, first_entry, literals, path, paths, rounds

_OWNERS = ("fastify*", UNTYPED)
_AUTOLOAD = ("@fastify/autoload*", "fastify-autoload*")


def _route(call: Call) -> Findings:
    if call[0] and (router := router_of(call.receiver)):
        for options, *_ in rounds(call):
            if options.entries:
                url = first_entry(options, "url", "path")
                methods = literals(options["method"])
                yield from routes(call, router, methods, url, [options])
                if not (methods or router.is_tentative):
                    yield Unread("a route's method is worked out at run time", call.at)


def _add_hook(call: Call) -> Findings:
    if call[0].literal in routers.HOOKS and (router := router_of(call.receiver)):
        yield Guarding(router.identity, routers.guards([call[1]]), call.at)


def _instance_in(plugin: Value) -> tuple[str, bool]:
    """The instance that a plugin is handed, and whether it takes a prefix."""
    plugin = plugin if plugin.is_function or not plugin.file else plugin.member("default")
    if (wrapper := plugin.call) and wrapper.callee.is_a("fastify-plugin*"):
        return wrapper[0].parameter(0).identity, wrapper[1]["encapsulate"].literal == "true"
    return plugin.parameter(0).identity, True


def _register(call: Call) -> Findings:
    if (parent := router_of(call.receiver)) is None:
        return
    if not parent.is_tentative:
        yield Prefix(parent.identity, "")
    if call[0].is_a(*_AUTOLOAD):
        yield from _autoload(call, parent.identity)
        return
    for plugin, prefix in _plugins(call):
        instance, takes_prefix = _instance_in(plugin)
        yield Mount(instance, parent.identity, prefix if takes_prefix else "", call.at)
        if prefix and not (instance or parent.is_tentative) and routers.is_unknown(plugin):
            yield Unread("a plugin that is chosen at run time", call.at)


def _plugins(call: Call) -> list[tuple[Value, str]]:
    """Each plugin that a call may register, with its prefix. In a loop they go in pairs."""
    plugins, prefixes = call[0].options, paths(call[1]["prefix"]) or [""]
    if len(plugins) != len(prefixes):
        prefixes = [prefixes[0] if 1 in (len(plugins), len(prefixes)) else HOLE] * len(plugins)
    return list(zip(plugins, prefixes, strict=True))


def _autoload(call: Call, parent: str) -> Findings:
    joining = call[1]["dir"].call
    parts = [each.text for each in joining.arguments[1:]] if joining else []
    if not parts or HOLE in "".join(parts):
        yield Unread("the folder that Fastify loads plugins from is not known", call.at)
        return
    folder = _folder_router(join(posixpath.dirname(call.at.path), *parts))
    yield Prefix(folder, "")
    yield Mount(folder, parent, path(call[1]["options"]["prefix"]), call.at)


def _folder_router(folder: str) -> str:
    return f"fastify:{folder}"


def _plugin_file(file: File) -> Findings:
    """Offers a file's plugin to each folder above it, in case that one is loaded."""
    if "default" not in file.facts.scopes[file.facts.namespaces[""]].names:
        return
    if not any(site.name in (*routers.METHODS, "route", "register") for site in file.facts.sites):
        return
    instance, takes_prefix = _instance_in(file.variable("default"))
    folders, own = file.path.split("/")[:-1], file.variable("autoPrefix").literal
    for depth in range(1, len(folders) + 1) if instance else ():
        below = "/".join(f":{f[1:]}" if f.startswith("_") else f for f in folders[depth:])
        parent, prefix = _folder_router("/".join(folders[:depth])), own or below
        yield Mount(instance, parent, prefix if takes_prefix else "", file.at, is_tentative=True)


FRAMEWORKS = (
    Framework(
        "Fastify",
        "routes, plugins, hooks",
        (
            OnCall(("", "fastify"), ("fastify", "Fastify"), routers.made),
            OnCall("fastify*", routers.METHODS, routers.verb, through_wrappers=True),
            OnCall(_OWNERS, "route", _route),
            OnCall(_OWNERS, "addHook", _add_hook),
            OnCall(_OWNERS, "register", _register),
            OnFile(SCRIPTS, _plugin_file),
        ),
        packages=("fastify",),
    ),
)
