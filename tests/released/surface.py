"""Describes the public surface of the installed Insight, and compares it with a release's.

A surface maps each subject, such as a function or a command, to a list of facts about it. A later
release may add subjects and facts, but may not lose one, or require more of an old subject.
"""

import inspect
import io
import json
import re
import typing
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from insight.interfaces.cli import main
from insight.interfaces.cli._app import make_app
from insight.knowledge.conversations import Conversations, FileStore
from support.building import OUTPUT
from support.dashboard import viewing
from support.mcp_client import agent_in
from support.repos import write

_REQUIRES = "requires "
_API_PAGE = Path(__file__).resolve().parents[2] / "docs/api.md"
# These objects have private classes. docs/conversations.md lists their public members.
_CONVERSATION_PARTS = {
    "tree": "create_root create_child get get_root list_all get_ancestors get_siblings archive "
    "add_ref update_meta",
    "memory": "read_memory write_memory read_scope write_scope read_index write_index "
    "append_record read_records",
    "profile": "init read_core write_core confirm_write",
    "bubbles": "offer flush dispose",
    "guard": "check_can_split record_split",
    "skills": "register match get_all",
}
_ROUTES = (
    "/knowledge-graph.json",
    "/domain-graph.json",
    "/diff-overlay.json",
    "/meta.json",
    "/config.json",
    "/file-content.json",
)
# The keys of these objects are data, such as the names of phases or of a user's properties.
_MAPPINGS = ("seconds", "nodeTypes", "edgeTypes", "props", "arguments", "metadata")


def use(root, *words):
    """Run a command on a project, and give what it prints with --json."""
    where = [root] if words[0] in ("build", "wiki", "validate") else ["--root", root]
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)) as out:
        assert main([*map(str, (*words, *where)), "--json"]) == 0, words
    return json.loads(out.buffer.getvalue())


def breaks(released, today):
    """List what a program written against `released` could no longer rely on."""
    found = []
    for subject, facts in released.items():
        if subject not in today:
            found.append(f"{subject} is gone")
            continue
        # A key that was null has no type, and may have any today.
        held = {*today[subject], *(fact.partition(" as ")[0] for fact in today[subject])}
        lost = [fact for fact in facts if fact not in held and not fact.startswith(_REQUIRES)]
        added = [fact for fact in today[subject] if fact not in facts]
        found += [f"{subject} no longer {fact}" for fact in lost]
        found += [f"{subject} now {fact}" for fact in added if fact.startswith(_REQUIRES)]
    return found


def python_surface(folder):
    surface = {}
    rows = re.findall(r"(?m)^\| `(insight[\w.]*)` \|", _API_PAGE.read_text("utf-8"))
    for module in map(import_module, rows):
        for name in module.__all__:
            surface |= describe(f"{module.__name__}.{name}", getattr(module, name))
    talk = Conversations(FileStore(folder))
    for part, names in _CONVERSATION_PARTS.items():
        for name in names.split():
            surface |= describe(f"Conversations.{part}.{name}", getattr(getattr(talk, part), name))
    return surface


def describe(name, value):
    """The surface of one function, flow, class or set of literals."""
    if typing.get_origin(value) is typing.Literal:
        return {name: [f"allows {each}" for each in typing.get_args(value)]}
    if not inspect.isclass(value):
        return {name: [*_parameter_facts(getattr(value, "fn", value))]}
    own = [each for each in value.__mro__ if each.__module__.startswith("insight")]
    facts = [f"is an {e.__name__}" for e in value.__mro__[1:] if e.__name__ == "InsightError"]
    if not issubclass(value, Exception) or any("__init__" in vars(each) for each in own):
        facts += _parameter_facts(value)
    surface = {name: facts}
    members = {key for each in own for key in (*vars(each), *inspect.get_annotations(each))}
    for member in sorted(members):
        if member in ("__enter__", "__exit__") or not member.startswith(("_", "model_config")):
            facts.append(f"has {member}")
            if inspect.isroutine(method := getattr(value, member, None)) and member[0] != "_":
                surface |= describe(f"{name}.{member}", method)
    facts += [f"{_REQUIRES}subclasses to define {each}" for each in _abstract(value)]
    return surface


def _abstract(cls):
    return sorted(getattr(cls, "__abstractmethods__", ()))


