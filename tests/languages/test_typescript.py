"""TypeScript's and JavaScript's definitions and calls. Each case names every target."""

import random

import pytest

from insight.analysis._languages.typescript import LANGUAGE
from support.building import build_repo

SHAPES = """
    export class Box {
      constructor(public lid?: Lid) {}
      static make(): Box { return new Box(); }
      open(): Lid { return new Lid(); }
      self(): this { return this; }
      get top() { return new Lid(); }
      isCrate(): this is Crate { return false; }
    }
    export class Crate extends Box {
      open() { return super.open(); }
      seal = () => {};
    }
    export class Lid { open() {} lift() {} }
    export class Pile<T> { take(): T { return null; } each(visit: (item: T) => void) {} }
    export interface Tool { use(): Lid }
    export interface Maker { (size: string): Box; (size: number): Lid }
    export type Handler = (box: Box) => void;
    export function pack() {}
    export function pick(kind: string): Box;
    export function pick(kind: number): Lid;
    export function pick(kind: any): any {}
    export function isLid(value: unknown): value is Lid { return true; }
    export function assertLid(value: unknown): asserts value is Lid {}
    export async function load() { return new Lid(); }
    export function listen(on: { opened(lid: Lid): void }) {}
    export function View(props: { onOpen: Handler }) {}
    export const tools = { cut() {}, glue: () => {}, pack };
    export namespace Deep.Down { export function dig() {} function hidden() {} }
"""
HEADER = """import { Box, Crate, Lid, Pile, Tool, Maker, Handler, pack, pick, isLid, assertLid,
  load, listen, View, tools, Deep } from "./shapes";
import * as shapes from "./shapes";
import React, { useContext, useRef } from "react";
"""

