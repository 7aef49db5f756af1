"""Kotlin. Each case names every target, so any extra edge fails it."""

import pytest

from insight.analysis._languages.kotlin import LANGUAGE
from support.building import build_repo
from support.typed_languages import build_cases, damaged

LIBRARY = {
    "lib/Shapes.kt": """package lib
import android.content.Context

open class Box<T>(val item: T, size: Int = 0) {
    val lid: Lid get() = Lid()
    val spare by lazy { Lid() }
    open fun open() = Lid()
    fun put(name: String, count: Int = 1) {}
    companion object {
        fun make(): Crate = Crate()
    }
}
class Crate : Box<Lid>(Lid()) {
    override fun open() = Lid()
    fun put(lid: Lid) {}
    fun seal() {}
    operator fun invoke() {}
    infix fun onto(other: Crate) = other
}
class Lid {
    fun lift() {}
}
object Store {
    fun take(): Crate = Crate()
}
data class Load(val lid: Lid, val crate: Crate)
enum class Size {
    S, L;
    fun cm() = 1
}
fun interface Packer {
    fun pack(lid: Lid)
}
typealias Lids = List<Lid>
fun each(limit: Int = 1, name: String = "", block: (Lid) -> Unit) {}
fun crate(block: Crate.() -> Unit) {}
fun Lid.polish(): Lid = this
fun <T> List<T>.second(): T = this[1]
fun <T : Box<*>> T.checked(): T = this
fun Context.toast() {}
val Lid.owner: Crate get() = Crate()
private fun hidden() {}
private fun Lid.scratch() {}
""",
    "far/Far.kt": "package far\nimport lib.Lid\nfun Lid.bend() {}\nfun Lid.paint() {}\n",
    "jv/Old.java": "package jv; public class Old { public static void run() {} }",
}
TEMPLATE = """package caseNUMBER
import lib.*
import far.paint as tint
import android.content.Context
import jv.Old
CODE
"""
CALLS = {
    "inferred result": ("fun f(c: Crate?) = c?.open()!!.lift()", "Crate.open Lid.lift"),
    "constructor property": ("fun f(c: Crate) = c.item.lift()", "Lid.lift"),
    "inferred argument": ("fun f(l: Lid) = Box(l).item.lift()", "Box Lid.lift"),
    "getter and lazy": ("fun f(c: Crate) { c.lid.lift()\n c.spare.polish() }", "Lid.lift Lid.polish"),
    "companion": ("fun f() = Box.make().seal()", "Box.Companion.make Crate.seal"),
    "object": ("fun f() = lib.Store.take().seal()", "Store.take Crate.seal"),
    "named and default": ('fun f(c: Crate) = c.put(name = "a")', "Box.put"),
    "overload": ("fun f(c: Crate, l: Lid) = c.put(l)", "Crate.put"),
    "trailing lambda": ('fun f() = each(name = "a") { it.lift() }', "each Lid.lift"),
    "lambda with receiver": ("fun f() = crate { seal() }", "crate Crate.seal"),
    "fun interface": ("val p = Packer { it.lift() }", "Packer Lid.lift"),
    "let": ("fun f(c: Crate?) = c?.let { it.open() }?.lift()", "Crate.open Lid.lift"),
    "apply and also": ("fun f(c: Crate) = c.apply { seal() }.also { it.open() }", "Crate.seal Crate.open"),
    "run and with": ("fun f(c: Crate) = with(c) { item }.run { lift() }", "Lid.lift"),
    "collections": ("fun f(x: List<Crate>) = x.map { it.open() }.first().lift()", "Crate.open Lid.lift"),
    "alias and loop": ("fun f(x: Lids) { for (l in x) l.lift() }", "Lid.lift"),
    "map": ("fun f(m: Map<Int, Lid>) = m.forEach { (_, l) -> l.lift() }", "Lid.lift"),
    "data class": ("fun f(x: Load) { val (_, c) = x.copy()\n c.seal() }", "Crate.seal"),
    "enum": ("fun f() = Size.S.cm()", "Size.cm"),
    "invoke and infix": ("fun f(c: Crate) { c()\n c onto c }", "Crate.invoke Crate.onto"),
    "extension": ("fun Lid.f() = polish().owner.seal()", "Lid.polish Crate.seal"),
    "generic extension": ("fun f(x: List<Lid>) = x.second().lift()", "List.second Lid.lift"),
    "extension of a variable": ("fun f(c: Crate) = c.checked().seal()", "T.checked Crate.seal"),
    "extension of an external type": ("fun f(c: Context) = c.toast()", "Context.toast"),
    "renamed extension": ("fun f(l: Lid) = l.tint()", "Lid.paint"),
    "smart cast": ("fun f(x: Any) { if (x is Lid) x.lift() else x.seal() }", "Lid.lift"),
    "early return": ("fun f(x: Any) {\n if (x !is Lid) return\n x.lift()\n}", "Lid.lift"),
    "when": ("fun f(x: Any) = when (x) {\n is Lid -> x.lift()\n else -> x.polish()\n}", "Lid.lift"),
    "super": ("class A : Box<Int>(1) {\n override fun open() = super.open()\n}", "Box Box.open"),
    "object literal": ("val o = object : Box<Int>(1) {\n fun f() = open()\n}", "Box Box.open"),
    "extension out of scope": ("fun f(l: Lid) = l.bend()", ""),
    "private elsewhere": ("fun f(l: Lid) { hidden()\n l.scratch() }", ""),
    "unknown receiver": ("fun f(x: Thing) { x.polish()\n x.toast()\n x.let { it.lift() } }", ""),
    "shadowed": ("fun f(crate: (Int) -> Unit) = crate(1)", ""),
    "reference": ("fun f(x: List<Lid>) = x.forEach(Lid::lift)", ""),
    "into Java": ("fun f() = Old.run()", "Old.run"),
}  # fmt: skip
CONTROLLER = """package web
import org.springframework.web.bind.annotation.*

/** Serves users. */
@RestController
@RequestMapping("/users")
class Users {
    @GetMapping("$ID/name")
    fun name() {}

    @RequestMapping(path = ["a"], method = [RequestMethod.POST])
    fun add() {}
}

@RequestMapping("/teams")
class Teams(val users: Users) {
    @GetMapping
    fun list() = users.name()
}

const val ID = "/{id}"
"""


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build_cases(tmp_path_factory.mktemp("kotlin"), LIBRARY, CALLS, TEMPLATE, ".kt")


