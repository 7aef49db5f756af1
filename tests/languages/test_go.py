"""Go's definitions and calls. Each case names every target, so any extra edge fails it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.go import LANGUAGE
from support.building import build_repo

SHAPES = """// Package shapes holds things.
package shapes

// Box holds a lid.
type Box struct{ Top *Lid; Spare []Lid }
type Lid struct{}
type (
    Crate struct{ *Box }
    Opener interface{ Open() *Lid }
    Closer interface{ Opener; Close() }
    Lids []*Lid
    Maker func() *Lid
    Copy Box
    Cover = Lid
    Stack[T any] struct{ items []T }
    Size int
)
const (
    Small Size = iota
    Large
)
var Default = New()

// New makes a box.
//go:noinline
func New() *Box { return nil }
func Pair() (*Box, *Lid, error) { return nil, nil, nil }
func First[T any](xs []T) T { return xs[0] }
func Zero[T any]() (zero T) { return }
func init() { New() }
func init() { Pair() }
"""
METHODS = """package shapes

func (b *Box) Open() *Lid { return b.Top }
func (Lid) Open() {}
func (l Lid) Lift() {}
func (c Crate) Seal() { c.Open() }
func (s *Stack[E]) Pop() E { return s.items[0] }
func (s Size) Name() string { return "" }
"""
HEADER = 'package use\nimport ("iter"; "slices"; "strings"; s "m/shapes")\n'

# The source of `f`, and what it calls in the package shapes.
CALLS = {
    "parameter": ("(b *s.Box) { b.Open().Lift() }", "Box.Open Lid.Lift"),
    "field": ("(b s.Box) { b.Spare[0].Open() }", "Lid.Open"),
    "embedding": ("(c s.Crate) { c.Open(); c.Top.Lift() }", "Box.Open Lid.Lift"),
    "embedded by name": ("(c s.Crate) { c.Box.Open() }", "Box.Open"),
    "interface": ("(c s.Closer) { c.Open().Lift() }", "Opener.Open Lid.Lift"),
    "several results": ("() { _, l, _ := s.Pair(); l.Open() }", "Pair Lid.Open"),
    "named result": ("() (l s.Lid) { l.Open(); return }", "Lid.Open"),
    "variadic": ("(ls ...s.Lid) { ls[0].Open() }", "Lid.Open"),
    "range": ("(ls s.Lids) { for _, l := range ls { l.Open() } }", "Lid.Open"),
    "map": (
        "(m map[*s.Box]s.Lid) { for k, v := range m { k.Open(); v.Lift() } }",
        "Box.Open Lid.Lift",
    ),
    "comma ok": ("(m map[int]s.Lid) { if l, ok := m[1]; ok { l.Open() } }", "Lid.Open"),
    "channel": ("(c chan s.Lid) { select { case l := <-c: l.Open() } }", "Lid.Open"),
    "iterator": ("(q iter.Seq[s.Lid]) { for l := range q { l.Open() } }", "Lid.Open"),
    "range over function": (
        "(q func(func(s.Lid) bool)) { for l := range q { l.Open() } }",
        "Lid.Open",
    ),
    "slices": ("(ls s.Lids) { for _, l := range slices.Backward(ls) { l.Open() } }", "Lid.Open"),
    "assertion": ("(x any) { l, _ := x.(*s.Lid); l.Open() }", "Lid.Open"),
    "type switch": (
        "(o s.Opener) { switch v := o.(type) { case *s.Crate: v.Seal();"
        " case *s.Box, nil: v.Open() } }",
        "Crate.Seal Opener.Open",
    ),
    "make and append": ("() { x := append(make([]s.Lid, 0)); x[1:][0].Open() }", "Lid.Open"),
    "new": ("() { new(s.Lid).Open() }", "Lid.Open"),
    "literal": ("() { l := &s.Lid{}; l.Open() }", "Lid Lid.Open"),
    "conversion": ("() { s.Size(1).Name() }", "Size Size.Name"),
    "constant": ("() { (1 + s.Large).Name() }", "Size.Name"),
    "package variable": ("() { s.Default.Open() }", "Box.Open"),
    "alias": ("(c s.Cover) { c.Lift() }", "Lid.Lift"),
    "defined type": ("(c s.Copy) { c.Top.Open() }", "Lid.Open"),
    "function type": ("(m s.Maker) { m().Open() }", "Lid.Open"),
    "table of functions": ("(m []s.Maker, i int) { m[i]().Open() }", "Lid.Open"),
    "generic type": ("(k s.Stack[s.Lid]) { k.Pop().Open() }", "Stack.Pop Lid.Open"),
    "inferred": ("(ls s.Lids) { s.First(ls).Open() }", "First Lid.Open"),
    "explicit": (
        "() { s.Zero[*s.Box]().Open(); s.First[s.Lid](nil).Lift() }",
        "Zero Box.Open First Lid.Lift",
    ),
    "constraint": ("[T s.Opener](x T) { x.Open() }", "Opener.Open"),
    "func literal": ("() { go func(l s.Lid) { l.Open() }(x) }", "Lid.Open"),
    "test table": ("() { for _, c := range []struct{ l s.Lid }{} { c.l.Open() } }", "Lid.Open"),
    "method expression": ("() { (*s.Box).Open(nil) }", "Box.Open"),
    "block": ("(x s.Box) { { x := x.Top; x.Lift() }; x.Open() }", "Lid.Lift Box.Open"),
    "redeclared": ("(o s.Opener) { o, l, _ := s.Pair(); o.Open() }", "Pair Opener.Open"),
    "parameter named as its package": ("(s s.Lid) { s.Open() }", "Lid.Open"),
    "shadowed package": ("(s unknown) { s.New() }", ""),
    "external": ("(b strings.Box) { b.Open(); strings.New() }", ""),
    "other package": ("() { New() }", ""),
    "function variable": ("() { g := s.New; g = other; g() }", ""),
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {
        f"use/c{n}.go": f"{HEADER}func f{n}{case[0]}\n" for n, case in enumerate(CALLS.values())
    }
    files |= {"go.mod": "module m\n", "shapes/types.go": SHAPES, "shapes/methods.go": METHODS}
    return build_repo(tmp_path_factory.mktemp("go"), files)


@pytest.mark.parametrize("case", CALLS)
def test_calls(graph, case):
    n = list(CALLS).index(case)
    found = {each.partition(":")[2] for each in graph.targets(f"use/c{n}.go:f{n}")}
    assert found == set(CALLS[case][1].split())


def test_methods_belong_to_their_type_in_another_file(graph):
    assert graph.targets("shapes/types.go:Box", "contains") == {"shapes/methods.go:Box.Open"}


def test_only_embedding_is_inheritance(graph):
    assert graph.edges("inherits") == {
        ("shapes/types.go:Crate", "shapes/types.go:Box"),
        ("shapes/types.go:Closer", "shapes/types.go:Opener"),
    }


def test_each_init_is_its_own_function(graph):
    assert graph.targets("shapes/types.go:init") == {"shapes/types.go:New"}
    assert graph.targets("shapes/types.go:init~2") == {"shapes/types.go:Pair"}


def test_docs_and_exports():
    facts = LANGUAGE.extract(SHAPES, "types.go")
    docs = {each.key: each.doc for each in facts.definitions if each.doc}
    assert docs == {"Box": "Box holds a lid.", "New": "New makes a box."}
    assert facts.doc == "Package shapes holds things."
    assert "Default" in facts.exports
    assert "init" not in facts.exports
    assert LANGUAGE.extract("package main\nfunc main() {}", "main.go").is_script


SAMPLES = [SHAPES, METHODS, *(f"{HEADER}func f{source}" for source, _ in CALLS.values())]


@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False))
def test_broken_source_never_raises(source, random):
    for _ in range(4):
        start = random.randrange(len(source) + 1)
        filler = random.choice(["", "(", "}", "[", "é", '"', ".", "func ", ":=", "/*c*/"])
        source = source[:start] + filler + source[start + random.choice([0, 1, 5, 2000]) :]
        facts = LANGUAGE.extract(source, "a.go")
        assert all(each.name and each.spans[0][0] <= each.spans[0][1] for each in facts.definitions)