# The source of `f`, and what it calls in shapes.ts.
TYPED = {
    "annotation": ("function f(b: Box) { b.open() }", "Box.open"),
    "union": ("function f(b?: Box | Lid | null) { b?.open() }", "Box.open Lid.open"),
    "chain": ("function f() { new Box().open().lift() }", "Box Box.open Lid.lift"),
    "static": ("function f() { Crate.make().open() }", "Box.make Box.open"),
    "this type": ("function f(c: Crate) { c.self().seal() }", "Box.self Crate.seal"),
    "getter": ("function f(b: Box) { b.top.lift() }", "Lid.lift"),
    "parameter property": ("function f({ lid }: Box) { lid!.lift() }", "Lid.lift"),
    "interface": ("function f(t: Tool) { t.use().lift() }", "Tool.use Lid.lift"),
    "call signatures": ("function f(m: Maker) { m(1).open() }", "Lid.open"),
    "overloads": ("function f() { pick('a').open() }", "pick Box.open"),
    "generic": ("function f(p: Pile<Lid>) { p.take().open() }", "Pile.take Lid.open"),
    "bound": ("function f<T extends Lid>(x: T) { x.lift() }", "Lid.lift"),
    "alias": ("type L<T> = readonly T[]; function f(x: L<Lid>) { x[0].lift() }", "Lid.lift"),
    "lookup": ("function f(x: Partial<Box>['lid']) { x.lift() }", "Lid.lift"),
    "return type": ("function f(x: ReturnType<typeof Box.make>) { x.open() }", "Box.open"),
    "callback": ("function f(p: Pile<Lid>) { p.each(x => x.open()) }", "Pile.each Lid.open"),
    "typed variable": ("const f: Handler = b => { b.open() }", "Box.open"),
    "returned lambda": ("function f(): Handler { return b => b.open() }", "Box.open"),
    "array": ("function f(x: Box[]) { x.map(b => b.top).forEach(l => l.lift()) }", "Lid.lift"),
    "map": ("function f(m: Map<string, Lid>) { for (const [, l] of m) l.lift() }", "Lid.lift"),
    "record": ("function f(r: Record<string, Lid>, k) { r[k].lift() }", "Lid.lift"),
    "await": ("async function f() { (await load()).lift() }", "load Lid.lift"),
    "then": ("function f() { load().then(l => l.open()) }", "load Lid.open"),
    "promise all": (
        "async function f(b: Box) { const [, l] = await Promise.all([b, load()]); l.open() }",
        "load Lid.open",
    ),
    "cast": ("function f(x: Box) { (x as unknown as Lid).open() }", "Lid.open"),
    "instanceof": ("function f(x: Box | Lid) { if (x instanceof Lid) x.open() }", "Lid.open"),
    "early return": (
        "function f(x: Box | Lid) { if (!(x instanceof Lid)) return; run(() => x.open()) }",
        "Lid.open",
    ),
    "narrowed member": ("function f(x) { x.a instanceof Lid && x.a.lift() }", "Lid.lift"),
    "guard": ("function f(x) { return isLid(x) ? x.lift() : x.open() }", "isLid Lid.lift"),
    "receiver guard": (
        "function f(b: Box) { if (b.isCrate()) b.seal() }",
        "Box.isCrate Crate.seal",
    ),
    "assertion": ("function f(x) { assertLid(x); x.lift() }", "assertLid Lid.lift"),
    "set by a closure": (
        "let x; run(() => { x = new Lid() }); function f() { x.lift() }",
        "Lid.lift",
    ),
    "object literal": (
        "function f() { tools.cut(); tools.glue(); tools.pack() }",
        "tools.cut tools.glue pack",
    ),
    "namespace": ("function f() { Deep.Down.dig(); Deep.Down.hidden() }", "Deep.Down.dig"),
    "module object": ("function f(b: shapes.Box) { shapes.pack(); b.open() }", "pack Box.open"),
    "dynamic import": ("async function f() { (await import('./shapes')).pack() }", "pack"),
    "call and bind": ("function f(l: Lid) { pack.call(null); l.lift.bind(l)() }", "pack Lid.lift"),
    "tagged template": ("function f() { pack`a` }", "pack"),
    "jsx": ("function f() { return <div><View onOpen={b => b.open()} /></div> }", "View Box.open"),
    "react context": (
        "const C = React.createContext<Lid>(null); function f() { useContext(C).lift() }",
        "Lid.lift",
    ),
    "react ref": ("function f() { useRef<Lid>().current.lift() }", "Lid.lift"),
    "react component": ("const f: React.FC<{ l: Lid }> = ({ l }) => l.lift()", "Lid.lift"),
    "react wrapper": ("const f = React.memo(() => pack())", "pack"),
    "unknown receiver": ("function f(x, y: any) { x.lift(); y.open() }", ""),
    "passed, not called": ("function f() { run(pack) }", ""),
    "shadowing parameter": ("function f(pack) { pack() }", ""),
    "hoisted var": ("function f() { pack(); if (a) { var pack } }", ""),
    "shadowing catch": ("function f() { try {} catch (pack) { pack() } }", ""),
    "block ends": ("function f() { { const pack = 1 } pack() }", "pack"),
    "narrowing ends": ("function f(x) { if (x instanceof Lid) {} x.lift() }", ""),
    "failed conjunction": ("function f(x) { a && !(x instanceof Lid) || x.lift() }", ""),
    "external namesake": (
        "import { Lid as L } from 'lids'; function f(l: L) { l.lift(); L() }",
        "",
    ),
    "intrinsic element": ("function f() { return <pack /> }", ""),
    "static on instance": ("function f(b: Box) { b.make() }", ""),
}

OLD = """
    var util = require("util");
    function Base() { this.lid = new Lid(); this.own = function () {}; }
    Base.prototype.open = function () { return this.lid; };
    Base.create = function () { return new Base(); };
    function Child() { Base.call(this); }
    util.inherits(Child, Base);
    var proto = Child.prototype;
    proto.seal = function () { this.open().lift(); };
    function Other() {}
    Other.prototype = Object.create(Base.prototype);
    Object.assign(Other.prototype, { turn() { this.open(); } });
    function Lid() {}
    Lid.prototype = { lift: function () {} };
    var app = exports = module.exports = function () {};
    app.start = function () { this.stop(); };
    app.stop = function () {};
    exports.Base = Base;
    module.exports.Child = Child;
    exports.Lid = Lid;
    exports.pack = function () { exports.wrap(); };
    exports.wrap = () => {};
"""
UNTYPED = {
    "whole": ("function f() { old() }", "app"),
    "property": ("function f() { old.start(); require('./old').pack() }", "app.start pack"),
    "destructured": ("const { wrap: w } = require('./old'); function f() { w() }", "wrap"),
    "prototype": ("function f() { new old.Child().open().lift() }", "Child Base.open Lid.lift"),
    "static": ("function f() { old.Base.create().own() }", "Base.create Base.own"),
    "reassigned": ("function f() { var x = new old.Base(); x = other(); x.open() }", "Base"),
    "jsdoc": ("/** @param {?old.Lid[]} l */\nfunction f(l) { l[0].lift() }", "Lid.lift"),
    "jsdoc cast": ("function f(l) { /** @type {old.Lid} */ (l).lift() }", "Lid.lift"),
    "jsdoc typedef": (
        "/** @typedef {import('./old').Lid} L */\n\n/** @returns {L} */\nconst g = () => x;\n"
        "function f() { g().lift() }",
        "Lid.lift",
    ),
    "external": ("const { pack } = require('old'); function f() { pack() }", ""),
}

