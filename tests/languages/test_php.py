"""PHP's definitions, calls and imports. Each case names every target, so extra edges fail it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.php import LANGUAGE
from support.building import build_repo

SHAPES = r"""
    <?php
    namespace Shop\Shapes;
    interface Opens { function open(); }
    trait Tagged {
        function tag() { return $this; }
        function open() {}
    }
    class Lid {
        function open() {}
        function liftUp() {}
        function __invoke() {}
    }
    /**
     * Holds one thing.
     * @property Lid $magic
     */
    #[Entity]
    class Box implements Opens {
        public ?Lid $typed;
        /** @var Lid[] */
        public array $listed;
        public $plain;
        public static Lid $spare;
        function __construct(public readonly Lid $promoted = new Lid()) { $this->plain = new Lid; }
        function open(): Lid {}
        static function make(): static {}
        /** @return list<Lid> */
        function lids(): array {}
        /** @return \Generator<int, Lid> */
        function all(): \Generator {}
        /** @param callable(Lid): void $each */
        function visit(callable $each) {}
    }
    class Crate extends Box {
        use Tagged { tag as label; }
        function seal() {}
        /** @inheritDoc */
        function lids(): array {}
    }
    /** @template T */
    class Shelf { /** @return T */ function take() {} }
    /** @extends Shelf<Lid> */
    class LidShelf extends Shelf {}
    enum Size { case Big; function grow() {} }
    function pack() {}
    /**
     * @template T
     * @param class-string<T> $class
     * @return T
     */
    function resolve($class) {}