def _parameter_facts(function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, each in enumerate(parameters):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"takes {each.kind.description} arguments"
            continue
        if each.kind != each.KEYWORD_ONLY:
            yield f"takes {each.name} at {position}"
        if each.kind != each.POSITIONAL_ONLY:
            yield f"takes {each.name}="
        if each.default is each.empty:
            yield f"{_REQUIRES}{each.name}"
        elif isinstance(each.default, str | int | float | None):
            yield f"defaults {each.name} to {each.default or 'nothing'}"


def command_surface():
    root = make_app()

    def walk(app, name):
        facts = []
        if app.default_command:
            arguments = app.assemble_argument_collection(default_parameter=root.default_parameter)
            facts = [fact for each in arguments if not each.children for fact in _flag_facts(each)]
        yield name, facts
        for word in sorted(each for each in app if not each.startswith("-")):
            yield from walk(app[word], f"{name} {word}")

    return dict(walk(root, "insight"))


def _flag_facts(argument):
    names = [name for name in argument.names if name.startswith("-")]
    names += [] if argument.index is None else [f"argument {argument.index + 1}"]
    count, is_many = argument.token_count()
    for name in names:
        yield f"takes {name}" if count else f"takes {name} alone"
        if argument.hint == bool | None:  # Cyclopts counts a token for it, but needs none.
            yield f"takes {name} alone"
        if is_many:
            yield f"takes several of {name}"
        yield from (f"allows {name} {choice}" for choice in argument.get_choices() or ())
    if argument.required:
        yield f"{_REQUIRES}{names[-1]}"


def json_surface(store, wiki):
    """Run every command that prints JSON and ends, in the two sample projects.

    The environment must name a model that answers as `sample_model.respond` does.
    """
    surface = {}

    def run(name, *words, root=store):
        answer = use(root, *name.split(), *words)
        surface[f"insight {name} --json"] = key_facts(answer)
        return answer

    inline = ("--engine", "inline")
    run("build --dry-run --show-prompts --no-cache")
    run("build --llm --no-cache --review", *inline)
    run("domain", *inline)
    run("wiki", *inline, root=wiki)
    run("validate", root=store / OUTPUT / "knowledge-graph.json")
    run("audit", "Is anything evaluated?", "--llm", *inline)
    for name in ("callers", "callees", "explain", "impact", "tests", "search", "explore", "ask"):
        run(name, "charge")
    run("path", "place_order", "count_shelf")
    for name in ("overview", "onboard", "export"):
        run(name)

    run("kg add-node", "plans", "a", "idea")
    run("kg add-edge", "plans", "a", "a", "repeats")
    run("kg libs")
    for name, *words in (("schema",), ("query",), ("lookup", "billing"), ("walk", "payments")):
        run(f"kg {name}", "ops", *words)
    run("kg path", "ops", "payments", "billing")

    run("ask --llm", "I am a tester. What does charge do?")
    for name, *words in (
        *(("list",), ("show",), ("proposals",), ("profile",), ("confirm",)),
        *(("branch", "Stock"), ("rename", "Shelves"), ("switch", "Refunds")),
        *(("link", "Archive"), ("archive", "Shelves")),
    ):
        if name == "confirm":
            run("chat dismiss", run("chat proposals")["proposals"][0]["id"])
        if name == "branch":
            words += ["--from", store.name]
        run(f"chat {name}", *words)

    _renew_snapshot(store)
    billing = store / "store/billing.py"
    billing.write_text(billing.read_text().replace("return Invoice()", "return [Invoice()]"))
    run("status")
    run("build", *inline)
    run("diff")
    run("snapshot status")
    run("snapshot plan")
    batch = run("snapshot observe", "--batch", "batch-001")["data"]
    write(
        store.parent, {"batch.json": json.dumps(batch | {"validationResult": {"status": "pass"}})}
    )
    run("snapshot accept", "--input", store.parent / "batch.json")
    run("snapshot bootstrap")
    return surface


def key_facts(value):
    """Each key of a JSON value, with its path, and the type of its value unless that is null."""

    def walk(value, path):
        if isinstance(value, list):
            for each in value:
                yield from walk(each, f"{path}[]")
        elif isinstance(value, dict) and path.rpartition(".")[2] not in _MAPPINGS:
            for key, each in value.items():
                kind = "" if each is None else f" as {_JSON_TYPES[type(each)]}"
                yield f"gives {path}.{key}{kind}"
                yield from walk(each, f"{path}.{key}")

    return sorted(set(walk(value, "")))


_JSON_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
}


def route_surface(store):
    use(store, "diff")  # It writes the overlay.
    surface = {}
    with viewing(store) as dashboard:
        for route in _ROUTES:
            status, answer = dashboard.get(route, path="store/cli.py")
            surface[f"GET {route}"] = [f"answers {status}", *key_facts(answer)]
    return surface


def _renew_snapshot(store):
    """The first plan after an upgrade is full, and so lacks what a selective one lists."""
    use(store, "snapshot", "bootstrap")


def tool_surface(store):
    _renew_snapshot(store)
    with agent_in(store, "--tools", "code,kg,snapshot") as agent:
        surface = {
            name: [*_schema_facts(tool.input_schema)] for name, tool in agent.tools().items()
        }
        # The code tools answer in text, and the kg tools as `insight kg --json` does.
        asked = {"question": "Is it tested?", "only": ["tests"]}
        status, plan = agent.json("snapshot_status"), agent.json("snapshot_plan", **asked)
        batch = {"planId": plan["planId"], "batchId": plan["batch"]["batchId"], "claims": []}
        receipt = agent.json("snapshot_accept", **asked, **batch)
    for name, answer in (("status", status), ("plan", plan), ("accept", receipt)):
        surface[f"snapshot_{name}"] += key_facts(answer)
    return surface


def _schema_facts(schema, prefix=""):
    for name, shape in schema.get("properties", {}).items():
        yield f"takes {prefix}{name}"
        for option in shape.get("anyOf", [shape]):
            if "type" in option:
                yield f"takes {prefix}{name} as {option['type']}"
            yield from (f"allows {prefix}{name} {each}" for each in option.get("enum", ()))
    yield from (f"{_REQUIRES}{prefix}{name}" for name in schema.get("required", ()))
    for name, shape in schema.get("$defs", {}).items():
        yield from _schema_facts(shape, f"{name}.")
