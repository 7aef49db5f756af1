"""In the shapes that are hardest for the linker, work is linear and an update stays small."""

import cProfile
import random
import re

import msgspec
import pytest

from insight.analysis._languages.c_family.reachability import Reachability
from insight.analysis._linker.questions import FEW, PAGE
from support.building import build_repo, rebuild, saved_bytes
from support.linking import link, prepare
from support.repos import write
from support.shapes import SHAPES, lines, parts

# Enough parts that the linker uses its indexes, and that a list of them all has two pages.
SOME, MANY = FEW + 2, PAGE + 4


def work(root, files):
    """The functions that linking calls, and the bytes that it records."""
    inputs = prepare(root, files)
    with cProfile.Profile() as profile:
        chunks = link(root, inputs)
    calls = sum(each.callcount for each in profile.getstats())
    return calls, len(msgspec.msgpack.encode(chunks))


def ring(graph):
    """Each call from one `f<i>` to another, as a pair of numbers."""
    found = ([re.search(r"\bf(\d+)$", end) for end in edge] for edge in graph.edges("calls"))
    return {(int(source[1]), int(target[1])) for source, target in found if source and target}


@pytest.mark.parametrize("shape", SHAPES)
def test_twice_the_parts_are_twice_the_work(tmp_path, shape):
    work(tmp_path / "prelude", SHAPES[shape](2))
    small, large = (work(tmp_path / str(n), SHAPES[shape](n)) for n in (MANY, 2 * MANY))
    assert large[0] < 2.1 * small[0]
    assert large[1] < 2.15 * small[1]  # Names and numbers also get longer.


@pytest.mark.parametrize("shape", SHAPES)
def test_an_update_is_small_and_equals_a_rebuild(tmp_path, shape):
    files, whole = SHAPES[shape](SOME), {(i, (i + 1) % SOME) for i in range(SOME)}
    graph = build_repo(tmp_path / "a/project", files)
    assert ring(graph) == whole
    # The last part, since each caller of a name with many overloads reads the first few of them.
    (path,) = {node["filePath"] for node in graph.nodes.values() if node["name"] == "f9"}
    renamed = {path: re.sub(r"\bf9\b", "other", files[path])}
    write(graph.root, renamed)
    updated = rebuild(graph.root)
    assert ring(updated) == whole - {(8, 9), (9, 10)}
    assert updated.report.relinked <= 3
    fresh = build_repo(tmp_path / "b/project", files | renamed)
    assert saved_bytes(graph.root) == saved_bytes(fresh.root)


@pytest.mark.parametrize(
    ("shape", "path", "text"),
    [
        ("csharp_partial_class", "z/Later.cs", "namespace N;\npartial class P { void g() {} }\n"),
        ("ruby_reopened_class", "lib/z/later.rb", "class App\n def g\n end\nend\n"),
        ("swift_extensions", "Later.swift", "extension App { func g() {} }\n"),
    ],
)
def test_one_more_part_of_a_class_relinks_no_other(tmp_path, shape, path, text):
    root = build_repo(tmp_path / "project", SHAPES[shape](SOME)).root
    write(root, {path: text})
    assert rebuild(root).report.relinked == 1


def test_one_more_go_method_relinks_only_the_file_of_its_type(tmp_path):
    root = build_repo(tmp_path / "project", SHAPES["go_methods_in_many_files"](SOME)).root
    write(root, {"later.go": "package api\nfunc (c *Client) g() {}\ntype G interface{ g() }\n"})
    graph = rebuild(root)
    assert graph.report.relinked == 2
    assert graph.edges("implements") == {("client.go:Client", "later.go:G")}


def test_a_supertype_counts_whichever_part_of_many_names_it(tmp_path):
    files = parts(120, "P@.cs", "partial class P { void f@() { Inherited(); } }\n")
    files["Base.cs"] = "class Base { public void Inherited() {} }\n"
    root = build_repo(tmp_path / "project", files).root
    for bases, reached in [(": Base", {"Base.cs:Base.Inherited"}), ("", set())]:
        write(root, {"P99.cs": f"partial class P {bases} {{}}\n"})
        assert rebuild(root).targets("P5.cs:P.f5") == reached


@pytest.mark.parametrize("n", [3, SOME])
def test_wildcards_bring_in_only_their_own_packages_extensions(tmp_path, n):
    files = SHAPES["kotlin_wildcard_imports"](n)
    root = build_repo(tmp_path / "project", files).root
    for package, reached in [("elsewhere", set()), ("p2", {"More.kt:C1.h1"})]:
        write(root, {"More.kt": f"package {package}\nimport p1.C1\nfun C1.h1() {{}}\n"})
        write(root, {"p1/F.kt": "package p1\nclass C1\n"})
        assert {each for each in rebuild(root).targets("Main.kt:f1") if "h1" in each} == reached


def test_a_look_up_reads_on_past_the_first_page(tmp_path):
    """Every module has the name, but only the last has it as a function."""
    files = SHAPES["rust_globs"](MANY) | parts(MANY, "src/m@.rs", "pub mod wanted {}\n")
    files[f"src/m{MANY - 1}.rs"] = "pub fn wanted() {}\n"
    files["src/lib.rs"] += "fn user() { wanted(); }\n"
    graph = build_repo(tmp_path / "project", files)
    assert graph.targets("src/lib.rs:user") == {f"src/m{MANY - 1}.rs:wanted"}


def test_a_user_follows_a_scope_of_many_globs_when_its_file_is_rearranged(tmp_path):
    inner = "pub mod all {\n" + lines(MANY, "pub use crate::m@::*;") + "}\n"
    files = SHAPES["rust_globs"](MANY) | parts(MANY, "src/m@.rs", "pub fn f@() {}\n")
    files["src/lib.rs"] = lines(MANY, "pub mod m@;") + "mod user;\nfn first() {}\n" + inner
    files["src/user.rs"] = "fn user() { crate::all::late(); }\n"
    root = build_repo(tmp_path / "project", files).root
    write(root, {"src/lib.rs": files["src/lib.rs"].replace("first() {}", "first() { { let a; } }")})
    rebuild(root)
    write(root, {"src/m3.rs": "pub fn late() {}\n"})
    assert rebuild(root).targets("src/user.rs:user") == {"src/m3.rs:late"}


@pytest.mark.parametrize("seed", range(20))
def test_ranges_hold_exactly_the_files_that_includes_reach(seed):
    chance, files = random.Random(seed), [f"{n}.h" for n in range(25)]
    included = {path: chance.sample(files, chance.choice([0, 1, 1, 3])) for path in files}

    def reached(start):
        found = [start]
        for path in found:
            found += [each for each in included[path] if each not in found]
        return set(found)

    reachability = Reachability(included.__getitem__)
    for _ in range(25):
        starts = chance.sample(files, chance.randint(1, 3))
        common = reachability.common(starts)
        held = {path for path in files if reachability.holds(common, path)}
        assert held == set.intersection(*map(reached, starts))
