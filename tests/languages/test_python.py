"""Python's definitions and calls. Each case names every target, so any extra edge fails it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.python import LANGUAGE
from support.building import build_repo

SHAPES = """
    class Box:
        def open(self) -> "Lid": ...
        def __call__(self): ...
        def __enter__(self): return self
        @classmethod
        def make(cls): return cls()
        @property
        def lid(self) -> "Lid": ...
    class Crate(Box):
        def open(self): ...
        def seal(self): ...
    class Lid:
        def open(self): ...
        def lift(self): ...
    def pack(): ...
"""
HEADER = "import typing as t\nfrom collections.abc import Callable\nfrom shapes import *\n"

# The source of `f`, and what it calls in shapes.py.
CALLS = {
    "annotation": ("def f(b: Box): b.open()", "Box.open"),
    "optional and quoted": ("def f(b: t.Optional['Lid']): b.open()", "Lid.open"),
    "union": ("def f(b: Box | Lid | None): b.open()", "Box.open Lid.open"),
    "alias": ("Lids = list[Lid]\ndef f(x: Lids): x[0].lift()", "Lid.lift"),
    "type statement": ("type L[T] = list[T]\ndef f(x: L[Lid]): x[0].lift()", "Lid.lift"),
    "constructor": ("def f(): Box().open().lift()", "Box Box.open Lid.lift"),
    "class method": ("def f(): Crate.make().seal()", "Box.make Crate.seal"),
    "property": ("def f(b: Box): b.lid.lift()", "Lid.lift"),
    "instance call": ("def f(b: Crate): b()", "Box.__call__"),
    "with": ("def f(c: Crate):\n with c as d: d.seal()", "Crate.seal"),
    "loop": ("def f(d: dict[str, Lid]):\n for k, v in d.items(): v.lift()", "Lid.lift"),
    "enumerate": ("def f(x: t.List[Lid]):\n for i, v in enumerate(x): v.lift()", "Lid.lift"),
    "comprehension": ("def f(x: list[list[Lid]]): [v.lift() for y in x for v in y]", "Lid.lift"),
    "unpacking": ("def f(x: tuple[Box, Lid]):\n _, v = x\n v.open()", "Lid.open"),
    "sort key": ("def f(x: list[Lid]): sorted(x, key=lambda v: v.lift())", "Lid.lift"),
    "callable result": ("def f(g: Callable[[], Lid]): g().lift()", "Lid.lift"),
    "reassignment": ("def f(b: Box, c: Lid):\n b = c\n b.open()", "Lid.open"),
    "branches": ("def f(b: Box, c: Lid):\n if c: b = c\n b.open()", "Box.open Lid.open"),
    "isinstance": ("def f(b):\n if isinstance(b, Lid): b.lift()\n b.open()", "Lid.lift"),
    "ruled out": ("def f(b: Box | Lid):\n if isinstance(b, Box): return\n b.open()", "Lid.open"),
    "match": ("def f(b):\n match b:\n  case Lid(): b.lift()", "Lid.lift"),
    "except": ("def f():\n try: pass\n except Lid as e: e.lift()", "Lid.lift"),
    "cast": ("def f(b): t.cast(Lid, b).lift()", "Lid.lift"),
    "await": ("async def g() -> Lid: ...\nasync def f(): (await g()).lift()", "Lid.lift"),
    "generator": ("def g(x: Lid): yield x\ndef f():\n for v in g(): v.lift()", "Lid.lift"),
    "generic": (
        "T = t.TypeVar('T')\nclass G(t.Generic[T]):\n def __init__(s, v: T): s.v = v\n"
        "def f(x: Lid): G(x).v.lift()",
        "Lid.lift",
    ),
    "value alias": ("other = pack\ndef f(): other()", "pack"),
    "f-string": ("def f(): return f'{pack()}'", "pack"),
    "unknown receiver": ("def f(b): b.seal()", ""),
    "parameter shadows": ("def f(pack): pack()", ""),
    "later local shadows": ("def f():\n pack()\n pack = 1", ""),
    "loop variable shadows": ("def f(x): [pack() for pack in x]", ""),
    "outside namesake": ("from elsewhere import pack\ndef f(): pack()", ""),
    "passed, not called": ("def f(): print(pack)", ""),
    "dispatch table": ("T = {1: pack, 2: Box}\ndef f(k): T[k]()", ""),
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    files = {f"case{n}.py": HEADER + source for n, (source, _) in enumerate(CALLS.values())}
    return build_repo(tmp_path_factory.mktemp("calls"), files | {"shapes.py": SHAPES})


@pytest.mark.parametrize("name", CALLS)
def test_calls(cases, name):
    targets = cases.targets(f"case{list(CALLS).index(name)}.py:f")
    found = {each.removeprefix("shapes.py:") for each in targets if each.startswith("shapes.py")}
    assert found == set(CALLS[name][1].split())


def test_self_and_super_follow_the_inheritance_order(tmp_path):
    source = """
        class A:
            def go(self): ...
        class B(A): ...
        class C(A):
            def go(self): ...
        class D(B, C):
            def go(self): super().go()
            def run(self):
                self.go()
                go()
    """
    graph = build_repo(tmp_path, {"m.py": source})
    assert graph.targets("m.py:D.go") == {"m.py:C.go"}
    assert graph.targets("m.py:D.run") == {"m.py:D.go"}
    assert graph.targets("m.py:D", "inherits") == {"m.py:B", "m.py:C"}


def test_every_definition_has_a_stable_id_and_a_container(tmp_path):
    source = """
        from typing import Protocol, overload
        class Port(Protocol): ...
        class Dock(Port):
            @overload
            def moor(self, a: int): ...
            def moor(self, a):
                def knot(): ...
            # A trailing comment.
        class Dock: ...
        def _hidden(): ...
    """
    graph = build_repo(tmp_path, {"m.py": source})
    keys = {"Port", "Dock", "Dock.moor", "Dock.moor.knot", "Dock~2", "_hidden"}
    assert graph.targets("m.py", "contains") == {f"m.py:{key}" for key in keys}
    assert graph.targets("m.py", "exports") == {"m.py:Port", "m.py:Dock", "m.py:Dock~2"}
    assert graph.targets("m.py:Dock", "contains") == {"m.py:Dock.moor"}
    assert graph.edges("implements") == {("m.py:Dock", "m.py:Port")}
    assert graph.nodes["m.py:Dock.moor"]["lineRange"] == [4, 7]
    assert graph.nodes["m.py:Dock"]["lineRange"] == [3, 7]


def test_imports_follow_packages_and_re_exports(tmp_path):
    graph = build_repo(
        tmp_path,
        {
            "pyproject.toml": '[tool.setuptools.packages.find]\nwhere = ["code"]',
            "code/shop/__init__.py": "from .cart import *\nfrom . import tax",
            "code/shop/cart.py": "__all__ = ['total']\ndef total(): ...\ndef unlisted(): ...",
            "code/shop/tax.py": "import json\nfrom .gone import x\ndef rate(): json.loads('')",
            "code/shop/json.py": "def loads(text): ...",
            "libs/a/pyproject.toml": "",
            "libs/a/src/space/one.py": "def first(): ...",
            "tools/run.py": """
                import shop.tax as levy
                from shop import total as sum_up, unlisted
                from space import one
                def main(): sum_up(), unlisted(), levy.rate(), one.first()
            """,
        },
    )
    assert graph.targets("tools/run.py:main") == {
        "code/shop/cart.py:total",
        "code/shop/tax.py:rate",
        "libs/a/src/space/one.py:first",
    }
    assert graph.targets("tools/run.py", "imports") == {
        "code/shop/__init__.py",
        "code/shop/tax.py",
        "libs/a/src/space/one.py",
    }
    assert graph.targets("code/shop/tax.py:rate") == set()
    assert [note.reason for note in graph.report.unresolved_imports] == [
        "line 2: no file for .gone"
    ]


def test_cycles_end(tmp_path):
    files = {
        "a.py": "from b import *\nclass A(B): ...\nx = y\ndef f(): return g()\nf().m(), A().m(), x()",
        "b.py": "from a import *\nclass B(A): ...\ny = x\ndef g(): return f()",
    }
    assert build_repo(tmp_path, files).targets("a.py") == {"a.py:f", "a.py:A"}


SAMPLE = "\n".join([HEADER, *(source for source, _ in CALLS.values())])


@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12)), max_size=12))
def test_broken_source_never_raises(cuts):
    text = SAMPLE
    for start, length in cuts:
        text = text[:start] + text[start + length :]
    facts = LANGUAGE.extract(text, "m.py")
    assert all(1 <= first <= last for each in facts.definitions for first, last in each.spans)
