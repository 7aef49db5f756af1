"""Dart's definitions, calls and uses. Each case names every target, so any extra edge fails it."""

import pytest

from insight.analysis._languages.dart import LANGUAGE
from support.building import build_repo
from support.references import References
from support.typed_languages import build_cases, damaged

SHOP = """
library shop;
import 'package:flutter/widgets.dart';
export 'src/tax.dart' show rate;
part 'lid.dart';
part 'named.dart';

/// Holds a lid.
class Box<T> with Sealed {
  final T item;
  Lid lid = Lid();
  Box(this.item);
  Box.of(this.item);
  factory Box.empty() => throw 1;
  static Lid spare() => _make();
  Lid get top => lid;
  Lid operator [](int i) => lid;
  untyped() {}
}
class Crate extends Box<Lid> { Crate() : super.of(Lid()); }
mixin Sealed { void seal() {} }
enum Size { small, large; void fit() {} }
extension Counting on List<Lid> { void count() {} }
extension Theming on BuildContext { void theme() {} }
extension Tinting on Color { void tint() {} }
typedef Visit = void Function(Lid lid);
Future<Lid> load() async => Lid();
void each(int n, {required Visit visit}) {}
class Page extends StatefulWidget { void refresh() {} }
"""
FILES = {
    "pubspec.yaml": "name: shop\n",
    "lib/shop.dart": SHOP,
    "lib/lid.dart": "part of 'shop.dart';\nclass Lid { void open() { _named(); } }\nLid _make() => Lid();\n",
    "lib/named.dart": "part of shop;\nvoid _named() { _make(); }\n",
    "lib/src/tax.dart": "int rate() => 1;\nint unshown() => 2;\n",
}
TEMPLATE = """
import 'package:shop/shop.dart' hide each;
import 'package:shop/shop.dart' as p;
import 'package:other/other.dart' show load2;
CODE
"""
CASES = {
    "constructors": ("f() { Box(1); new p.Box.of(1); Box<Lid>.empty().item.open(); }", "Box Box.of Box.empty Lid.open"),
    "inferred type argument": ("f() { var b = Box(Lid()); b.item.open(); }", "Box Lid Lid.open"),
    "inherited": ("f(Crate c) { c.item.open(); c.seal(); c.untyped(); }", "Lid.open Sealed.seal Box.untyped"),
    "static and getter": ("f(Box? b) { Box.spare(); b?.top.open(); }", "Box.spare Lid.open"),
    "index": ("f(Box b) { b[0].open(); }", "Lid.open"),
    "cascade": ("f(Box b) { b..seal()..lid.open(); }", "Sealed.seal Lid.open"),
    "await": ("f() async { (await load()).open(); }", "load Lid.open"),
    "lambda": ("f(List<Box> all) { all.map((b) => b.top).forEach((l) => l.open()); }", "Lid.open"),
    "named lambda": ("f() { p.each(visit: (l) => l.open(), 1); }", "each Lid.open"),
    "loop": ("f(Map<int, Lid> all) { for (final l in all.values) { l.open(); } }", "Lid.open"),
    "promotion": ("f(Object a, b) { if (a is! Lid) return; a.open(); b is Size && b.fit(); }", "Lid.open Size.fit"),
    "promotion ends": ("f(a) { if (a is Lid) {} a.open(); }", ""),
    "patterns": ("f(a) { switch (a) { case Box(:final lid): lid.open(); case Size s: s.fit(); } }", "Lid.open Size.fit"),
    "record": ("f((int, Lid) r) { var (_, l) = r; l.open(); }", "Lid.open"),
    "enum": ("f() { Size.values.first.fit(); }", "Size.fit"),
    "extensions": ("f(List<Lid> all, Color c) { all.count(); c.tint(); }", "Counting.count Tinting.tint"),
    "state": ("class S extends State<Page> { f() { widget.refresh(); context.theme(); } }", "Page.refresh Theming.theme"),
    "interpolation": ("f() => 'at ${rate()}';", "rate"),
    "newer syntax": ("f(x) {\nouter: for (;;) { g(size: .rate(), [?x]); load(); } }", "load"),
    "not visible": ("f() { unshown(); _make(); each(1); }", ""),
    "shadowed": ("f(rate, dynamic l) { rate(); l.open(); void load() {} load(); }", ""),
}  # fmt: skip


@pytest.fixture(scope="module")
def called(tmp_path_factory):
    return build_cases(tmp_path_factory.mktemp("dart"), FILES, CASES, TEMPLATE, ".dart")


@pytest.mark.parametrize("name", CASES)
def test_calls(called, name):
    assert called[name] == set(CASES[name][1].split())


def test_a_library_and_its_parts(tmp_path):
    graph = build_repo(tmp_path, FILES)
    assert graph.links("calls") >= {
        ("Box.spare", "_make"),
        ("Lid.open", "_named"),
        ("_named", "_make"),
        ("Crate.Crate", "Box.of"),
    }
    assert graph.links("inherits") == {("Box", "Sealed"), ("Crate", "Box")}
    assert graph.targets("lib/shop.dart", "imports") == {
        "lib/lid.dart",
        "lib/named.dart",
        "lib/src/tax.dart",
    }
    assert graph.targets("lib/named.dart", "imports") == {"lib/shop.dart"}
    assert graph.nodes["lib/shop.dart:Box"]["summary"] == "Holds a lid."


def test_uses(tmp_path):
    files = {
        "a.dart": """
            const most = 3;
            enum Size { small }
            class Tile {
              Tile({this.title});  // => title: write a.dart:Tile.title
              String? title;
              int get width => most;  // => most: read a.dart:most
            }
        """,
        "b.dart": """
            import 'a.dart' show Tile, Size;  // => Tile: import a.dart:Tile
            f(Tile tile, other, most) {  // => Tile: type a.dart:Tile
              Tile(title: '$most');  // => title: write a.dart:Tile.title; most: none
              tile.title = '${tile.width}';  // => title: write a.dart:Tile.title; width: read a.dart:Tile.width
              other.title;  // => title: read possible
              return Size.small;  // => small: read a.dart:Size.small
            }
        """,
    }
    References(tmp_path, files).check()


def test_damaged_source_is_read_without_failing():
    sources = [*FILES.values(), *(code for code, _ in CASES.values())]
    for text in damaged(sources, 400):
        assert all(each.name for each in LANGUAGE.extract(text, "a.dart").definitions)
