"""Where work enters an application: requests, commands, scheduled jobs and events."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._describe.wording import by_word, stem_of, word_set
from ...analysis._facts.expressions import Call
from ...analysis._facts.model import CALLS, MENTIONS
from .code import Code, Symbol

Read = Callable[[str], str | None]

HTTP, CLI, CRON, EVENT = "http", "cli", "cron", "event"
VERBS = word_set("get post put patch delete head options")

_MARKS = by_word({
    HTTP: "Get Post Put Patch Delete GET POST PUT PATCH DELETE HttpGet HttpPost HttpPut HttpPatch "
    "HttpDelete Route api_view",
    CLI: "command Command ShellMethod AsCommand",
    CRON: "Scheduled Schedule Cron Interval cron scheduled_job periodic_task db_periodic_task "
    "repeat_every AsCronTask",
    EVENT: "task shared_task db_task actor job receiver subscriber EventListener OnEvent Process "
    "TransactionalEventListener KafkaListener RabbitListener JmsListener SqsListener "
    "EventPattern MessagePattern AsMessageHandler AsEventListener",
})  # fmt: skip
# Classes that a framework runs, by a base's name, with the methods of which one must be there.
_FRAMEWORK_CLASSES = (
    (HTTP, r"MethodView|Resource|\w*APIView|RequestHandler|HTTPEndpoint", VERBS),
    (HTTP, r"\w*ViewSet", frozenset()),
    (HTTP, r"HttpServlet", word_set("doGet doPost doPut doDelete")),
    (CLI, r"BaseCommand|AppCommand|Command", word_set("handle handle_app_config execute")),
    (EVENT, r"ApplicationJob|ShouldQueue", word_set("perform handle")),
    (CRON, r"Job|IJob|QuartzJobBean", word_set("execute Execute executeInternal")),
)
_SCHEDULER = re.compile(r"schedul|cron|celery", re.IGNORECASE)
_SCHEDULING_CALLS = word_set("add_job add_periodic_task do Do schedule scheduleJob AddFunc CronJob")
# A line above a method that hides what follows, or a word in the last line, which is its own.
_HIDDEN = re.compile(r"^ *(?:private|protected) *$|\b(?:private|protected) .*\Z", re.MULTILINE)
_CRON_LINE = re.compile(r"""^[ \t-]*cron: *["']?([^"'#\n]+)""", re.MULTILINE)


@dataclass
class Entry:
    type: str
    point: str
    """What a user or a clock does to set it off."""
    handler: Symbol
    routes: list[Symbol] = field(default_factory=list)
    """The endpoints that lead to the handler."""


def find_entries(code: Code, read: Read, programs: list[str]) -> list[Entry]:
    """One for each handler. `programs` are the files that manifests name as entry points."""
    entries: dict[Symbol, Entry] = {}
    actions, mains = _controller_actions(code, read), _programs(code, programs)
    for found in (_routed(code), _scheduled(code), _marked(code), actions, mains):
        for entry in found:
            handler = entry.handler
            is_covered = handler.owner in entries or not entries.keys().isdisjoint(handler.members)
            if purpose_of(handler.path) is Purpose.SOURCE and not is_covered:
                entries.setdefault(handler, entry)
    return sorted(
        [*entries.values(), *_timetabled(code, read)],
        key=lambda each: (each.handler.path, each.handler.node.get("lineRange", [0]), each.point),
    )


def _routed(code: Code) -> Iterator[Entry]:
    routes = [each for each in code if each.type == "endpoint" and each.role == "route"]
    mounts: dict[str, list[Symbol]] = defaultdict(list)
    by_handler: dict[Symbol, list[Symbol]] = defaultdict(list)
    for route in routes:
        target = next(iter(route.targets("routes")), None)
        if target and target.key:
            by_handler[target].append(route)
        elif target and target.path != route.path and route.name.endswith("*"):
            mounts[target.path].append(route)
        elif target or route.targets(CALLS):  # A handler with no name is part of its endpoint.
            by_handler[route].append(route)
    for handler, own in by_handler.items():
        verbs: dict[str, list[str]] = defaultdict(list)
        for route in own:
            verb, _, path = route.name.partition(" ")
            verbs[_mounted(path, route.path, mounts)] += [] if verb == "ANY" else [verb]
        points = (f"{', '.join(each)} {path}".strip() for path, each in verbs.items())
        yield Entry(HTTP, "; ".join(points), handler, own)


def _mounted(path: str, file: str, mounts: dict[str, list[Symbol]]) -> str:
    """With the prefixes under which its file is included, as far as there is only one way."""
    seen = set()
    while len(mounts.get(file, ())) == 1 and file not in seen:
        seen.add(file)
        [mount] = mounts[file]
        path, file = mount.name.partition(" ")[2].removesuffix("*") + path[1:], mount.path
    return path


def _marked(code: Code) -> Iterator[Entry]:
    for symbol in code:
        name = symbol.key
        if type := next((_MARKS[mark] for mark in symbol.marks if mark in _MARKS), None):
            yield Entry(type, name, symbol)
        elif symbol.path.endswith(".rs") and not VERBS.isdisjoint(symbol.marks):
            yield Entry(HTTP, name, symbol)
        elif symbol.type == "class" and not symbol.heirs:
            yield from _framework_class(symbol)


def _framework_class(cls: Symbol) -> Iterator[Entry]:
    ancestry, own = cls.ancestry(), {each.name for each in cls.lineage()[1:]}
    methods = {member.name for each in cls.lineage() for member in each.members}
    for type, bases, needed in _FRAMEWORK_CLASSES:
        # A base that the project defines is not the framework's, unless it is Rails's template.
        foreign = ancestry - (own - {"ApplicationJob"})
        if any(re.fullmatch(bases, name) for name in foreign) and (methods & needed or not needed):
            is_named_by_file = "/management/commands/" in f"/{cls.path}"
            point = f"manage.py {stem_of(cls.path)}" if is_named_by_file else cls.key
            yield Entry(type, point, cls)


def _controller_actions(code: Code, read: Read) -> Iterator[Entry]:
    """The public methods of the controllers of Rails and Laravel."""
    for cls in code:
        is_controller = cls.type == "class" and cls.path.endswith((".rb", ".php")) and not cls.heirs
        if is_controller and any(name.endswith("Controller") for name in cls.ancestry()):
            text = (read(cls.path) or "").split("\n")
            opening = cls.node["lineRange"][0]
            for method in cls.members:
                first = method.node["lineRange"][0]
                is_hidden = _HIDDEN.search("\n".join(text[opening:first]))
                is_own = method.type == "function" and method.path == cls.path
                if is_own and not is_hidden and not method.name.startswith("_"):
                    yield Entry(HTTP, method.key, method)


def _scheduled(code: Code) -> Iterator[Entry]:
    """Functions that are handed to a scheduler."""
    for path, facts in code.facts.items():
        if not any(_SCHEDULER.search(each.source) for each in facts.imports):
            continue
        handed = {
            argument
            for site in facts.sites
            if site.kind == CALLS and site.name in _SCHEDULING_CALLS
            if isinstance(call := facts.expressions[site.expression], Call)
            for argument in call.arguments
        }
        places = {
            (site.line, getattr(facts.expressions[site.expression], "name", ""))
            for site in facts.sites
            if site.kind == MENTIONS and site.expression in handed
        }
        for holder in (code.files[path], *code.in_file[path]):
            for line, job in holder.links.get(MENTIONS, ()):
                if job.type == "function" and (line, job.name) in places:
                    yield Entry(CRON, job.key, job)


def _programs(code: Code, named: list[str]) -> Iterator[Entry]:
    for path, file in code.files.items():
        mains = [each for each in code.in_file[path] if each.name in ("main", "Main")]
        if code.facts[path].is_script and (mains or file.targets(CALLS)):
            called = file.targets(CALLS)
            yield Entry(CLI, path, mains[0] if mains else called[0] if len(called) == 1 else file)
        elif mains and path in named:
            yield Entry(CLI, path, mains[0])


def _timetabled(code: Code, read: Read) -> Iterator[Entry]:
    """Kubernetes CronJobs, and the jobs of scheduled workflows that run a script."""
    for symbol in code:
        if symbol.type == "service" and symbol.name.startswith("CronJob/"):
            yield Entry(CRON, symbol.name, symbol)
        elif symbol.role == "CI job" and any(t.type == "file" for t in symbol.targets("triggers")):
            is_workflow = posixpath.dirname(symbol.path).endswith(".github/workflows")
            if is_workflow and (found := _CRON_LINE.search(read(symbol.path) or "")):
                yield Entry(CRON, " ".join(found[1].split()[:6]), symbol)
