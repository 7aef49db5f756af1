"""Rust's definitions and calls. Each case names every target, so any extra edge fails it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.rust import LANGUAGE
from support.building import build_repo

SHAPES = """
    use std::{fmt, ops::Deref};
    #[derive(Clone, Default)]
    pub struct Jar { pub lid: Lid, pub open: bool }
    pub struct Lid;
    pub struct Wrapped(pub Jar);
    pub struct Lids;
    pub struct Shelf<T> { pub item: T }
    pub enum Part { Whole(Jar), Top { lid: Lid }, Nothing }
    pub type Outcome<T> = Result<T, Jar>;
    impl Jar {
        pub fn new() -> Self { todo!() }
        pub fn open(&self) -> Outcome<Lid> { todo!() }
        pub fn seal(&self) {}
        pub async fn later(&self) -> Lid { Lid }
    }
    impl Lid { pub fn open(&self) {} pub fn lift(&self) {} }
    impl<U> Shelf<U> {
        pub fn new(item: U) -> Self { Self { item } }
        pub fn get(&self) -> &U { &self.item }
    }
    pub trait Seal { fn seal(&self); fn twice(&self) -> &Self { self } }
    pub trait Store: Seal { type Key: Seal; fn key(&self) -> Self::Key; }
    pub trait Label { fn label(&self) {} }
    impl<T: Seal> Label for T {}
    impl Seal for Lid { fn seal(&self) {} }
    impl Seal for Jar { fn seal(&self) {} }
    impl Seal for str { fn seal(&self) {} }
    impl Default for Lid { fn default() -> Self { Lid } }
    impl From<Jar> for Part { fn from(jar: Jar) -> Self { todo!() } }
    impl From<Lid> for Part { fn from(lid: Lid) -> Self { todo!() } }
    impl From<Lid> for String { fn from(lid: Lid) -> Self { todo!() } }
    impl fmt::Debug for Lid { fn fmt(&self, f: &mut fmt::Formatter) {} }
    impl fmt::Display for Lid { fn fmt(&self, f: &mut fmt::Formatter) {} }
    impl Deref for Wrapped { type Target = Jar; fn deref(&self) -> &Jar { &self.0 } }
    impl Iterator for Lids { type Item = Lid; fn next(&mut self) -> Option<Lid> { None } }
    pub fn pack() {}
    pub fn with<R, F>(run: F) -> R where F: FnOnce(&Jar) -> R { todo!() }
    fn private() {}
