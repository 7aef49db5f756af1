"""C++'s classes, namespaces and calls. Each case names every target, so any extra edge fails it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.c_family import LANGUAGE
from support.building import build_repo

HEADER = """#pragma once
#include <memory>
namespace geo::shapes {
class Lid;
/// Holds things.
class API Box {
  Q_OBJECT
 public:
  Box();
  virtual ~Box();
  API virtual Lid* open(int force = 0) const LOCKS(mutex);
  virtual void pure() = 0;
  static Box make();
  void put(int n) {}
  void put(const Lid& lid);
  void operator()() {}
  struct Inner;
  Inner* inner GUARDED_BY(mutex);
 public slots:
  void never_defined();
};
class Lid { public: void open() {} void lift() {} };
struct Crate final : public Box { Crate() : Box() {} Lid* open(int) const override; void seal(); };
template <class T, typename std::enable_if<B<T>::value, int>::type = 0>
class Stack { public: T& top(); T* operator->() { return 0; } };
template <class U, int N> U& Stack<U, N>::top() { return item; }
template <class T> T same(T value) { return value; }
using Lids = std::vector<Lid*>;
typedef Lid Cover;
void pack(Box& box, int times = 1);
inline namespace v1 { inline void versioned() {} }
}
extern "C" int from_c(void);
void wrap(int a, int b = 0);
"""
SOURCE = """#include "shapes.h"
using namespace geo::shapes;
Box::Box() { put(1); }
Box::~Box() {}
Lid* Box::open(int force) const { this->pure(); return nullptr; }
Box Box::make() { return Box(); }
void Box::put(const Lid& lid) {}
struct Box::Inner { void peek() { make(); } };
namespace geo { namespace shapes {
namespace { void secret() {} }
Lid* Crate::open(int n) const { return Box::open(n); }
void Crate::seal() { open(1)->lift(); secret(); }
}}
void geo::shapes::pack(Box& box, int times) {}
void wrap(int a, int b) {}
"""
USING = '#include "shapes.h"\nnamespace s = geo::shapes;\nusing s::Box;\nusing s::Lid;\n'

# The rest of `void f`, and what it calls.
CALLS = {
    "reference": ("(const Box& b) { b.open()->lift(); }", "Box.open Lid.lift"),
    "inherited": ("(s::Crate* c) { c->pure(); c->open(1); }", "Box.pure Crate.open"),
    "static": ("() { Box::make().open(); }", "Box.make Box.open"),
    "constructors": ("() { Box a; Lid b{}; new s::Crate(); }", "Box Lid Crate"),
    "array of pointers": ("(int n) { auto all = new Box*[n]; }", ""),
    "pointer makes nothing": ("() { Box* a; Lid b; }", ""),
    "like a prototype": ("() { Lid l(Box::make()); l.open(); }", "Lid Box.make Lid.open"),
    "auto": ("(Box b) { auto* l = b.open(); (*l).open(); }", "Box.open Lid.open"),
    "instance call": ("(Box b) { b(); }", "Box.operator()"),
    "nested class": ("(Box b) { b.inner->peek(); }", "Box.Inner.peek"),
    "unique_ptr": (
        "() { auto p = std::make_unique<Lid>(); p->open(); p.get()->lift(); }",
        "Lid Lid.open Lid.lift",
    ),
    "the pointer's own method": ("(std::shared_ptr<Lid> p) { p.open(); }", ""),
    "range": ("(s::Lids& ls) { for (auto l : ls) l->open(); }", "Lid.open"),
    "iterator": (
        "(s::Lids* ls) { (*ls->begin())->open(); (*ls)[0]->lift(); }",
        "Lid.open Lid.lift",
    ),
    "map": ("(std::map<int, Lid> m) { m.find(1)->second.open(); }", "Lid.open"),
    "binding": ("(std::map<int, Lid> m) { for (auto& [k, v] : m) v.open(); }", "Lid.open"),
    "optional": ("(std::optional<s::Cover> o) { o->open(); }", "Lid.open"),
    "class template": (
        "(s::Stack<Lid> k) { k.top().open(); k->lift(); }",
        "Stack.top Lid.open Lid.lift",
    ),
    "function template": ("(Lid l) { s::same(l).open(); }", "same Lid.open"),
    "lambda": (
        "() { auto g = [](Box& b) { return b.open(); }; g(x)->lift(); }",
        "Box.open Lid.lift",
    ),
    "std::function": ("(std::function<Lid*()> g) { g()->open(); }", "Lid.open"),
    "cast": ("(Box* b) { if (auto c = dynamic_cast<s::Crate*>(b)) c->seal(); }", "Crate.seal"),
    "catch": ("() try {} catch (Lid& e) { e.open(); }", "Lid.open"),
    "using namespace": ("() { using namespace geo; shapes::versioned(); }", "versioned"),
    "by argument": ("(Box b) { pack(b); }", "geo.shapes.pack"),
    "default argument": ("() { wrap(1); }", "wrap"),
    "into C": ("() { ::from_c(); }", "from_c"),
    "not in scope": ("() { pack(1); s::secret(); }", ""),
    "shadowed": ("(Other from_c) { from_c(); }", ""),
    "unknown receiver": ("(Other o) { o.open(); o->lift(); }", ""),
    "declared only": ("(Box b) { b.never_defined(); }", ""),
}
OVERLOADS = USING + "void number(Box b) { b.put(1); }\nvoid lid(Box b, Lid l) { b.put(l); }\n"
TESTS = (
    USING
    + 'struct Suite { Lid lid; };\nTEST_F(Suite, Opens) { lid.open(); }\nCASE("it packs") {}\n'
)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {f"c{n}.cpp": f"{USING}void f{case[0]}\n" for n, case in enumerate(CALLS.values())}
    files |= {
        "shapes.h": HEADER,
        "shapes.cc": SOURCE,
        "plain.c": "int from_c(void) { return 0; }\n",
    }
    return build_repo(tmp_path_factory.mktemp("cpp"), files | {"o.cc": OVERLOADS, "t.cc": TESTS})


@pytest.mark.parametrize("case", CALLS)
def test_calls(graph, case):
    found = graph.targets(f"c{list(CALLS).index(case)}.cpp:f")
    assert {each.partition(":")[2] for each in found} == set(CALLS[case][1].split())


def test_macros_do_not_count_as_syntax_errors(graph):
    assert graph.skipped == {}


def test_a_method_has_one_node_at_its_definition(graph):
    assert "shapes.h:Box.open" not in graph.nodes
    assert "shapes.cc:Box.open" in graph.targets("shapes.h:Box", "contains")


def test_bodies_outside_the_class_see_its_members(graph):
    assert graph.targets("shapes.cc:Box.open") == {"shapes.h:Box.pure"}
    assert graph.targets("shapes.cc:Box.Inner.peek") == {"shapes.cc:Box.make"}
    assert graph.targets("shapes.cc:Crate.open") == {"shapes.cc:Box.open"}
    assert graph.targets("shapes.cc:Crate.seal") == {
        "shapes.cc:Crate.open",
        "shapes.h:Lid.lift",
        "shapes.cc:secret",
    }


def test_inheritance(graph):
    assert graph.edges("inherits") == {("shapes.h:Crate", "shapes.h:Box")}
    assert graph.targets("shapes.h:Crate.Crate") == {"shapes.h:Box"}


def test_overloads_in_different_files(graph):
    assert graph.targets("o.cc:number") == {"shapes.h:Box.put"}
    assert graph.targets("o.cc:lid") == {"shapes.cc:Box.put"}


def test_macros_that_define_tests(graph):
    assert graph.targets("t.cc:Suite.Opens") == {"shapes.h:Lid.open"}
    assert "t.cc:it packs" in graph.nodes


def test_namesakes_in_other_namespaces_stay_apart(tmp_path):
    files = {
        "all.h": "namespace a { struct T { void m(); }; }\n"
        "namespace b { struct T { void m(); }; }\nusing namespace b;\n",
        "a.cc": '#include "all.h"\nnamespace a { void T::m() {} }\n',
        "b.cc": '#include "all.h"\nvoid b::T::m() {}\n',
        "use.cc": '#include "all.h"\nvoid f(a::T t) { t.m(); }\nvoid g(T t) { t.m(); }\n',
    }
    assert build_repo(tmp_path, files).edges("calls") == {
        ("use.cc:f", "a.cc:T.m"),
        ("use.cc:g", "b.cc:b.T.m"),
    }


SAMPLES = [HEADER, SOURCE, TESTS, *(f"{USING}void f{source}" for source, _ in CALLS.values())]


@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False))
def test_broken_source_never_raises(source, random):
    for _ in range(4):
        start = random.randrange(len(source) + 1)
        filler = random.choice(["", "(", "}", "é", "<", ">", "::", "~", " operator", " API "])
        source = source[:start] + filler + source[start + random.choice([0, 1, 5, 2000]) :]
        facts = LANGUAGE.extract(source, "a.cpp")
        assert all(each.name and each.spans[0][0] <= each.spans[0][1] for each in facts.definitions)


def test_initialising_a_reference_makes_no_object(tmp_path):
    files = {
        "a.h": "struct A { A(); };\nstruct B { B(); };\nclass C { C(A&, B&); const A& a; B b; };\n",
        "a.cc": '#include "a.h"\nC::C(A& x, B& y) : a(x), b(y) {}\n',
    }
    assert build_repo(tmp_path, files).targets("a.cc:C.C") == {"a.h:B"}


def test_a_header_that_nothing_includes_is_no_rival(tmp_path):
    files = {
        "port/example.h": "namespace port { struct Mutex { void lock(); }; }\n",
        "port/real.h": "namespace port { struct Mutex { void lock() {} }; }\n",
        "a.cc": '#include "port/real.h"\nvoid f(port::Mutex* m) { m->lock(); }\n',
    }
    assert build_repo(tmp_path, files).targets("a.cc:f") == {"port/real.h:Mutex.lock"}
