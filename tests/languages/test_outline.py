"""The outline tier. Each language's calls are listed in full, so any extra edge fails it."""

import json
from textwrap import dedent

import pytest

from insight.analysis._languages import OUTLINED, language_named
from support.building import build_repo, rebuild, run_cli
from support.typed_languages import damaged

FILES = {
    "scala/Shapes.scala": """
        package geo.shapes
        trait Shape { def describe(): String = "" }
        case class Box(side: Int) extends Shape { def show() = describe() }
        object Box {
          /** Gives the area. */
          def area(side: Int): Int = side * side
          def hidden() = 0
        }
    """,
    "scala/Main.scala": """
        package geo.app
        import geo.shapes.{Box => Crate}
        import geo.shapes.Box.{hidden => _, _}
        object Main {
          def run() = { Crate.area(1); new Crate(2) }
          def wild() = area(1)
          def unsure(area: Int => Int, box: Crate) = { area(1); box.show(); hidden() }
        }
    """,
    "elixir/shapes.ex": '''
        defmodule Geo.Shapes do
          @doc """
          Gives the area.
          """
          @spec area(side()) :: integer()
          def area(0), do: 0
          def area(side) when side > 0, do: side |> square
          defp square(x), do: x * x
          def side(), do: 1
          defmodule Inner do
            def deep, do: 1
          end
          def outer, do: Inner.deep()
        end
    ''',
    "elixir/main.ex": """
        defmodule Geo.Main do
          alias Geo.Shapes, as: S
          import Geo.Shapes, only: [side: 0]
          def run, do: S.area(side())
          def full, do: Geo.Shapes.Inner.deep()
          def unsure(mod), do: {mod.area(1), area(1), Other.area(1)}
        end
    """,
    "lua/geo/shapes.lua": """
        local M = {}
        local function square(x) return x * x end
        --- Gives the area.
        function M.area(side) return square(side) end
        M.name = function() end
        return M
    """,
    "lua/main.lua": """
        local shapes = require("geo.shapes")
        local name = require "geo.shapes".name
        local function early() late() end
        local function late() shapes.area(1) name() end
        local function unsure(shapes) shapes.area(1) square(1) end
        local function private() shapes.square(1) end
    """,
    "shell/lib/shapes.sh": "# Gives the area.\narea() { echo 1; }\n",
    "shell/other.sh": "unloaded() { :; }\n",
    "shell/main.sh": """
        . "$(dirname "$0")/lib/shapes.sh"
        run() { echo "$(area 1)"; }
        unsure() { unloaded; echo area; }
    """,
    "r/DESCRIPTION": "Package: geo\n",
    "r/R/shapes.R": "#' Gives the area.\narea <- function(side) side * side\ntwice <- function() 1\n",
    "r/R/main.R": """
        run <- function() area(1)
        unsure <- function(area, x) { area(1); x$run(); other::run() }
    """,
    "r/R/again.R": "twice <- function() 2\n",
    "r/tests/testthat/test-area.R": "check <- function() { area(1); twice() }\n",
    "r/script.R": 'source("helper.R")\nalone <- function() { help_me(); area(1) }\n',
    "r/helper.R": "help_me <- function() 1\n",
    "zig/shapes.zig": """
        pub const Box = struct {
            /// Gives the area.
            pub fn area(side: u8) u8 { return square(side); }
            fn square(x: u8) u8 { return x * x; }
        };
    """,
    "zig/main.zig": """
        const Box = @import("shapes.zig").Box;
        fn run() u8 { return Box.area(1); }
        fn unsure(box: anytype) void { box.area(); box.get().run(); }
        test "it runs" { _ = run(); }
    """,
    "powershell/Shapes.psm1": """
        function Get-Area {
            <#
            .SYNOPSIS
            Gives the area.
            #>
            1
        }
        class Box { [void] Open() { $this.Shut(); Shut } [void] Shut() { } }
    """,
    "powershell/main.ps1": r"""
        Import-Module "$PSScriptRoot\Shapes.psm1"
        function Start-Run { get-area -Side 1 }
        function Test-Unsure($box) { $box.Open() }
    """,
    "groovy/Shapes.groovy": """
        package geo.shapes
        class Shapes {
            /** Gives the area. */
            static int area(int side) throws IOException { [side].sum({ square(it) }) }
            static int square(int x) { x * x }
        }
    """,
    "groovy/Main.groovy": """
        package geo.app
        import geo.shapes.Shapes
        class Main {
            def "it runs"() { println("area(1)", Shapes.area(1)) }
            def unsure(box) { box.area(1); square(1); "x".unsure() }
        }
    """,
    "haskell/src/Geo/Shapes.hs": """
        module Geo.Shapes (area, side) where
        -- | Gives the area.
        area :: Int -> Int
        area x = square x
        square x = x * x
        side x = x
    """,
    "haskell/app/Main.hs": """
        module Main where
        import qualified Geo.Shapes as S
        import Geo.Shapes hiding (side)
        run x = S.side $ area x
        unsure area = area (square (side 1))
    """,
    "julia/Project.toml": 'name = "Geo"\n',
    "julia/src/Geo.jl": """
        module Geo
        include("shapes.jl")
        include("more.jl")
        run() = area(1)
        unsure(area) = area(1) + several(1) + show(1)
        end
    """,
    "julia/src/shapes.jl": """
        "Gives the area."
        function area(side::Int)
            side * side
        end
        several(x::Int) = 1
        Base.show(x::Int) = 1
    """,
    "julia/src/more.jl": "several(x::String) = 2\n",
    "solidity/Shapes.sol": """
        contract Shapes {
            /// @notice Gives the area.
            function area(uint side) internal virtual returns (uint) { return side; }
            modifier guarded() { _; }
        }
    """,
    "solidity/Main.sol": """
        import {Shapes as Base} from "./Shapes.sol";
        contract Main is Base {
            function run() public guarded { uint x = 1 + area(1); }
            function unsure(Base other) public { other.area(1); }
        }
    """,
}
FILES = {path: dedent(text) for path, text in FILES.items()}

