"""Uses of names: `references`, `definition`, and the other answers that follow them."""

import pytest

from insight import InsightError
from insight.knowledge.queries import Codebase, UnknownNodeError
from support.building import OUTPUT, build_repo, rebuild
from support.repos import write

MODELS = '''\
from dataclasses import dataclass

MAX_USERS = 10
CAPACITY = MAX_USERS * 2
UNUSED = 1


@dataclass
class User:
    """Someone with an account."""

    full_name: str
    age: int = 0

    @property
    def label(self):
        return self.full_name


class Store:
    def __init__(self):
        self.users = []

    def save(self): ...


class Disk(Store):
    def save(self): ...
'''
APP = """\
from models import CAPACITY, Disk, Store, User as Person


def rename(user: Person, other):
    user.full_name = "é" + other.full_name
    return Person(full_name="x", age=user.age), "ghp_0123456789abcdefghijABCDEFGHIJ012345"


def show(user: Person):
    return user.label


def room():
    return CAPACITY


def later(store: Store):
    return store.save


def now():
    Disk().save()
"""
FILES = {
    "models.py": MODELS,
    "app.py": APP,
    "outside.py": "class Odd(dict):\n    def __init__(self):\n        super().__init__()\n",
    "twice.py": (
        "import os\nif os.name:\n    def pick():\n        'First.'\n        return 1\n"
        "else:\n    def pick():\n        'Second.'\n        return 2\n"
    ),
    "aliases.py": "from typing import Callable\nHook = Callable[[], int]\n",
    "hooks.py": "from aliases import Hook\ndef call(hook: Hook): ...\n",
    "tests/test_app.py": (
        "from app import room, show\n"
        "def test_show():\n    show(None)\n"
        "def test_room():\n    room()\n"
    ),
    "web/types.ts": "export interface Shape { sides: number }\nexport type Shapes = Shape[];\n",
    "web/draw.ts": (
        'import type { Shapes } from "./types";\n'
        "export function draw(all: Shapes, x: any) { return x.full_name; }\n"
    ),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("uses"), FILES).root


@pytest.fixture
def code(root):
    with Codebase.open(root) as opened:
        yield opened


def places(found):
    return [f"{each.file_path}:{each.line}:{each.column}" for each in found]


def names(found):
    return [each.name for each in found]


def test_a_fields_uses_have_roles_and_unresolved_ones_are_apart(code):
    answer = code.references("User.full_name")
    assert [(e.file_path, e.line, e.column, e.role, e.name) for e in answer.results] == [
        ("app.py", 5, 10, "write", "rename"),
        ("app.py", 6, 19, "write", "rename"),
        ("models.py", 17, 21, "read", "User.label"),
    ]
    assert places(answer.possible) == ["app.py:5:34"]
    assert answer.results[2].text == "return self.full_name"
    assert "ghp_0123" not in answer.to_text()
    assert places(code.references("User.full_name", role="read").results) == ["models.py:17:21"]


@pytest.mark.parametrize(
    "node",
    [
        "full_name",
        "models.User.full_name",
        "models.py:full_name",
        "field:models.py:User.full_name",
        "models.py:12:5",
        "app.py:5:18",
    ],
)
def test_a_field_is_a_node(code, node):
    assert code.resolve(node).id == "field:models.py:User.full_name"


def test_overrides_and_constructors_are_indirect(code):
    answer = code.references("Disk.save")
    assert places(answer.results) == ["app.py:22:12"]
    assert [(each.line, each.through) for each in answer.indirect] == [(18, "Store.save")]
    assert names(answer.declarations) == ["Disk.save", "Store.save"]
    assert names(code.references("Store.__init__").indirect) == ["now"]
    assert names(code.callers("Disk.save").indirect) == ["later"]


def test_definition_follows_aliases_and_says_what_it_does_not_know(code):
    assert places(code.definition("app.py:4:18").results) == ["models.py:9:7"]
    assert places(code.definition("models.py:9:10").results) == ["models.py:9:7"]
    unresolved = code.definition("app.py:5:34")
    assert (unresolved.results, places(unresolved.possible)) == ([], ["models.py:12:5"])
    assert "could not be resolved" in unresolved.to_text()
    assert "Locals" in code.definition("app.py:5:5").to_text()
    with pytest.raises(UnknownNodeError, match="Locals"):
        code.references("app.py:5:5")
    with pytest.raises(UnknownNodeError, match="not a file"):
        code.definition("none.py:1:1")
    with pytest.raises(InsightError, match="path:line:column"):
        code.definition("app.py:5")
    with pytest.raises(InsightError, match="not a role"):
        code.references("User", role="eat")


def test_impact_and_tests_follow_fields_constants_and_types(code):
    assert names(code.impact("User.full_name").results) == [
        "rename",
        "User.label",
        "show",
        "test_show",
    ]
    assert names(code.impact("MAX_USERS").results) == ["CAPACITY", "room", "test_room"]
    assert names(code.tests("MAX_USERS").results) == ["test_room"]
    assert names(code.impact("Shape").results) == ["Shapes", "draw"]


def test_only_what_has_no_use_is_said_to_have_none(code):
    def reason(node):
        return "".join(e.reason for e in code.impact(node).trail_ends if e.name == node)

    assert [reason(each) for each in ("Shape", "User.label", "MAX_USERS")] == ["", "", ""]
    assert reason("User.full_name") == "1 unresolved use has its name"
    assert "nothing outside tests" in reason("UNUSED")


