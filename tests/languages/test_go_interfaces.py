"""Which Go types implement which interfaces. Each case names them all, so an extra edge fails."""

import pytest

from insight.knowledge.queries import Codebase
from support.building import build_repo

API = """package api
import ("io"; h "net/http"; "example.org/far")
type Key struct{}
type Keys = []Key
type Getter interface{ Get(k Key, more ...string) (*Key, error) }
type Lister interface{ List(a, b int) Keys }
type Both interface{ Getter; Lister }
type Visitor interface{ Visit(func(k *h.Request) any, []byte, chan<- struct{}) }
type Stream interface{ io.Closer; Flush() }
type Remote interface{ far.Conn; Flush() }
type Sealed interface{ seal() }
type Number interface{ ~int; Round() }
type Small interface{ Number }
type Repo[T any] interface{ Find() T }
type Anything interface{}
type Base struct{}
func (Base) seal() {}
"""
HEAD = 'import ("net/http"; "example.test/m/api"; "example.org/far"; "other.org/v2/http2")\n'
GET = "Get(api.Key, ...string) (k *api.Key, err error)"
LIST = "List(int, int) []api.Key"
LISTER = f"type L struct{{}}\nfunc (L) {LIST}\n"

CASES = {
    "one method": (f"type T int\nfunc (t *T) {GET}", "Getter"),
    "embedded interfaces": (f"type T func()\nfunc (T) {GET}\nfunc (T) {LIST}", "Getter Lister Both"),
    "not a pointer": ("type T int\nfunc (T) Get(api.Key, ...string) (api.Key, error)", ""),
    "not variadic": ("type T int\nfunc (T) Get(api.Key, []string) (*api.Key, error)", ""),
    "another built-in type": ("type T int\nfunc (T) List(int, int64) api.Keys", ""),
    "a namesake type": ("type T int\ntype Key struct{}\nfunc (T) List(int, int) []Key", ""),
    "an alias": ("type T int\ntype N = int\nfunc (T) List(N, (N)) api.Keys", "Lister"),
    "other spellings": (
        "type T int\nfunc (T) Visit(f func(*http.Request) interface{}, b []uint8,"
        " c chan<- struct{})",
        "Visitor",
    ),
    "another outside type": (
        "type T int\nfunc (T) Visit(func(*http2.Request) any, []byte, chan<- struct{})",
        "",
    ),
    "promoted": (f"{LISTER}type M struct{{ *L }}\ntype T struct{{ M }}", "Lister"),
    "promoted from an interface": (f"type T struct{{ api.Getter }}\nfunc (T) {LIST}", "Getter Lister Both"),
    "hidden by a field": (f"{LISTER}type T struct{{ L; List int }}", ""),
    "hidden by a method": (f"{LISTER}type T struct{{ L }}\nfunc (T) List()", ""),
    "ambiguous": (f"{LISTER}type K int\nfunc (K) {LIST}\ntype T struct{{ L; K }}", ""),
    "the shallower of two": (f"{LISTER}type M struct{{ L }}\ntype T struct{{ L; M; *T }}", "Lister"),
    "not those of the underlying type": (f"{LISTER}type T L", ""),
    "but those that it embeds": (f"{LISTER}type M struct{{ L }}\ntype T M", "Lister"),
    "a standard interface": ("type T int\nfunc (T) Flush()\nfunc (T) Close() error", "Stream"),
    "an unknown interface": ("type T struct{ far.Conn }\nfunc (T) Flush()", "Remote"),
    "half of each": ("type T int\nfunc (T) Flush()", ""),
    "an unexported method": ("type T int\nfunc (T) seal()", ""),
    "a promoted unexported method": ("type T struct{ api.Base }", "Sealed"),
    "constraints": ("type T string\nfunc (T) Round()", ""),
    "a type parameter": ("type T[int any] struct{}\nfunc (T[int]) List(int, int) api.Keys", ""),
    "another folder's tests": ("type T int\nfunc (T) Fake()", ""),
}  # fmt: skip


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {
        f"c{n}/t.go": f"package c\n{HEAD}{code}\n" for n, (code, _) in enumerate(CASES.values())
    }
    files |= {
        "go.mod": "module example.test/m\n",
        "api/api.go": API,
        "api/api_test.go": "package api\ntype Faker interface{ Fake() }\nfunc (Base) Fake() {}\n",
    }
    return build_repo(tmp_path_factory.mktemp("interfaces"), files)


@pytest.mark.parametrize("case", CASES)
def test_implements(graph, case):
    found = graph.targets(f"c{list(CASES).index(case)}/t.go:T", "implements")
    assert found == {f"api/api.go:{name}" for name in CASES[case][1].split()}


def test_a_type_implements_the_interfaces_of_its_own_tests(graph):
    found = graph.targets("api/api.go:Base", "implements")
    assert found == {"api/api.go:Sealed", "api/api_test.go:Faker"}


def test_callers_of_a_method_include_those_who_use_its_interface(tmp_path):
    code = """package p
        type Drawer interface{ Draw() }
        type Dot struct{}
        func (Dot) Draw() {}
        type Page struct{}
        func (Page) Draw(d Drawer) { d.Draw() }
        func later(d Drawer) func() { return d.Draw }
    """
    root = build_repo(tmp_path / "project", {"p.go": code}).root
    indirect = Codebase.open(root).callers("Dot.Draw").to_json()["indirect"]
    assert {each["id"] for each in indirect} == {"function:p.go:Page.Draw", "function:p.go:later"}