"""
HEADER = "use crate::shapes::*;\nuse std::{collections::HashMap, rc::Rc, sync::{Arc, Mutex}};\n"

# The source of `f`, and what it calls in shapes.rs.
CALLS = {
    "chain": ("fn f() { Jar::new().open()?.lift() }", "Jar.new Jar.open Lid.lift"),
    "error": ("fn f(j: &Jar) { j.open().map_err(|e| e.seal()); }", "Jar.open Jar.seal"),
    "field": ("fn f(j: &mut Jar) { j.lid.open() }", "Lid.open"),
    "literal": ("fn f(lid: Lid) { Jar { lid, open: true }.seal() }", "Jar Jar.seal"),
    "unit struct": ("fn f() { Lid.lift() }", "Lid.lift"),
    "derived": ("fn f() { Jar::default().clone().seal() }", "Jar.seal"),
    "default": ("fn f() { let x: Lid = Default::default(); }", "Lid.default"),
    "shadowing": ("fn f(x: Jar) { let x = x.lid; x.open() }", "Lid.open"),
    "block": ("fn f(x: Jar) { { let x = Lid; } x.open(); }", "Jar.open"),
    "late let": ("fn f() { let x; x = Lid; x.lift() }", "Lid.lift"),
    "pushed": ("fn f() { let mut v = vec![]; v.push(Lid); v[0].lift() }", "Lid.lift"),
    "generic": ("fn f() { Shelf::new(Lid).get().lift() }", "Shelf.new Shelf.get Lid.lift"),
    "default method": ("fn f(x: Lid) { x.twice().lift() }", "Seal.twice Lid.lift"),
    "bound": ("fn f<T: Clone + Store>(x: T) { x.seal() }", "Seal.seal"),
    "where": ("fn f<T>(x: &T) where T: Store { x.key().twice(); }", "Store.key Seal.twice"),
    "binding": ("fn f(x: impl Store<Key = Lid>) { x.key().lift() }", "Store.key Lid.lift"),
    "dyn": ("fn f(x: Box<dyn Seal + Send>) { x.seal() }", "Seal.seal"),
    "blanket": ("fn f(x: Lid) { x.label() }", "Label.label"),
    "on a built-in": ('fn f() { "a".seal() }', "str.seal"),
    "through the trait": ("fn f(x: Jar) { Seal::seal(&x) }", "Jar.seal~2"),
    "outside trait": ("fn f(x: Lid) { std::fmt::Display::fmt(&x, out) }", "Lid.fmt~2"),
    "by argument": ("fn f(x: Lid) { Part::from(x); }", "Part.from~2"),
    "deref": ("fn f(x: Rc<Wrapped>) { x.lid.lift(); x.0.seal() }", "Lid.lift Jar.seal"),
    "lock": ("fn f(x: &Arc<Mutex<Lid>>) { Arc::clone(x).lock().unwrap().lift() }", "Lid.lift"),
    "await": ("async fn f(j: Jar) { j.later().await.lift() }", "Jar.later Lid.lift"),
    "other result": ("fn f(x: anyhow::Result<Lid>) { x?.lift() }", "Lid.lift"),
    "map": ("fn f(m: HashMap<Jar, Lid>) { for (_, v) in &m { v.open() } }", "Lid.open"),
    "iterator": ("fn f(x: Lids) { x.enumerate().for_each(|(_, l)| l.lift()) }", "Lid.lift"),
    "collect": (
        "fn f(x: &[Jar]) { let v: Vec<_> = x.iter().map(|j| &j.lid).collect(); v[1..][0].open() }",
        "Lid.open",
    ),
    "closure": ("fn f() { with(|j| &j.lid).lift() }", "with Lid.lift"),
    "boxed closure": ("fn f(g: Box<dyn Fn() -> Lid>) { g().lift() }", "Lid.lift"),
    "match": (
        "fn f(p: Part) { match p { Part::Whole(x) => x.seal(), Part::Top { lid } => lid.open() } }",
        "Jar.seal Lid.open",
    ),
    "variants": ("fn f() { use Part::*; if let Whole(j) = outside() { j.seal() } }", "Jar.seal"),
    "let else": ("fn f(x: Option<Lid>) { let Some(x) = x else { return }; x.lift() }", "Lid.lift"),
    "slice pattern": ("fn f(x: &[Lid]) { if let [a, ..] = x { a.lift() } }", "Lid.lift"),
    "macro": ('fn f(x: Lid) { assert_eq!(vec![x][0].lift(), 1, "{}", pack()); }', "Lid.lift pack"),
    "odd macro": ('fn f(x: Lid) { json!({"a": [x.lift()], "b": pack()}); }', "Lid.lift pack"),
    "matches": (
        "fn f(x: Jar, p: Part) { matches!(p, Part::Top { lid: x } if x.open()); }",
        "Lid.open",
    ),
    "item macro": ("cfg_if! { if #[cfg(a)] { fn f() { pack() } } }", "pack"),
    "unknown receiver": ("fn f(x: other::Thing) { x.lift(); outside().seal() }", ""),
    "unknown argument": ("fn f() { Part::from(outside()); }", ""),
    "unbounded": ("fn f<Lid>(x: Lid) { x.lift() }", ""),
    "wrapper": ("fn f(x: Option<Lid>, y: Vec<Lid>) { x.lift(); y.lift() }", ""),
    "outside namesake": ("use other::{pack, Jar};\nfn f() { pack(); Jar::new(); }", ""),
    "variable namesake": ("fn f(pack: fn()) { pack() }", ""),
    "private": ("fn f() { private() }", ""),
    "passed": ("fn f() { spawn(pack) }", ""),
    "quoted": ("fn f() { quote!(pack()); }", ""),
    "standard conversion": ('fn f() { String::from("a"); String::from(outside()); }', ""),
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    files = {f"src/case{n}.rs": HEADER + source for n, (source, _) in enumerate(CALLS.values())}
    files["src/lib.rs"] = "mod shapes;" + "".join(f"mod case{n};" for n in range(len(CALLS)))
    return build_repo(tmp_path_factory.mktemp("rust"), files | {"src/shapes.rs": SHAPES})


@pytest.mark.parametrize("case", CALLS)
def test_calls(cases, case):
    expected = {f"src/shapes.rs:{name}" for name in CALLS[case][1].split()}
    assert cases.targets(f"src/case{list(CALLS).index(case)}.rs:f") == expected


def test_traits_and_owners(cases):
    assert cases.targets("src/shapes.rs:Lid", "implements") == {"src/shapes.rs:Seal"}
    assert cases.edges("inherits") == {("src/shapes.rs:Store", "src/shapes.rs:Seal")}
    assert "src/shapes.rs:Shelf.get" in cases.targets("src/shapes.rs:Shelf", "contains")


def test_what_definitions_say_about_themselves():
    facts = LANGUAGE.extract(
        "//! The tool.\n\n/// Starts it.\n#[tokio::main]\npub async fn main(r#in: u8) -> X {}\n"
        "const A: u8 = 1; // Of A.\nfn plain() {}\nmod tests {\n#[test]\nfn plain() {}\n}",
        "main.rs",
    )
    main, plain, test = facts.definitions
    assert (facts.doc, facts.is_script, facts.exports) == ("The tool.", True, ["main"])
    assert (main.doc, main.decorators, main.spans) == ("Starts it.", ["tokio::main"], [(4, 5)])
    assert main.header == "pub async fn main(r#in: u8) -> X"
    assert [each.name for each in facts.signatures[0].parameters] == ["in"]
    assert (plain.doc, plain.exported, test.key) == ("", False, "tests.plain")


def test_calls_in_macros_keep_their_lines():
    facts = LANGUAGE.extract("fn f() {\n  assert!(\n    vec![\n      g()]);\n}", "a.rs")
    assert {site.name: site.line for site in facts.sites} == {"assert!": 2, "vec!": 3, "g": 4}


def test_the_prelude_is_valid():
    assert LANGUAGE.extract(LANGUAGE.prelude, LANGUAGE.prelude_name).problems == []


def test_deep_macros_are_reported():
    facts = LANGUAGE.extract("fn f() { " + "m!(" * 50 + "g()" + ")" * 50 + " }", "a.rs")
    assert facts.problems == ["macros nested over 32 levels deep were not read"]


SAMPLE = "\n".join([HEADER, SHAPES, *(source for source, _ in CALLS.values())])


@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12)), max_size=20))
def test_broken_source_never_raises(cuts):
    text = SAMPLE
    for start, length in cuts:
        text = text[:start] + text[start + length :]
    facts = LANGUAGE.extract(text, "a.rs")
    assert all(1 <= first <= last for each in facts.definitions for first, last in each.spans)