DEFINITIONS = """
    /** What the file is for. */

    import { mark } from "./mark";

    /**
     * Holds things.
     * @param T - the thing
     */
    @mark()
    export abstract class Store<in out T> {
      @mark
      save(): void {}
      abstract load(): T;
      #hide() {}
      get size() { return 1; }
      set size(value) {}
      onChange = () => { this.#hide(); };
    }
    export interface Store<T> { extra(): void }
    interface Api {
      abstract: boolean
      <T>(value: T): T
      <T, U>(value: T, other: U): U
    }
    enum Colour { Red }
    export function twice(a: string): void;
    export function twice(a: number): void;
    export function twice(a: any) { function inner() {} }
    const Made = class { run() {} };
    export default function () {}
"""


def _file(case, suffix):
    return case.replace(" ", "_").replace(",", "") + suffix


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {
        "shapes.ts": SHAPES,
        "old.js": OLD,
        "definitions.ts": DEFINITIONS,
        "mark.ts": "export function mark() {}",
    }
    files |= {_file(case, ".tsx"): HEADER + source for case, (source, _) in TYPED.items()}
    for case, (source, _) in UNTYPED.items():
        files[_file(case, ".js")] = "const old = require('./old');\n" + source
    return build_repo(tmp_path_factory.mktemp("typescript"), files)


def _called(graph, source, path):
    prefix = f"{path}:"
    return {each.removeprefix(prefix) for each in graph.targets(source) if each.startswith(prefix)}


@pytest.mark.parametrize("case", TYPED)
def test_typescript_calls(graph, case):
    assert _called(graph, _file(case, ".tsx:f"), "shapes.ts") == set(TYPED[case][1].split())


@pytest.mark.parametrize("case", UNTYPED)
def test_javascript_calls(graph, case):
    assert _called(graph, _file(case, ".js:f"), "old.js") == set(UNTYPED[case][1].split())


def test_valid_syntax_is_not_reported(graph):
    assert graph.skipped == {}


def test_prototypes_make_classes(graph):
    assert graph.nodes["old.js:Base"]["type"] == "class"
    assert graph.targets("old.js:Child", "inherits") == {"old.js:Base"}
    assert graph.targets("old.js:Other", "inherits") == {"old.js:Base"}
    assert graph.targets("old.js:Child", "contains") == {"old.js:Child.seal"}
    assert _called(graph, "old.js:Child", "old.js") == {"Base"}
    assert _called(graph, "old.js:Child.seal", "old.js") == {"Base.open", "Lid.lift"}
    assert _called(graph, "old.js:Other.turn", "old.js") == {"Base.open"}
    assert _called(graph, "old.js:app.start", "old.js") == {"app.stop"}
    assert _called(graph, "old.js:pack", "old.js") == {"wrap"}


def test_every_definition_is_a_node(graph):
    prefix = "definitions.ts:"
    lines = {k.removeprefix(prefix): v["lineRange"] for k, v in graph.nodes.items() if prefix in k}
    assert set(lines) == {
        *("Store", "Store.save", "Store.load", "Store.#hide", "Store.size", "Store.onChange"),
        *("Store.extra", "Api", "Colour", "twice", "twice.inner", "Made", "Made.run", "default"),
    }
    assert lines["Store.save"][1] - lines["Store.save"][0] == 1
    assert lines["twice"][1] - lines["twice"][0] == 2
    assert graph.targets("definitions.ts:Store") == {"mark.ts:mark"}
    assert graph.targets("definitions.ts:Store.save") == {"mark.ts:mark"}
    assert graph.targets("definitions.ts:Store.onChange") == {"definitions.ts:Store.#hide"}


