"""Calls between Kotlin and Java."""

import pytest

from support.building import build_repo

FROM_JAVA = {
    "new Printer().emit()": "Printer Printer.emit",
    "p.getTray().fill()": "Tray.fill",
    "Printer.Companion.make().emit()": "Printer.Companion.make Printer.emit",
    "Printer.make()": "Printer.Companion.make",
    "Shared.INSTANCE.reset()": "Shared.reset",
    "PrinterKt.spare().emit()": "spare Printer.emit",
    "Texts.pad()": "pad",
    "p.trays().get(0).fill()": "Printer.trays Tray.fill",
}
FROM_KOTLIN = {
    "Scale().grams()": "Scale Scale.grams",
    "Scale.zero().grams()": "Scale.zero Scale.grams",
    "s.printer.emit()": "Printer.emit",
    "s.all().first().grams()": "Scale.all Scale.grams",
    "s.watch { it.grams() }": "Scale.watch Scale.grams",
    "s.doubled()": "Scale.doubled",
    "Far().go()": "Far Far.go",
    "Near().go()": "",
    "Fine().tag(*arrayOf('a'))": "Fine Fine.tag",
}
FILES = {
    "java/shop/Scale.java": """package shop;
        public class Scale {
            public interface Watcher { void see(Scale s); }
            public static Scale zero() {}
            public int grams() {}
            public void tag(char... marks) {}
            public Printer getPrinter() {}
            public java.util.List<Scale> all() {}
            public void watch(Watcher w) {}
        }""",
    "java/far/Far.java": "package far; public class Far { public void go() {} }",
    "java/far/Near.java": "package far; public class Near { public void go() {} }",
    "kotlin/shop/Printer.kt": """package shop
        class Tray {
            fun fill() {}
        }
        class Printer(val tray: Tray = Tray()) {
            fun emit() {}
            fun trays(): MutableList<Tray> = TODO()
            companion object {
                @JvmStatic fun make() = Printer()
            }
        }
        object Shared {
            fun reset() {}
        }
        class Fine : Scale() {
            override fun grams() = 1
            override fun tag(vararg marks: Char) {}
        }
        fun spare(): Printer = TODO()
        fun Scale.doubled() = 2
        """,
    "kotlin/shop/text.kt": '@file:JvmName("Texts")\npackage shop\nfun pad() {}\n',
    "java/shop/Use.java": "package shop; class Use {\n"
    + "".join(f"void j{n}(Printer p) {{ {code}; }}\n" for n, code in enumerate(FROM_JAVA))
    + "}",
    "kotlin/shop/use.kt": "package shop\nimport far.Far\n"
    + "".join(f"fun k{n}(s: Scale) = {code}\n" for n, code in enumerate(FROM_KOTLIN)),
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("jvm"), FILES)


@pytest.mark.parametrize(("prefix", "cases"), [("Use.j", FROM_JAVA), ("k", FROM_KOTLIN)])
def test_calls_cross(graph, prefix, cases):
    calls = graph.links("calls")
    found = {code: {b for a, b in calls if a == f"{prefix}{n}"} for n, code in enumerate(cases)}
    assert found == {code: set(targets.split()) for code, targets in cases.items()}


def test_supertypes_and_imports_cross(graph):
    assert graph.links("inherits") == {("Fine", "Scale")}
    assert "java/far/Far.java" in graph.targets("kotlin/shop/use.kt", "imports")
    assert "kotlin/shop/Printer.kt" in graph.targets("java/shop/Use.java", "imports")
