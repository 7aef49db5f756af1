"""What each use of a name refers to in C#. `support.references` explains the comments."""

import pytest

from support.references import References

SHOP = """
    namespace Shop;
    public enum Size { Small, Large = Small }  // => Small: read m.cs:Size.Small
    public record Line(string Sku, int Count) {
        public int Twice => Count * 2;  // => Count: read m.cs:Line.Count
    }
    public class AuditAttribute { public int Level { get; set; } }
    public interface IKeyed { int Key { get; } }
    public class Cart {
        /// The most items.
        public const int Limit = 10;
        public int count, @event;
        public Size Size { get; set; }  // => Size: type m.cs:Size
        public DateTime DateTime => default;
        public Line First { get; init; }
        public int Free => Limit - count;  // => Limit: read m.cs:Cart.Limit
        public Cart(int count) {  // => Cart: type m.cs:Cart
            this.count = count;  // => count: write m.cs:Cart.count
            Size = Size.Small;  // => Size: write m.cs:Cart.Size; Size: value m.cs:Size
            G(DateTime.Now);  // => DateTime: read possible
            G(First.Sku);  // => First: read m.cs:Cart.First
        }
    }
"""

CASES = {
    "reads and writes": """
        void F(Cart c, dynamic other) {
            c.count++;  // => count: write m.cs:Cart.count; c: none
            G(out c.count, c?.Free);  // => count: write m.cs:Cart.count; Free: read m.cs:Cart.Free
            G($"{c.@event}", other.@event);  // => event: read m.cs:Cart.event; event: read possible
            c.Free();  // => Free: call possible
            G(nameof(Cart.Limit));  // => Limit: read m.cs:Cart.Limit; Cart: value m.cs:Cart
        }
    """,
    "initialisers and named arguments": """
        void F(Line line, int Count) {
            _ = new Cart(count: 1) { Size = 0 };  // => count: none; Size: write m.cs:Cart.Size
            _ = new Line(Sku: "", 1);  // => Sku: write m.cs:Line.Sku; Line: call m.cs:Line
            _ = line with { Count = Count };  // => Count: write m.cs:Line.Count
            _ = new Outside { Size = 0 };  // => Size: write possible
            _ = new { Size = 0 };  // => Size: none
        }
    """,
    "patterns": """
        const int Count = 1;
        bool F(Cart c) => c is { First.Count: 1 };  // => Count: read m.cs:Line.Count
        bool G(object o) => o is Line { Count: 1 };  // => Count: read m.cs:Line.Count
        int H(int n) => n switch { Count => 1 };  // => Count: read a.cs:A.Count
    """,
    "attributes and defaults": """
        int Level;
        [Audit(Level = 1)] int a;  // => Audit: decorate m.cs:AuditAttribute; Level: write m.cs:AuditAttribute.Level
        void F(int n = Cart.Limit) {}  // => Limit: read m.cs:Cart.Limit
    """,
    "types": """
        Basket basket;  // => Basket: type m.cs:Cart
        class B : IKeyed {  // => IKeyed: inherit m.cs:IKeyed
            int IKeyed.Key => 1;  // => IKeyed: type m.cs:IKeyed
        }
        void F<Line>(Line line) {}  // => Line: none
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_uses(tmp_path, case):
    usings = "using Shop;\nusing Basket = Shop.Cart;  // => Cart: import m.cs:Cart\n"
    References(tmp_path, {"m.cs": SHOP, "a.cs": f"{usings}class A {{{CASES[case]}}}"}).check()


def test_declarations(tmp_path):
    found = References(tmp_path, {"m.cs": SHOP})
    assert found.kinds("m.cs") == {
        "Size.Small": "enum_member",
        "Size.Large": "enum_member",
        "Cart.Limit": "constant",
    } | dict.fromkeys(
        [
            "Line.Sku",
            "Line.Count",
            "AuditAttribute.Level",
            "IKeyed.Key",
            "Cart.count",
            "Cart.event",
            "Cart.Size",
            "Cart.First",
        ],
        "field",
    )
    assert [each.doc for each in found.declarations["m.cs"] if each.doc] == ["The most items."]