@pytest.mark.parametrize("case", CALLS)
def test_calls(calls, case):
    assert calls[case] == set(CALLS[case][1].split())


def test_imports_lead_to_the_declaring_file_in_either_language(tmp_path):
    files = {
        "A.kt": "package a\nimport far.bend\nimport one.lid\nimport jv.Old\nimport far.Gone\n",
        "One.kt": "package one\nval lid = lib.Lid()\n",
    }
    graph = build_repo(tmp_path, LIBRARY | files)
    assert graph.targets("A.kt", "imports") == {"far/Far.kt", "One.kt", "jv/Old.java"}
    assert ["far.Gone" in str(each) for each in graph.report.unresolved_imports] == [True]
    assert graph.targets("lib/Shapes.kt:Crate", "inherits") == {"lib/Shapes.kt:Box"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_syntax_that_the_grammar_lacks_is_read(tmp_path, newline):
    source = """class Box<T>
    @JvmOverloads
    private constructor(val lid: Lid) {
      fun f(n: Int, x: () -> Any) {
        for (i in 0..<n) lid.lift()
        val other = x()
            as Lid
        other.polish()
        when (n) {
          0 -> "a"
          in 1..2 -> "b"
          !in 3..4 -> "c"
        }
        when {
          (n > 1) -> "a"
          (n % 2) == 1 -> "b"
          (n % 2) == 0 -> listOf(lid).forEach each@{ it.drop() }
        }
      }
    }
    class Lid {
      fun lift() {}
      fun polish() {}
      fun drop() {}
    }
    """
    graph = build_repo(tmp_path, {"A.kt": source.replace("\n", newline).encode()})
    assert graph.skipped == {}
    assert graph.targets("A.kt:Box.f") == {"A.kt:Lid.lift", "A.kt:Lid.polish", "A.kt:Lid.drop"}
    assert graph.nodes["A.kt:Box.f"]["lineRange"] == [4, 19]


def test_damaged_source_is_read_without_failing():
    assert LANGUAGE.extract(LANGUAGE.prelude, "").problems == []
    cases = [TEMPLATE.replace("CODE", code) for code, _ in CALLS.values()]
    for text in damaged([*cases, *[LIBRARY["lib/Shapes.kt"], CONTROLLER] * 5]):
        assert all(each.name for each in LANGUAGE.extract(text, "A.kt").definitions)
