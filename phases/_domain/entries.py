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
_CRON_LINE = re.compile(r"""^[ \t-]*cron: *["']?([^"'#\n]+)""", re.MULTILINE)


@dataclass
class Entry:
    type: str
    point: str
    """What a user or a clock does to set it off."""
    handler: Symbol
    routes: list[Symbol] = field(default_factory=list)
    """The endpoints that lead to the handler."""


def find_entries(code: Code, read: Callable[[str], str | None], programs: list[str]) -> list[Entry]:
    """One for each handler. `programs` are the files that manifests name as entry points."""
    entries: dict[Symbol, Entry] = {}
    for found in (_routed(code), _scheduled(code), _marked(code), _programs(code, programs)):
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
        handlers = route.targets("routes")
        if handlers and not handlers[0].key:
            mounts[handlers[0].path].append(route)
        elif handlers or route.targets(CALLS):  # A handler with no name is part of its endpoint.
            by_handler[handlers[0] if handlers else route].append(route)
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
    if cls.path.endswith((".rb", ".php")) and any(n.endswith("Controller") for n in ancestry):
        actions = (each for each in cls.members if each.type == "function" and _is_action(each))
        yield from (Entry(HTTP, each.key, each) for each in actions)
    for type, bases, needed in _FRAMEWORK_CLASSES:
        # A base that the project defines is not the framework's, unless it is Rails's template.
        foreign = ancestry - (own - {"ApplicationJob"})
        if any(re.fullmatch(bases, name) for name in foreign) and (methods & needed or not needed):
            is_named_by_file = "/management/commands/" in f"/{cls.path}"
            point = f"manage.py {stem_of(cls.path)}" if is_named_by_file else cls.key
            yield Entry(type, point, cls)


def _is_action(method: Symbol) -> bool:
    return method.is_exported and not method.name.startswith("_")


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


def _timetabled(code: Code, read: Callable[[str], str | None]) -> Iterator[Entry]:
    """Kubernetes CronJobs, and the jobs of scheduled workflows that run a script."""
    for symbol in code:
        if symbol.type == "service" and symbol.name.startswith("CronJob/"):
            yield Entry(CRON, symbol.name, symbol)
        elif symbol.role == "CI job" and any(t.type == "file" for t in symbol.targets("triggers")):
            is_workflow = posixpath.dirname(symbol.path).endswith(".github/workflows")
            if is_workflow and (found := _CRON_LINE.search(read(symbol.path) or "")):
                yield Entry(CRON, " ".join(found[1].split()[:6]), symbol)
