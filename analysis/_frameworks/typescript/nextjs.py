"""Next.js: the routes and pages of the app and pages routers, and the middleware before them."""

import re
from collections.abc import Iterator

from ..._application.code import File
from ..._application.findings import ANY_METHOD, Guard, Handler, Route
from ..._application.rules import Findings, Framework, OnFile
from ..http import VERBS
from .values import literals

_ROUTED = r"(?:^|/)(?:app/(?:.*/)?(?:route|page)|pages/.*)\.[jt]sx?$"
_UNSEEN = re.compile(r"\(.*\)|@.*")
"""A group or a slot, which is a folder and no part of the path."""
_NOT_SERVED = re.compile(r"_.*|\(\.+\).*")
"""A private folder, or one that intercepts another's route."""
_ALL_BUT = re.compile(r"/\(\(\?!(.*)\)\.\*\)")


def _routes(file: File) -> Findings:
    parts = file.path.rpartition(".")[0].split("/")
    starts = (n for n, each in enumerate(parts[:-1]) if each in ("app", "pages"))
    start = next((n for n in starts if _is_root(file, parts, n)), None)
    if start is None:
        return
    inner = parts[start + 1 :]
    if parts[start] == "pages":
        is_special = inner[0] in ("_app", "_document", "_error") or "." in inner[-1].strip("[.]")
        exports = {} if is_special else {"default": ANY_METHOD if inner[0] == "api" else "GET"}
        segments = inner[:-1] if inner[-1] == "index" else inner
    elif inner[-1] in ("route", "page") and not any(map(_NOT_SERVED.fullmatch, inner)):
        verbs = {each.upper(): each.upper() for each in VERBS}
        exports = verbs if inner[-1] == "route" else {"default": "GET"}
        segments = [each for each in inner[:-1] if not _UNSEEN.fullmatch(each)]
    else:
        return
    path = "/" + "/".join(segments)
    guards = tuple(_middleware(file, "../" * len(inner), path))
    for name in filter(file.facts.exports.__contains__, exports):
        value = file.variable(name)
        own = (each.at for each in value.definitions if each.end.path == file.path)
        handler = Handler(value.ends or (file.end,))
        yield Route("", exports[name], path, handler, next(own, file.at), guards)


def _is_root(file: File, parts: list[str], start: int) -> bool:
    """Whether a folder named `app` or `pages` is that of a Next.js project."""
    up = "../" * (len(parts) - 1 - start + (parts[start - 1 : start] == ["src"]))
    if file.module(f"{up}next.config"):
        return True
    looks_so = file.imports("next", "next/*") or parts[-1] == "route"
    return looks_so and bool(file.module(f"{up}package.json"))


def _middleware(file: File, up: str, path: str) -> Iterator[Guard]:
    for name in ("middleware", "proxy"):
        if (module := file.module(up + name).file) is None:
            continue
        function = module.variable(name) or module.variable("default")
        listed = module.variable("config")["matcher"].items
        matchers = [text for each in listed for text in literals(each["source"] or each)]
        if function and (not listed or any(_matches(each, path) for each in matchers)):
            yield Guard(name, next(iter(function.ends), module.end))


def _matches(matcher: str, path: str) -> bool:
    """Reads a matcher's usual forms. The project's own regular expressions are never run."""
    if all_but := _ALL_BUT.fullmatch(matcher):
        starts = (each.replace("\\", "") for each in all_but[1].split("|"))
        return not any(path[1:].startswith(s) or f"{path[1:]}$" == s for s in starts if s)
    start, *rest = re.split(r"/?[:(]", matcher, maxsplit=1)
    return path == start or (bool(rest) and path.startswith(f"{start}/"))


FRAMEWORKS = (Framework("Next.js", "routes, pages, middleware", (OnFile(_ROUTED, _routes),)),)
