"""`insight unused`. Whatever has `dead` in its name must be listed, and nothing else may be."""

import json

import pytest

from insight import InsightError
from insight.knowledge.queries import Codebase
from support.building import build_repo
from support.commands import command
from support.repos import write

FILES = {
    "insight.toml": '[unused]\nkeep = ["py/extras/**"]\n',
    "README.md": "Call `dead_documented`.\n",
    "py/main.py": """
        import json
        from html.parser import HTMLParser
        from flask import Flask, render_template
        from . import steps
        from .parts import Cart, Gift, drain

        app = Flask(__name__)
        LIMIT = 1
        DEAD_LIMIT = 2

        @app.get("/")
        def home(thing, kind):
            getattr(thing, "render_" + kind)()
            getattr(steps, kind)()
            drain(thing.by_duck())
            return render_template("home.html", cart=Cart().total(), gift=Gift(), n=LIMIT)

        class Links(HTMLParser):
            def handle_starttag(self, tag, attrs): ...

        def dead_start():
            dead_ping()

        def dead_ping():
            dead_ping()

        def dead_documented(): ...

        def tested(): ...

        class DeadBox:
            def inside(self): ...
    """,
    "py/parts.py": """
        from typing import Protocol

        class Cart:
            def total(self): ...
            def by_duck(self): ...
            def in_template(self): ...
            def render_row(self): ...
            def dead_method(self): ...
            def __len__(self): ...

        class Sink(Protocol):
            def pour(self): ...

        def drain(sink: Sink):
            sink.pour()

        class Gift(Cart):
            def pour(self): ...
            def total(self): ...
    """,
    "py/steps.py": "def looked_up(): ...\n",
    "py/dead_module.py": "def anything(): ...\n",
    "py/dead_script.py": "print(1)\n",
    "py/hooked.py": "def given_by_path(): ...\n",
    "py/setup.ini": "[plugins]\nload = py.hooked\n",
    "py/extras/spared.py": "def spared(): ...\n",
    "py/templates/home.html": "{{ cart.in_template() }}\n",
    "py/tests/test_main.py": "from py.main import tested\n\ndef test_it():\n    tested()\n",
    "web/package.json": '{"private": true}',
    "web/src/index.ts": """
        import { used } from "./tools"
        import * as icons from "./icons"
        used(Object.keys(icons))
        used(import.meta.glob("./widgets/*.ts"))
        declare module "router" {
          interface Merged {}
        }
    """,
    "web/src/tools.ts": """
        export function used(x) { return { onDone() {} } }
        export const deadArrow = () => 1
        export type DeadAlias = string
        function deadListed() {}
        export { deadListed }
    """,
    "web/src/icons.ts": "export function star() {}\n",
    "web/src/widgets/clock.ts": "export function tick() {}\n",
    "web/components/base/Chip.vue": "<template><p /></template>\n",
    "web/app.vue": "<template><base-chip /></template>\n",
    "web/src/DeadCard.tsx": "export default function Card() { return <p /> }\n",
    "web/app/about/page.tsx": "export function generateMetadata() {}\nfunction deadLocal() {}\n",
    "lib/package.json": '{"name": "lib", "exports": "./entry.js"}',
    "lib/more.js": "export function offered() {}\nfunction deadHidden() {}\n",
    "go/go.mod": "module example.com/m\n",
    "go/main.go": """
        package main

        type list []int

        func (l list) Len() int { return 0 }
        func (l list) deadSize() int { return 0 }
        func init() {}
        func main() { _ = list{} }
    """,
    "jvm/Orders.java": """
        @Service
        public class Orders {
            @Scheduled public void nightly() {}
            public int getCount() { return 0; }
            public void deadCancel() {}
        }
    """,
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("unused"), FILES).root


def test_it_lists_what_is_dead_and_spares_what_may_be_reached(root):
    answer = json.loads(command("unused", "--root", root, "--json"))
    assert {each["name"]: each["confidence"] for each in answer["results"]} == {
        **dict.fromkeys(("DEAD_LIMIT", "dead_start", "DeadBox", "Cart.dead_method"), "sure"),
        **dict.fromkeys(("deadArrow", "DeadAlias", "deadListed", "deadLocal"), "sure"),
        **dict.fromkeys(("deadHidden", "list.deadSize", "Orders.deadCancel"), "sure"),
        **dict.fromkeys(("py/dead_module.py", "web/src/DeadCard.tsx"), "sure"),
        **dict.fromkeys(("dead_ping", "dead_documented", "py/dead_script.py"), "likely"),
    }
    assert "public API" in answer["notices"][0]


def test_paths_a_librarys_api_and_sarif(root):
    with Codebase.open(root) as code:
        assert [each.name for each in code.unused("lib", public=True).results] == ["lib/more.js"]
        assert code.unused(limit=1).total == 16
        with pytest.raises(InsightError, match='no file with "nope"'):
            code.unused("nope")
    [log] = json.loads(command("unused", "go", "--root", root, "--sarif"))["runs"]
    assert [(each["ruleId"], each["level"]) for each in log["results"]] == [
        ("unused/function", "warning")
    ]


def test_a_use_that_the_graph_has_not_seen_is_warned_of(root):
    write(root, {"py/new.py": "from .main import dead_start\n"})
    try:
        assert "out of date, so this may be wrong. Changed: py/new.py" in command(
            "unused", "--root", root
        )
    finally:
        write(root, {"py/new.py": None})
