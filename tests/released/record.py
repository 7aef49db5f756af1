"""Record what the installed Insight stores and offers. docs/api.md says how to run it."""

import json
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import conftest  # noqa: F401  It keeps this process away from the real home folder and model.
from released import stored, surface
from released.sample_model import respond
from released.surface import use
from support.model_server import ModelServer
from support.prefect_server import Serve
from support.samples import STORE, TEA_WIKI

SOURCES = {
    "store": STORE
    | {
        "README.md": "# Store\n\nSells tea to anyone who asks.\n",
        "store/prices.py": "def parse(text):\n    return eval(text)\n",
        "tests/test_billing.py": "from store.billing import charge\n\n"
        "def test_charge():\n    charge(1)\n",
    },
    "wiki": {name: text for name, text in TEA_WIKI.items() if isinstance(text, str)},
}
SETTINGS = """\
model = "my-model"
base_url = "@MODEL_URL@"
requests_per_minute = 100000
tokens_per_minute = 1000000
timeout_seconds = 60
attempts = 2
retry_seconds = 0.01

[prices.my-model]
input = 3.0
output = 15.0
cache_read = 0.3
cache_write = 3.75
"""
# The commands that pay a model, as each project's owner would run them again.
PAID = [
    ("store", "build", "--llm", "--engine", "inline"),
    ("store", "domain", "--llm", "--engine", "inline"),
    ("store", "audit", "Where do we trust user input?", "--llm", "--engine", "inline"),
    ("wiki", "wiki", "--llm", "--engine", "inline"),
]
# Commands that only show what is stored.
READERS = [
    *(("chat", "show", name) for name in ("store", "Refunds", "Archive")),
    *(("chat", name) for name in ("list", "profile", "proposals")),
    ("kg", "query", "ops"),
    ("kg", "lookup", "ops", "billing"),
]


def use_everything(store, wiki):
    use(store, "build", "--llm", "--review", "--engine", "inline")
    use(wiki, "wiki", "--llm", "--language", "zh", "--engine", "inline")
    use(store, "snapshot", "bootstrap")
    for project, *words in PAID:
        use(store.with_name(project), *words)
    for words in (
        ("kg", "add-node", "ops", "billing", "service", "--props", '{"tier": 1, "名": ["茶"]}'),
        ("kg", "add-node", "ops", "payments", "team"),
        ("kg", "add-edge", "ops", "payments", "billing", "owns", "--props", '{"since": 2020}'),
        ("ask", "I am a reviewer. How does billing work?", "--llm"),
        ("ask", "谁调用了它？", "--llm"),
        ("ask", "Who saves an order?", "--llm"),
        ("ask", "By the way, is there tax?", "--llm"),
        ("chat", "branch", "Archive", "--scope", "old", "--llm"),
        ("chat", "branch", "Refunds", "--from", "store", "--inherit", "full", "--llm"),
        ("ask", "Who refunds?", "--llm"),
        ("chat", "link", "Archive"),
        ("chat", "archive", "Archive"),
    ):
        use(store, *words)
    use(store, "build", "--auto-update", "--engine", "inline")


def deployments(store, wiki, environment):
    """What `insight serve` registers and prints."""
    options = ("--port", 0, "--timezone", "UTC", "--llm", "--model", "my-model")
    with Serve(store, wiki, *options, "--max-tokens", 9000, environment=environment) as serve:
        found = [
            {
                "name": name,
                "entrypoint": each["entrypoint"],
                "parameters": each["parameters"],
                "form": each["parameter_openapi_schema"],
                "schedules": [
                    {key: schedule[key] for key in ("slug", "schedule", "parameters")}
                    for schedule in each["schedules"]
                ],
            }
            for name in serve.ready["deployments"]
            for each in [serve.deployment(name)]
        ]
        serve.signal(signal.SIGTERM)
        serve.wait()
    text = json.dumps(found).replace(str(store.parent), "@PROJECTS@")
    return json.loads(text), {"insight serve --json": surface.key_facts(serve.ready)}


def record(release, folder, model):
    environment = model.environment(folder / "home")
    os.environ.update(environment)
    store, wiki = (stored.make_project(folder / name, SOURCES[name]) for name in SOURCES)
    use_everything(store, wiki)
    for root in (store, wiki):
        stored.save(root, SOURCES[root.name], release / root.name)
    (release / "settings.toml").write_text(SETTINGS)
    stored.write_json(release / "paid.json", PAID)
    answers = [{"command": words, "answer": use(store, *words)} for words in READERS]
    stored.write_json(release / "answers.json", answers)
    registered, printed = deployments(store, wiki, environment)
    stored.write_json(release / "deployments.json", registered)

    def restored(purpose, name="store"):
        return stored.restore(release / name, folder / purpose / name)

    surfaces = {
        "python": surface.python_surface(folder),
        "commands": surface.command_surface(),
        "json": surface.json_surface(restored("json"), restored("json", "wiki")),
        "routes": surface.route_surface(restored("routes")),
        "tools": surface.tool_surface(restored("tools")),
        "serve": printed,
    }
    stored.write_json(release / "surface.json", surfaces)
    for path in filter(Path.is_file, release.rglob("*")):
        for local in (folder, sys.prefix):
            assert os.fsencode(local) not in path.read_bytes(), f"{path} names {local}"


if __name__ == "__main__":
    [name] = sys.argv[1:]
    shutil.rmtree(stored.HERE / name, ignore_errors=True)
    with tempfile.TemporaryDirectory() as temporary, ModelServer() as server:
        server.respond = respond
        record(stored.HERE / name, Path(temporary).resolve(), server)
