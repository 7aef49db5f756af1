"""Ruby's definitions, calls and requires. Each case names every target, so extra edges fail it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.ruby import LANGUAGE
from support.building import build_repo, rebuild
from support.repos import write

SHAPES = """
    # frozen_string_literal: true

    # Things to pack.
    module Shapes
      module Tagged
        def tag; end
        def open; end
        module ClassMethods
          def tags; end
        end
      end
      module Counted
        def count; end
      end
      class Lid
        def open; end
        def lift; end
        def [](key); end
        def size=(value); end
      end
      # Holds one thing.
      class Box
        class Full < StandardError
          def why; end
        end
        SPARE = Lid.new
        attr_reader :lid
        def initialize
          @lid = Lid.new
          @lids = []
        end
        def add = @lids << Lid.new
        def lids = @lids
        def open = lid
        alias unpack open
        def visit
          yield lid
        end
        def self.make = new
        def self.run; end
        class << self
          def spare = SPARE
        end
      end
      class Crate < Box
        include Tagged
        extend Counted
        delegate :lift, to: :lid
        def seal; end
        def run; end
      end
      Point = Struct.new(:x) do
        def norm; end
      end
    end
"""

# The body of a method of a class inside `module Shapes`, and what it calls.
CALLS = {
    "new": ("Box.new.open.lift", "Box Box.open Lid.lift"),
    "qualified": ("::Shapes::Lid.new.lift", "Lid Lid.lift"),
    "inherited class method": ("Crate.make.seal", "Box.make Crate.seal"),
    "class method before an instance's namesake": ("Crate.run", "Box.run"),
    "instance method on a class": ("Crate.seal", ""),
    "class method on an instance": ("Box.new.make", "Box"),
    "singleton class": ("Box.spare.lift", "Box.spare Lid.lift"),
    "mixin before superclass": ("Crate.new.open", "Crate Tagged.open"),
    "extend": ("Crate.count", "Counted.count"),
    "class methods of a mixin": ("Crate.tags", "Tagged.ClassMethods.tags"),
    "attribute": ("Box.new.lid.lift", "Box Lid.lift"),
    "constant": ("Crate::SPARE.lift", "Lid.lift"),
    "alias": ("Box.new.unpack", "Box Box.open"),
    "delegate": ("Crate.new.lift", "Crate Lid.lift"),
    "reassigned": ("x = Box.new\nx = Lid.new\nx.open", "Box Lid Lid.open"),
    "branches": ("x = Box.new\nx = Lid.new if a\nx.open", "Box Lid Box.open Lid.open"),
    "memoised": ("(@x ||= Lid.new).lift", "Lid Lid.lift"),
    "block": ("[Lid.new].select { |x| x }.each { |x| x.lift }", "Lid Lid.lift"),
    "map": ("[Box.new].map(&:open).first.lift", "Box Box.open Lid.lift"),
    "numbered": ("[Lid.new].each { _1.lift }", "Lid Lid.lift"),
    "appended": ("Box.new.lids.each(&:lift)", "Box Box.lids Lid.lift"),
    "yield": ("Box.new.visit { |x| x.lift }", "Box Box.visit Lid.lift"),
    "tap": ("Lid.new.tap { |x| x.open }.lift", "Lid Lid.open Lid.lift"),
    "block parameter shadows": ("x = Lid.new\na.each { |x| x.lift }", "Lid"),
    "several values": ("x, y = Box.new, Lid.new\ny.open", "Box Lid Lid.open"),
    "operator and setter": ("x = Lid.new\nx[1]\nx.size = 2", "Lid Lid.[] Lid.size="),
    "rescue": ("a\nrescue Box::Full => e\ne.why", "Box.Full.why"),
    "raise": ("raise Box::Full, 'no'", "Box.Full"),
    "when": ("case a\nwhen Lid then a.open\nelse a.lift\nend", "Lid.open"),
    "pattern": ("case a\nin Lid => x then x.open\nend", "Lid.open"),
    "send": ("Lid.new.send(:lift)", "Lid Lid.lift"),
    "struct": ("Point.new.norm", "Point Point.norm"),
    "interpolation": ('"#{Lid.new}"', "Lid"),
    "unknown receiver": ("a.lift; a.open; lift", ""),
    "outside namesake": ("Other::Lid.new.lift", ""),
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {
        f"lib/c{n}.rb": f"module Shapes\nclass C{n}\ndef f(a)\n{body}\nend\nend\nend\n"
        for n, (body, _) in enumerate(CALLS.values())
    }
    return build_repo(tmp_path_factory.mktemp("ruby"), files | {"lib/shapes.rb": SHAPES})


@pytest.mark.parametrize("case", CALLS)
def test_calls(graph, case):
    n = list(CALLS).index(case)
    expected = {f"lib/shapes.rb:Shapes.{name}" for name in CALLS[case][1].split()}
    assert graph.targets(f"lib/c{n}.rb:Shapes.C{n}.f") == expected


def test_definitions(graph):
    assert graph.nodes["lib/shapes.rb:Shapes"]["summary"] == "Things to pack."
    assert graph.nodes["lib/shapes.rb:Shapes.Box"]["summary"] == "Holds one thing."
    assert graph.nodes["lib/shapes.rb:Shapes.Box.initialize"]["lineRange"] == [28, 31]
    assert "lib/shapes.rb:Shapes.Box.lid" not in graph.nodes
    assert graph.targets("lib/shapes.rb:Shapes.Crate", "inherits") == {
        f"lib/shapes.rb:Shapes.{name}" for name in ("Box", "Tagged", "Counted")
    }


def test_self_super_and_local_variables(tmp_path):
    source = """
        module Loud
          def say; end
        end
        class A
          LIMIT = A.new
          def size; end
          def name; end
          def say; end
          def self.build; end
        end
        class B < A
          prepend Loud
          def say = super
          def bare = size
          def local(name)
            size = 1
            [size, name, self.class.build, LIMIT.say]
          end
          def wrapped = say
          # @param other [A]
          def documented(other) = other.name
          define_method(:made) { size }
          def self.build = super
        end
    """
    graph = build_repo(tmp_path, {"a.rb": source})
    assert graph.targets("a.rb:B.bare") == graph.targets("a.rb:B.made") == {"a.rb:A.size"}
    assert graph.targets("a.rb:B.local") == {"a.rb:B.build", "a.rb:A.say"}
    assert graph.targets("a.rb:B.wrapped") == {"a.rb:Loud.say"}
    assert graph.targets("a.rb:B.documented") == {"a.rb:A.name"}
    assert graph.targets("a.rb:B.build") == {"a.rb:A.build"}
    assert graph.targets("a.rb:B.say") == {"a.rb:A.say"}


def test_a_class_is_one_across_its_openings(tmp_path):
    files = {
        "lib/cart.rb": "class Cart\n include Cart::Sums\n def a = b\n def c; end\nend",
        "lib/cart/more.rb": "class Cart\n def b = c + total\nend",
        "lib/cart/sums.rb": "module Cart::Sums\n def total; end\nend",
        "lib/text.rb": "class String\n def shout; end\nend",
        "lib/use.rb": "def use = [Cart.new.b, 'a'.shout, Cart.new.later]",
        "one/app.rb": "class App\n def run; end\nend\nApp.new.run",
        "two/app.rb": "class App\n def run; end\nend\nApp.new.run",
    }
    graph = build_repo(tmp_path, files)
    assert graph.targets("lib/cart.rb:Cart.a") == {"lib/cart/more.rb:Cart.b"}
    assert graph.targets("lib/cart/more.rb:Cart.b") == {
        "lib/cart.rb:Cart.c",
        "lib/cart/sums.rb:Cart.Sums.total",
    }
    used = {"lib/cart.rb:Cart", "lib/cart/more.rb:Cart.b", "lib/text.rb:String.shout"}
    assert graph.targets("lib/use.rb:use") == used
    assert graph.targets("two/app.rb") == {"two/app.rb:App", "two/app.rb:App.run"}
    write(tmp_path, {"lib/cart/later.rb": "class Cart\n def later; end\nend"})
    assert rebuild(tmp_path).targets("lib/use.rb:use") == used | {"lib/cart/later.rb:Cart.later"}


def test_requires(tmp_path):
    files = {
        "gems/a/a.gemspec": b"\xef\xbb\xbfGem::Specification.new do |s|\r\n"
        b"  # s.require_paths = ['old']\r\n  s.require_paths = %w[src]\r\nend\r\n",
        "gems/a/src/a.rb": "def helper; end",
        "gems/a/old/json.rb": "def stray; end",
        "lib/shop/tax_rate.rb": "",
        "lib/shop/cart.rb": "",
        "spec/spec_helper.rb": "",
        "spec/near.rb": "",
        "spec/unit/beside.rb": "",
        "spec/unit/joined.rb": "",
        "spec/unit/x_spec.rb": """
            require "a"
            require "json"
            require "spec_helper"
            require_relative "../near"
            require_relative "gone"
            require File.expand_path("../beside", __FILE__)
            require "#{__dir__}/joined.rb"
            require "shop/#{name}"
            module Shop
              autoload :Cart, "shop/cart"
              autoload :TaxRate
            end
            helper
            stray
        """,
    }
    graph = build_repo(tmp_path, files)
    assert graph.targets("spec/unit/x_spec.rb", "imports") == files.keys() - {
        "gems/a/a.gemspec",
        "gems/a/old/json.rb",
        "spec/unit/x_spec.rb",
    }
    assert graph.targets("spec/unit/x_spec.rb") == {"gems/a/src/a.rb:helper"}
    assert [note.reason for note in graph.report.unresolved_imports] == [
        "line 5: no file for ./gone"
    ]


SAMPLE = "\n".join([SHAPES, *(f"def f(a)\n{body}\nend" for body, _ in CALLS.values())])


@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12)), max_size=12))
def test_broken_source_never_raises(cuts):
    text = SAMPLE
    for start, length in cuts:
        text = text[:start] + text[start + length :]
    facts = LANGUAGE.extract(text, "m.rb")
    assert all(1 <= first <= last for each in facts.definitions for first, last in each.spans)
