"""Java. Each case names every target, so any extra edge fails it."""

import pytest

from insight.analysis._languages.java import LANGUAGE
from support.building import build_repo, rebuild
from support.typed_languages import build_cases, damaged

LIBRARY = {
    "lib/Box.java": """package lib;
        public class Box<T> {
            private Lid label;
            public T get() { return null; }
            public Lid open() { return null; }
            public void put(String s) {}
            public void put(int a, int b) {}
            public void put(long n) {}
            public static Crate make() { return null; }
            public class Slot { public void fill() {} }
            public static class Tag { public void tear() {} }
        }""",
    "lib/Crate.java": """package lib;
        public class Crate extends Box<Lid> {
            public Lid open() { return null; }
            public void put(Lid lid) {}
            public void put(double d) {}
            public void seal() {}
        }""",
    "lib/Lid.java": "package lib; public class Lid { public Box<Lid> lift() { return null; } }",
    "lib/Packer.java": "package lib; public interface Packer<T> { void pack(T t); }",
    "lib/Pair.java": "package lib; public record Pair(Lid lid, Crate crate) {}",
    "lib/Size.java": "package lib; public enum Size { S, L; public int cm() { return 0; } }",
    "lib/In.java": "package lib; public class In extends ext.Stream { void read(int n) {} }",
}
TEMPLATE = """package cases; import lib.*; import java.util.*; import java.util.stream.Collectors;
    import static lib.Box.make; import ext.Size;
    class CaseNUMBER { CODE }"""
CALLS = {
    "chain": ("void f(Crate c) { c.open().lift(); }", "Crate.open Lid.lift"),
    "generic base": ("void f(Crate c) { c.get().lift(); }", "Box.get Lid.lift"),
    "bound": ("<C extends Crate> void f(C c) { c.seal(); }", "Crate.seal"),
    "wildcard": ("void f(List<? extends Lid> x) { x.get(0).lift(); }", "Lid.lift"),
    "var": ("void f() { var c = new Crate(); c.seal(); }", "Crate Crate.seal"),
    "declared type wins": ("void f(Crate c) { Box b = c; b.open(); }", "Box.open"),
    "overload by count": ("void f(Crate c) { c.put(1, 2); }", "Box.put"),
    "overload by type": ('void f(Crate c) { c.put("a" + 1); }', "Box.put"),
    "overload in subclass": ("void f(Crate c, Lid l) { c.put(l); }", "Crate.put"),
    "least widening": ("void f(Crate c) { c.put(1); }", "Box.put"),
    "static import": ("void f() { make().seal(); }", "Box.make Crate.seal"),
    "qualified": ("void f() { lib.Box.make(); new lib.Box.Tag().tear(); }", "Box.make Box.Tag Box.Tag.tear"),
    "inner": ("void f(Crate c) { c.new Slot().fill(); }", "Box.Slot Box.Slot.fill"),
    "array and loop": ("void f(Lid[][] x) { for (var l : x[0]) l.lift(); }", "Lid.lift"),
    "map": ("void f(Map<String, Lid> m) { for (var e : m.entrySet()) e.getValue().lift(); }", "Lid.lift"),
    "stream": (
        "void f(List<Crate> x) { x.stream().map(c -> c.open()).forEach(l -> l.lift()); }",
        "Crate.open Lid.lift",
    ),
    "collected": (
        "void f(Set<Lid> x) { x.stream().collect(Collectors.toList()).get(0).lift(); }",
        "Lid.lift",
    ),
    "method reference": ("void f(Optional<Crate> c) { c.map(Crate::open).get().lift(); }", "Lid.lift"),
    "functional interface": ("Packer<Lid> p = l -> l.lift();", "Lid.lift"),
    "returned lambda": ("Packer<Lid> f() { return l -> l.lift(); }", "Lid.lift"),
    "instanceof": ("void f(Object o) { if (o instanceof Lid l) l.lift(); }", "Lid.lift"),
    "switch pattern": (
        "void f(Object o) { switch (o) { case Lid x -> x.lift(); case Crate x -> x.seal(); } }",
        "Lid.lift Crate.seal",
    ),
    "record": ("void f(Pair p) { p.lid().lift(); }", "Lid.lift"),
    "record pattern": ("void f(Object o) { if (o instanceof Pair(var l, var c)) c.seal(); }", "Crate.seal"),
    "enum": ("void f() { for (var s : lib.Size.values()) s.cm(); }", "Size.cm"),
    "anonymous": ("void f() { new Crate() { void g() { seal(); } }; }", "Crate Crate.seal"),
    "super": ("class A extends Crate { A() { super(); } public Lid open() { return super.open(); } }", "Crate Crate.open"),
    "outer this": ("class A extends Crate { class B { void f() { A.this.seal(); } } }", "Crate.seal"),
    "own member in base": ("class A extends Box<A.B> { class B {} void f() { open(); } }", "Box.open"),
    "private is not inherited": ("Crate label; class A extends Box { void f() { label.seal(); } }", "Crate.seal"),
    "variable named as a class": ("void f(ext.Thing Box) { Box.make(); }", ""),
    "external namesake": ("void f(Size s) { s.cm(); }", ""),
    "unknown receiver": ("void f(ext.Thing t) { t.seal(); t.each(x -> x.lift()); }", ""),
    "external overload": ("void f(In in) { in.read(); }", ""),
    "block scope": ("ext.Thing l; void f() { { Lid l; } l.lift(); }", ""),
}  # fmt: skip
CONTROLLER = """package web;
    import org.springframework.web.bind.annotation.*;
    /** Serves users. */
    @RestController @RequestMapping(Users.BASE)
    public class Users {
        static final String ID = "/{id}";
        @GetMapping public void list() {}
        @GetMapping(ID + "/name") public void name() {}
        @RequestMapping(path = {"a", "b"}, method = RequestMethod.POST) void add() {}
        @DeleteMapping(Other.PATH) void remove() {}
        static final String BASE = "/users/";
    }
    @FeignClient("x") interface Remote { @GetMapping("/remote") void get(); }"""


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build_cases(tmp_path_factory.mktemp("java"), LIBRARY, CALLS, TEMPLATE, ".java")


