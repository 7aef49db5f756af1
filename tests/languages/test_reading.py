"""Valid code that a grammar lacks loses nothing, and code that cannot be read loses little."""

import pytest

from support.building import build_repo

# Each declares `kept`, which calls `hit`.
VALID = {
    "annotated.kt": "/** Shows. */\n@OptIn(A::class)\n@Composable\nprivate fun kept() {\n  hit()\n}\n",
    "previews.kt": "@Preview\n@Composable\nprivate fun kept() {\n  hit()\n}\n\n"
    "@Preview\n@Composable\nprivate fun other() {\n}\n",
    "dollars.kt": 'fun kept() = $$"""{ "$id": ${ $${hit()} }"""\n',
    "companion.kt": "class A {\n  companion object { const val B = 1 }\n  fun kept() = hit()\n}\n",
    "delegate.kt": "class B(c: C) : C by c {\n  fun kept() = hit()\n}\n",
    "soft.kt": "fun kept() {\n  list {\n    entry(1)\n    inline = hit()\n  }\n}\n",
    "comma.kt": "fun kept(x: Int) = when (x) {\n  1,\n  2,\n  -> hit()\n  else -> Unit\n}\n",
    "guard.kt": "fun kept(x: Any) = when (x) {\n  is Int if hit() -> 1\n  else if x -> 2\n}\n",
    "context.kt": "context(log: Log)\nfun kept() = hit()\n",
    "cast.kt": "fun kept() {\n  val a = b\n  (a as C).d = hit()\n}\n",
    "macro.swift": "func kept(at: Place = #_sourceLocation) { hit() }\n",
    "wrapper.swift": "struct A {\n  @Option() var name: String\n  func kept() { hit() }\n}\n",
    "throws.swift": "func kept(f: sending @escaping () -> A) throws(E) { hit(returning: ()) }\n",
    "label.swift": "func kept() {\n  Button {\n  }\n  label: {\n    hit()\n  }\n}\n",
    "Pattern.java": "class P { record R(Q q) {} class Q { void hit() {} }\n"
    "void kept(Object o) { if (o instanceof P.R(var x)) x.hit(); } }\n",
    "Spread.java": "class S { void hit() {} void kept(String @Nullable ... a) { hit(); } }\n",
    "Early.java": "import module java.base;\n"
    "class E { int hit() {} void kept() { hit(); } E() { int a = 1; super(a); } }\n",
    "default.py": "def hit(): ...\nclass A[T = int, *U = *tuple[int, str]]:\n  def kept(s): hit()\n",
    "tag.ts": "function hit() {}\nfunction kept() { return sql<{ a: number }>`a ${hit()}` }\n",
    "defer.ts": "import defer * as a from 'a';\nfunction hit() {}\nfunction kept() { hit() }\n",
    "safe.rs": 'unsafe extern "C" { pub safe fn hit(); }\nfn kept() { hit() }\n',
}
TARGETS = {"hit.kt": "fun hit() = true\n", "hit.swift": "func hit(returning: Void = 0) {}\n"}
UNREADABLE = {
    "body.kt": "class U {\n  fun before() = hit()\n  fun odd() {\n    val = if ) class \\ when\n  }\n"
    "  fun after() = hit()\n}\n",
    "header.swift": "func before() { hit() }\nfunc odd(a: A = ## ?? <, b: ) {\n  hit()\n}\n"
    "func after() { hit() }\n",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    apart = {f"{path.replace('.', '_')}/{path}": code for path, code in VALID.items()}
    return build_repo(tmp_path_factory.mktemp("reading"), apart | TARGETS | UNREADABLE)


@pytest.mark.parametrize("path", VALID)
def test_valid_code_is_read(graph, path):
    calls = [(a, b) for a, b in graph.edges("calls") if f"/{path}:" in a and a.endswith("kept")]
    assert [target[-3:] for _, target in calls] == ["hit"]
    assert not [each for each in graph.skipped if each.endswith(path)]


def test_an_annotated_function_keeps_its_comment_and_its_lines(graph):
    node = graph.nodes["annotated_kt/annotated.kt:kept"]
    assert (node["summary"], node["lineRange"]) == ("Shows.", [2, 6])


def test_the_body_of_a_delegating_class_holds_members(graph):
    assert "delegate_kt/delegate.kt:B.kept" in graph.nodes


@pytest.mark.parametrize("prefix", ["body.kt:U.", "header.swift:"])
def test_declarations_outlive_a_part_that_cannot_be_read(graph, prefix):
    assert f"{prefix}odd" in graph.nodes
    assert graph.targets(f"{prefix}before") == graph.targets(f"{prefix}after") != set()
    assert graph.skipped[prefix.partition(":")[0]].startswith("Insight could not read a part")