"""
HEADER = r"""<?php
namespace Shop\Use{n};
use Shop\Shapes;
use Shop\Shapes\{{Box, Crate as Chest, Lid, function pack}};
use function Shop\Shapes\resolve;
"""

# The parameters and body of `f`, and what it calls in shapes.php.
CALLS = {
    "declared": ("(?Box $b) { $b?->open()->liftUp(); }", "Box.open Lid.liftUp"),
    "union": ("(Box|Lid $b) { $b->open(); }", "Box.open Lid.open"),
    "interface": (r"(Shapes\Opens $b) { $b->open(); }", "Opens.open"),
    "any case": ("() { (new LID)->LIFTUP(); PACK(); }", "Lid Lid.liftUp pack"),
    "qualified": (r"() { \Shop\Shapes\pack(); new Shapes\Lid; }", "pack Lid"),
    "late static": ("() { Chest::make()->seal(); }", "Box.make Crate.seal"),
    "trait before parent": ("(Chest $c) { $c->open(); }", "Tagged.open"),
    "trait's this": ("(Chest $c) { $c->tag()->seal(); }", "Tagged.tag Crate.seal"),
    "trait alias": ("(Chest $c) { $c->label(); }", "Tagged.tag"),
    "typed property": ("(Box $b) { $b->typed->liftUp(); }", "Lid.liftUp"),
    "promoted property": ("(Chest $b) { $b->promoted->liftUp(); }", "Lid.liftUp"),
    "assigned property": ("(Box $b) { $b->plain->liftUp(); }", "Lid.liftUp"),
    "magic property": ("(Box $b) { $b->magic->liftUp(); }", "Lid.liftUp"),
    "static property": ("() { Box::$spare->liftUp(); }", "Lid.liftUp"),
    "index": ("(Box $b) { $b->listed[0]->liftUp(); }", "Lid.liftUp"),
    "array function": ("(Box $b) { array_pop($b->listed)->liftUp(); }", "Lid.liftUp"),
    "foreach": ("(Box $b) { foreach ($b->all() as $k => $v) $v->open(); }", "Box.all Lid.open"),
    "inherited comment": ("(Chest $c) { $c->lids()[0]->open(); }", "Crate.lids Lid.open"),
    "appended": ("() { $a = []; $a[] = new Lid; $a[0]->open(); }", "Lid Lid.open"),
    "list": ("() { [$a, $b] = [new Box, new Lid]; $b->open(); }", "Box Lid Lid.open"),
    "variadic": ("(Lid ...$a) { foreach ($a as $b) { $b->open(); } }", "Lid.open"),
    "generic parent": (r"(Shapes\LidShelf $s) { $s->take()->open(); }", "Shelf.take Lid.open"),
    "class string": ("() { resolve(Lid::class)->open(); }", "resolve Lid.open"),
    "class in a variable": ("() { $c = Lid::class; (new $c)->open(); }", "Lid Lid.open"),
    "inline comment": ("($x) { /** @var Lid $a */ $a = $x->get(); $a->open(); }", "Lid.open"),
    "instanceof": ("($x) { if ($x instanceof Lid) { $x->open(); } $x->liftUp(); }", "Lid.open"),
    "guard": ("($x) { if (!$x instanceof Lid) { throw $e; } $x->open(); }", "Lid.open"),
    "catch": ("() { try {} catch (Lid $e) { $e->open(); } }", "Lid.open"),
    "enum": (r"() { Shapes\Size::Big->grow(); }", "Size.grow"),
    "invoke": ("(Lid $a) { $a(); }", "Lid.__invoke"),
    "closure": (
        "(Lid $a, Box $b) { function () use ($a) { $a->open(); $b->all(); }; }",
        "Lid.open",
    ),
    "arrow function": ("(Lid $a, Box $b) { fn ($b) => $a->liftUp($b->open()); }", "Lid.liftUp"),
    "callback": ("(Box $b) { $b->visit(fn ($x) => $x->open()); }", "Box.visit Lid.open"),
    "reassigned": ("(Box $b) { $b = new Lid; $b->open(); }", "Lid Lid.open"),
    "anonymous class": ("() { (new class extends Lid {})->open(); }", "Lid.open"),
    "not called": ("(Lid $a) { $a->open(...); $a->open; $a->$open(); }", ""),
    "unknown receiver": ("($x) { $x->liftUp(); liftUp(); }", ""),
    "another namespace": (r"(\Other\Lid $x) { $x->open(); new Crate; \pack(); }", ""),
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {
        f"c{n}.php": f"{HEADER.format(n=n)}function f{source}"
        for n, (source, _) in enumerate(CALLS.values())
    }
    return build_repo(tmp_path_factory.mktemp("php"), files | {"shapes.php": SHAPES})


@pytest.mark.parametrize("case", CALLS)
def test_calls(graph, case):
    expected = {f"shapes.php:{name}" for name in CALLS[case][1].split()}
    assert graph.targets(f"c{list(CALLS).index(case)}.php:f") == expected


def test_definitions(graph):
    assert graph.nodes["shapes.php:Box"]["summary"] == "Holds one thing."
    assert graph.edges("implements") == {
        ("shapes.php:Box", "shapes.php:Opens"),
        ("shapes.php:Crate", "shapes.php:Tagged"),
    }
    assert graph.targets("shapes.php:Crate", "inherits") == {"shapes.php:Box"}


def test_self_parent_and_html_around_the_code(tmp_path):
    page = """
        <h1>title()</h1>
        <?php class A { function run() {} static function make() {} }
        class B extends A {
            function run() { parent::run(); self::make(); return new static; }
        }
        function title() {}
        function footer() {} ?>
        <?php if ($x): ?><p><?= footer() ?></p><?php endif ?>
    """
    graph = build_repo(tmp_path, {"p.php": page, "n.php": "<?php namespace N; title();"})
    assert graph.targets("p.php:B.run") == {"p.php:A.run", "p.php:A.make", "p.php:B"}
    assert graph.targets("p.php") == {"p.php:footer"}
    assert graph.targets("n.php") == {"p.php:title"}


def test_composer_and_required_paths(tmp_path):
    manifest = json.dumps({"autoload": {"psr-4": {"App\\": ["src/"]}}}, indent=2)
    files = {
        "composer.json": b"\xef\xbb\xbf" + manifest.replace("\n", "\r\n").encode(),
        "broken/composer.json": "{",
        "src/Model/User.php": r"<?php namespace App\Model; class User {}",
        "bin/old/User.php": r"<?php namespace App\Model; class User {}",
        "config/a.php": "<?php",
        "config/b.php": "<?php",
        "bin/c.php": "<?php",
        "bin/d.php": "<?php",
        "bin/run.php": r"""
            <?php
            use App\Model\User, App\Model, App\Model\Gone, Psr\Log\LoggerInterface;
            require_once __DIR__ . '/../config/a.php';
            include(dirname(__FILE__, 2) . "/config/b.php");
            require 'c.php';
            require $folder . 'd.php';
            require __DIR__ . '/../vendor/autoload.php';
            new User;
        """,
    }
    graph = build_repo(tmp_path, files)
    assert graph.targets("bin/run.php", "imports") == {
        "src/Model/User.php",
        "config/a.php",
        "config/b.php",
        "bin/c.php",
    }
    assert graph.targets("bin/run.php") == {"src/Model/User.php:User"}
    assert [note.reason for note in graph.report.unresolved_imports] == [
        r"line 2: no file for App\Model\Gone"
    ]
    assert "autoloading rules not read" in str(graph.report)


SAMPLE = "\n".join([SHAPES, HEADER[5:], *(f"function f{source}" for source, _ in CALLS.values())])


@given(st.lists(st.tuples(st.integers(12, len(SAMPLE)), st.integers(0, 12)), max_size=12))
def test_broken_source_never_raises(cuts):
    text = SAMPLE
    for start, length in cuts:
        text = text[:start] + text[start + length :]
    facts = LANGUAGE.extract(text, "m.php")
    assert all(1 <= first <= last for each in facts.definitions for first, last in each.spans)
