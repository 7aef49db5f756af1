"""What each use of a name refers to in Ruby. `support.references` explains the comments."""

import pytest

from support.references import References

SHOP = {
    "m.rb": """
        $sold = 0  # => $sold: none
        module Shop
          LIMIT = 10  # => LIMIT: none
          Point = Struct.new(:x, :y)  # => Point: none; x: none
          module Greets
            def greet; end
          end
          class User  # => User: none
            @@count = 0
            attr_accessor :name  # => name: none
            attr_writer :pin
            def initialize(name)
              @name = name  # => @name: write m.rb:Shop.User.name; name: none
              @size = 0  # => @size: none
            end
            def self.reset
              @size = 1
            end
            def age; end
            def age=(value); end
          end
        end
    """,
}

CASES = {
    "constants": """
        Shop::LIMIT + 1  # => Shop: value m.rb:Shop; LIMIT: read m.rb:Shop.LIMIT
        Shop::User.new("a b")  # => User: call m.rb:Shop.User; new: none
        "#{Shop::LIMIT}"  # => LIMIT: read m.rb:Shop.LIMIT
        $sold += 1  # => $sold: write m.rb:$sold
        LIMIT  # => LIMIT: read possible
    """,
    "attributes": """
        user = Shop::User.new(1)
        user.name = user.name  # => name: write m.rb:Shop.User.name; name: read m.rb:Shop.User.name
        user.pin = 1  # => pin: write m.rb:Shop.User.pin
        user.age = 1  # => age: write m.rb:Shop.User.age=
        user.age += 1  # => age: write m.rb:Shop.User.age m.rb:Shop.User.age=
        user.age  # => age: call m.rb:Shop.User.age
        Shop::Point.new(x: 1).y  # => x: write m.rb:Shop.Point.x; y: read m.rb:Shop.Point.y
    """,
    "inherited variables": """
        class Admin < Shop::User  # => User: inherit m.rb:Shop.User
          include Shop::Greets  # => Greets: inherit m.rb:Shop.Greets
          def grow
            @size = @@count  # => @size: write m.rb:Shop.User.@size; @@count: read m.rb:Shop.User.@@count
            @size << name  # => @size: read m.rb:Shop.User.@size use.rb:Admin.@size
          end
          def self.size = @size  # => @size: read m.rb:Shop.User.@size~2
          around { @size }  # => @size: read possible
        end
    """,
    "a reopened class": """
        class Shop::User  # => User: write m.rb:Shop.User
          def big? = @size  # => @size: read m.rb:Shop.User.@size
        end
    """,
    "symbols": """
        class Admin < Shop::User
          before_save :age, if: :name  # => age: value m.rb:Shop.User.age; name: read m.rb:Shop.User.name
          alias_method :title, :name  # => name: read m.rb:Shop.User.name
          delegate :greet, to: :other  # => greet: read possible
          has_one :boss, class_name: "Shop::User"  # => User: read possible
          def f
            title  # => title: read m.rb:Shop.User.name
            send(:age)  # => age: call m.rb:Shop.User.age
            %i[age].map(&:name)  # => age: read possible; name: call possible
          end
        end
    """,
    "a heredoc among arguments": """
        log(<<~TEXT, 1
          #{other.age} #{other[:name]}  # => age: call possible; name: read possible
        TEXT
        )
    """,
    "namesakes": """
        class Other
          def f(name, other)
            name  # => name: none
            other.name = 1  # => name: write possible
            @size  # => @size: read possible
            age  # => age: call possible
          end
        end
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_uses(tmp_path, case):
    References(tmp_path, SHOP | {"use.rb": CASES[case]}).check()


def test_declarations(tmp_path):
    found = References(tmp_path, SHOP)
    fields = ["Point.x", "Point.y", "User.name", "User.pin", "User.@@count", "User.@size"]
    assert found.kinds("m.rb") == {"$sold": "variable", "Shop.LIMIT": "constant"} | {
        f"Shop.{each}": "field" for each in [*fields, "User.@size~2"]
    }
    for each in found.declarations["m.rb"]:
        ((line, column),) = each.names_at
        assert found.lines["m.rb"][line - 1].startswith(each.name, column - 1)