@pytest.mark.parametrize("case", CALLS)
def test_calls(calls, case):
    assert calls[case] == set(CALLS[case][1].split())


def test_imports_and_supertypes(tmp_path):
    source = """package app;
        import lib.Box.Tag; import static lib.Size.*; import lib.Gone; import ext.Lid; import kt.K;
        class A extends lib.Crate implements lib.Packer<Tag> { Near near; Lid lid; }"""
    others = {"app/Near.java": "package app; class Near {}", "kt/K.kt": "package kt\nclass K\n"}
    graph = build_repo(tmp_path, LIBRARY | others | {"app/A.java": source})
    used = {f"lib/{name}.java" for name in ("Box", "Size", "Crate", "Packer")}
    assert graph.targets("app/A.java", "imports") == used | set(others)
    assert graph.targets("app/A.java:A", "inherits") == {"lib/Crate.java:Crate"}
    assert graph.targets("app/A.java:A", "implements") == {"lib/Packer.java:Packer"}
    assert ["lib.Gone" in str(each) for each in graph.report.unresolved_imports] == [True]


def _pom(name, dependency="junit"):
    return f"""\ufeff<?xml version="1.0" encoding="UTF-8"?>\r
        <project xmlns="http://maven.apache.org/POM/4.0.0"><artifactId>{name}</artifactId>\r
        <dependencies><dependency><artifactId> {dependency} </artifactId></dependency></dependencies>
        </project>"""


def _modules():
    util = "package p; public class Util { public static void run() {} }"
    return {
        "app/src/main/java/p/App.java": "package p; class App { void f() { Util.run(); } }",
        "app/src/test/java/p/Util.java": util,
        "old/src/main/java/p/Util.java": util,
        "my-lib/src/main/java/p/Util.java": util,
    }


def _modules_called(graph):
    return {each.split("/")[0] for each in graph.targets("app/src/main/java/p/App.java:App.f")}


def test_maven_dependencies_choose_among_namesakes_and_follow_edits(tmp_path):
    poms = {"old/pom.xml": _pom("v1"), "my-lib/pom.xml": _pom("v2"), "app/pom.xml": _pom("a", "v2")}
    graph = build_repo(tmp_path, _modules() | poms)
    assert _modules_called(graph) == {"my-lib"}
    (graph.root / "app/pom.xml").write_text(_pom("a", "v1"), "utf-8")
    assert _modules_called(rebuild(graph.root)) == {"old"}


@pytest.mark.parametrize("written", ["project(':my-lib')", "projects.myLib"])
def test_gradle_dependencies_choose_among_namesakes(tmp_path, written):
    build = f"dependencies {{\n// api project(':old')\napi({written})\n}}"
    builds = {"old/build.gradle": "\n", "my-lib/build.gradle": "\n", "app/build.gradle": build}
    assert _modules_called(build_repo(tmp_path, _modules() | builds)) == {"my-lib"}


def test_long_concatenations_are_read_whole():
    facts = LANGUAGE.extract(f"class A {{ String s = f(){' + 1' * 2000}; }}", "A.java")
    assert (facts.problems, facts.sites[0].name) == ([], "f")


def test_damaged_source_is_read_without_failing():
    assert LANGUAGE.extract(LANGUAGE.prelude, "").problems == []
    cases = [TEMPLATE.replace("CODE", code) for code, _ in CALLS.values()]
    for text in damaged([*LIBRARY.values(), *cases, *[CONTROLLER] * 5]):
        assert all(each.name for each in LANGUAGE.extract(text, "A.java").definitions)