CALLS = {
    "scala": "Box.show>Shape.describe Main.run>Box~2.area Main.run>Box Main.wild>Box~2.area",
    "elixir": "Geo.Shapes.area>Geo.Shapes.square Geo.Shapes.outer>Geo.Shapes.Inner.deep Geo.Main.run>Geo.Shapes.area Geo.Main.run>Geo.Shapes.side Geo.Main.full>Geo.Shapes.Inner.deep",
    "lua": "M.area>square late>M.area late>M.name",
    "shell": "run>area",
    "r": "run>area check>area alone>help_me",
    "zig": "Box.area>Box.square run>Box.area it_runs>run",
    "powershell": "Box.Open>Box.Shut Start-Run>Get-Area",
    "groovy": "Shapes.area>Shapes.square Main.it_runs>Shapes.area",
    "haskell": "area>square run>side run>area",
    "julia": "Geo.run>area",
    "solidity": "Main.run>Shapes.guarded Main.run>Shapes.area",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("outline"), FILES)


def calls_in(graph, language):
    edges = (edge for edge in graph.edges("calls") if edge[0].startswith(f"{language}/"))
    return {">".join(end.partition(":")[2] for end in edge).replace(" ", "_") for edge in edges}


@pytest.mark.parametrize("language", OUTLINED)
def test_a_call_is_an_edge_only_where_scope_or_an_import_settles_it(graph, language):
    assert calls_in(graph, language) == set(CALLS[language].split())


@pytest.mark.parametrize("language", OUTLINED)
def test_doc_comments_and_imports(graph, language):
    nodes = [node for name, node in graph.nodes.items() if name.startswith(f"{language}/")]
    documented = [
        n["name"].lower()
        for n in nodes
        if n["summary"] == "Gives the area." and n["type"] == "function"
    ]
    assert [name.removeprefix("get-") for name in documented] == ["area"]
    imported = {b.lower() for a, b in graph.edges("imports") if a.startswith(f"{language}/")}
    assert any("shapes." in each or "helper." in each for each in imported)


def test_every_file_is_read_and_supertypes_are_linked(graph):
    assert graph.skipped == {}
    assert graph.links("inherits") | graph.links("implements") == {
        ("Box", "Shape"),
        ("Main", "Shapes"),
    }


def test_an_unsettled_call_is_listed_as_possible(graph):
    answer = json.loads(
        run_cli("callers", "shell/other.sh:unloaded", "--json", cwd=graph.root).stdout
    )
    assert answer["results"] == []
    assert "shell/main.sh" in json.dumps(answer["possible"])


def test_saved_with_a_bom_and_crlf_and_then_updated(graph, tmp_path):
    saved = {
        p: t
        if "." not in p or p.endswith(".toml")
        else b"\xef\xbb\xbf" + t.replace("\n", "\r\n").encode()
        for p, t in FILES.items()
    }
    assert build_repo(tmp_path, saved).edges("calls") == graph.edges("calls")
    (tmp_path / "julia/src/more.jl").unlink()
    (tmp_path / "r/DESCRIPTION").unlink()
    updated = rebuild(tmp_path)
    assert calls_in(updated, "julia") == {"Geo.run>area", "Geo.unsure>several"}
    assert calls_in(updated, "r") == {"alone>help_me"}


@pytest.mark.parametrize("language", OUTLINED)
def test_damaged_source_is_read_without_failing(language):
    sources = [text for path, text in FILES.items() if path.startswith(f"{language}/")]
    extract = language_named(f"outline.{language}").extract
    for text in damaged(sources, 60):
        assert all(each.name for each in extract(text, "file").definitions)