def test_docs_headers_and_exports():
    facts = LANGUAGE.extract(DEFINITIONS, "a.ts")
    store = facts.definitions[0]
    assert facts.doc == "What the file is for."
    assert (store.doc, store.decorators) == ("Holds things.", ["mark"])
    assert store.header == "export abstract class Store<in out T>"
    assert facts.exports == ["Store", "twice", "default"]
    assert [each.name for each in facts.definitions if each.exported] == facts.exports


def test_inheritance(tmp_path):
    source = """
        interface A { a(): void }
        interface B extends A {}
        interface C extends Omit<A, "b"> {}
        class D implements B { a() {} }
        class E extends D { constructor() { super(); super.a(); } }
        class F extends mixin(D) { m(c: C) { this.a(); c.a(); } }
    """
    graph = build_repo(tmp_path, {"a.ts": source})
    assert graph.edges("inherits") == {("a.ts:B", "a.ts:A"), ("a.ts:E", "a.ts:D")}
    assert graph.edges("implements") == {("a.ts:D", "a.ts:B")}
    assert graph.targets("a.ts:E.constructor") == {"a.ts:D", "a.ts:D.a"}
    assert graph.targets("a.ts:F.m") == {"a.ts:D.a", "a.ts:A.a"}


def test_globals_and_augmentations(tmp_path):
    files = {
        "globals.d.ts": "declare function shared(): void;",
        "private.ts": "export {}; function own() {}",
        "box.ts": "export class Box {}",
        "more.ts": "export {}; declare module './box' { interface Box { added(): void } }",
        "use.ts": "import { Box } from './box'; function f(b: Box) { shared(); own(); b.added() }",
    }
    targets = build_repo(tmp_path, files).targets("use.ts:f")
    assert targets == {"globals.d.ts:shared", "more.ts:Box.added"}


COMPONENT = """<template><p>é</p></template>
<!-- <script>function commented() {}</script> -->
<script type="application/ld+json">{"a": 1}</script>
<script setup lang="ts" generic="T extends A<B>">
import { pack } from "./pack";
function save(a: string) { pack(); }
</script>
"""


@pytest.mark.parametrize("name", ["Page.vue", "Page.svelte"])
def test_component_scripts_keep_their_lines(tmp_path, name):
    saved = b"\xef\xbb\xbf" + COMPONENT.replace("\n", "\r\n").encode()
    files = {name: saved, "pack.js": "export function pack() {}", "a.js": f"import './{name}'"}
    graph = build_repo(tmp_path, files)
    assert graph.skipped == {}
    assert graph.targets(name, "contains") == {f"{name}:save"}
    assert graph.nodes[f"{name}:save"]["lineRange"] == [6, 6]
    assert graph.targets(f"{name}:save") == {"pack.js:pack"}
    assert graph.targets("a.js", "imports") == {name}


def test_deep_and_long_code_is_survived(tmp_path):
    files = {
        "deep.ts": "const a = " + "[(\n" * 2000 + "1" + ")]" * 2000,
        "long.js": "function g() {}\nfunction f() { "
        + "if (a) b; else\n" * 2000
        + "1 +\n" * 2000
        + "g() }",
    }
    graph = build_repo(tmp_path, files)
    assert list(graph.skipped) == ["deep.ts"]
    assert "nested" in graph.skipped["deep.ts"]
    assert graph.targets("long.js:f") == {"long.js:g"}


@pytest.mark.parametrize("name", ["a.ts", "a.tsx", "a.js", "a.vue"])
def test_broken_source_gives_well_formed_facts(name):
    sources = [SHAPES, OLD, DEFINITIONS, HEADER, COMPONENT, LANGUAGE.prelude[:1500]]
    sources += [HEADER + source for source, _ in (TYPED | UNTYPED).values()]
    dice = random.Random(name)
    for _ in range(400):
        text = dice.choice(sources[:6] if dice.random() < 0.5 else sources)
        for _ in range(dice.randint(1, 4)):
            at, other = dice.randrange(len(text) + 1), dice.choice(sources)
            start = dice.randrange(len(other))
            inserted = dice.choice(["", "é", other[start : start + 12], dice.choice("(){}<>.=,`")])
            text = text[:at] + inserted + text[at + dice.choice([0, 1, 5, 20, 10_000]) :]
        facts = LANGUAGE.extract(text, name)
        assert all(0 <= site.expression < len(facts.expressions) for site in facts.sites)
        assert all(each.name and each.spans[0][0] >= 1 for each in facts.definitions)