def test_the_other_questions_take_and_give_declarations(code):
    def groups(node):
        return {each.relation: names(each.results) for each in code.explain(node).groups}

    assert names(code.callers("User.label").results) == ["show"]
    assert groups("User.full_name") == {
        "in": ["User"],
        "read by": ["User.label"],
        "written by": ["rename"],
        "possible uses": ["rename"],
    }
    assert groups("hooks.py:call") == {"uses as types": ["Hook"]}
    assert [each.target for each in code.path("test_room", "CAPACITY").steps] == [
        "room",
        "CAPACITY",
    ]
    assert names(code.search("max users").results)[0] == "MAX_USERS"
    assert names(code.search("user").results)[0] == "User"
    assert "full_name" not in code.export("graphml").content
    assert "what holds it" in code.export(node="User.age").notices[0]


def test_every_definition_of_a_function_is_shown(code):
    text = code.explain("pick").to_text()
    assert text.index("return 1") < text.index("return 2")
    assert places(code.references("pick").declarations) == ["twice.py:3:9", "twice.py:7:9"]


def test_diff_knows_fields_constants_and_removed_classes(tmp_path):
    root = build_repo(tmp_path, FILES).root

    def after(text):
        rebuild(write(root, {"models.py": text}))
        with Codebase.open(root) as code:
            answer = code.diff()
        return {each.name: each.status for each in answer.changed}, names(answer.affected)

    assert after(MODELS.replace("= 10", "= 11")) == (
        {"MAX_USERS": "modified"},
        ["CAPACITY", "room"],
    )
    assert after(MODELS.replace("int = 0", "int = 1")) == ({"User.age": "modified"}, ["rename"])
    changed, affected = after(MODELS.replace("CAPACITY =", "ROOM ="))
    assert (changed["CAPACITY"], "room" in affected) == ("removed", True)
    changed, affected = after(MODELS.partition("class Store")[0])
    assert changed["Store.__init__"] == "removed"
    assert "later" in affected and "Odd.__init__" not in affected


def test_stale_files_and_a_bare_graph_are_named(tmp_path, run):
    root = write(build_repo(tmp_path, FILES).root, {"app.py": "# moved\n" * 30})
    answer = run(root, "references", "User.age", "--json")
    assert (answer["staleFiles"], answer["results"][0]["text"]) == (["app.py"], "")
    assert run(root, "definition", "app.py:4:18", "--json")["staleFiles"] == ["app.py"]
    write(root / OUTPUT, {"cache/store.sqlite": None})
    assert "does not hold uses" in run(root, "references", "User")
    assert "insight build" in run(root, "definition", "app.py:4:18")
    assert "insight build" in run(root, "export", "scip", status=1)


def fields_of(data):
    """Decode one level of a protobuf message."""
    found, stream = {}, iter(data)

    def number(byte):
        return byte if byte < 128 else byte - 128 + 128 * number(next(stream))

    for byte in stream:
        field, is_bytes = divmod(number(byte), 8)
        value = number(next(stream))
        value = bytes(next(stream) for _ in range(value)) if is_bytes else value
        found.setdefault(field, []).append(value)
    return found


def test_scip_joins_uses_to_their_declarations(root, run, tmp_path):
    run(root, "export", "scip", "--output", tmp_path / "index.scip")
    documents = map(fields_of, fields_of((tmp_path / "index.scip").read_bytes())[2])
    found = [
        (document[1][0], *each[1][0], each[3][0])
        for document in documents
        for each in map(fields_of, document[2])
        if each[2] == [b"insight . . . `models.py`/User#age."]
    ]
    assert found == [
        (b"app.py", 5, 33, 36, 4),
        (b"app.py", 5, 42, 45, 8),
        (b"models.py", 12, 4, 7, 1),
    ]


def test_a_function_that_is_wrapped_and_bound_has_a_node(code_of):
    code = code_of(
        {
            "a.ts": """
                class Job { stop() {} }
                function guarded<T>(run: T): T { return run }
                function job(run: (job: Job) => void): Job { return new Job() }
                export function log() {}
                export const audit = guarded(guarded(async () => log()));
                export const nightly = job((own) => own.stop());
                export const sizes = [1].map(() => log());
            """,
            "b.ts": """
                import { audit, nightly } from "./a";
                function main() { audit(); nightly.stop() }
            """,
        }
    )
    assert [code.resolve(each).type for each in ("audit", "sizes")] == ["function", "constant"]
    assert names(code.callers("log").results) == ["a.ts", "audit"]
    assert names(code.callers("audit").results) == ["main"]
    assert names(code.callers("Job.stop").results) == ["nightly", "main"]
    assert [each.role for each in code.references("audit").results] == ["import", "call"]
    assert 'a.ts:audit"><data key="relation">exports' in code.export("graphml").content


def test_a_field_that_implements_another_is_on_its_checklist(code_of):
    code = code_of(
        {
            "a.ts": """
                interface Named { name: string }
                class Cat implements Named { name = "" }
                class Dog implements Named { get name() { return "" } }
                class Town { name = "" }
                const Named = 1, alias = Named;
                function greet(one: Named, town: Town) { return one.name + town.name }
            """
        }
    )
    answer = code.references("Cat.name")
    assert names(answer.declarations) == ["Cat.name", "Named.name", "Dog.name"]
    assert [each.through for each in answer.indirect] == ["Named.name"]
    assert [each.role for each in code.references("class:a.ts:Named").indirect] == ["read"]
