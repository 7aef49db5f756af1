"""Today's public surface holds all of each release's."""

from dataclasses import dataclass

import pytest

from released import surface
from released.sample_model import respond
from released.stored import read_json
from released.surface import breaks, describe, key_facts


@pytest.fixture
def promised(release):
    return read_json(release / "surface.json")


def test_python_names_parameters_and_fields(promised, tmp_path):
    assert breaks(promised["python"], surface.python_surface(tmp_path)) == []


def test_commands_and_flags(promised):
    assert breaks(promised["commands"], surface.command_surface()) == []


def test_json_keys(promised, store, wiki, model_server):
    model_server.respond = respond
    assert breaks(promised["json"], surface.json_surface(store, wiki)) == []


def test_dashboard_routes(promised, store):
    assert breaks(promised["routes"], surface.route_surface(store)) == []


def test_mcp_tools_and_their_arguments(promised, store):
    assert breaks(promised["tools"], surface.tool_surface(store)) == []


@pytest.mark.parametrize(
    ("today", "broken"),
    [
        (lambda a, b=2, c=3, *, d=4: None, []),
        (lambda a=1, b=2: None, []),
        (lambda a, b=2, *, c: None, ["f now requires c"]),
        (lambda a, b=3: None, ["f no longer defaults b to 2"]),
        (lambda a, *, b=2: None, ["f no longer takes b at 1"]),
        (lambda a, c=0, b=2: None, ["f no longer takes b at 1"]),
        (lambda a, /, b=2: None, ["f no longer takes a="]),
    ],
)
def test_the_check_tells_an_addition_from_a_break(today, broken):
    assert breaks(describe("f", lambda a, b=2: None), describe("f", today)) == broken


def test_the_check_finds_a_lost_name_field_or_key():
    @dataclass
    class Before:
        __module__ = "insight"
        size: int

        def grow(self): ...

    @dataclass
    class After:
        __module__ = "insight"

    found = breaks(describe("C", Before), describe("C", After))
    assert {"C no longer has size", "C.grow is gone"} <= set(found)
    before, after = ({"c": key_facts(each)} for each in ({"a": [{"b": 1}]}, {"a": [{"b": "1"}]}))
    assert breaks(before, after) == ["c no longer gives .a[].b as number"]
