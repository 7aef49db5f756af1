"""What each use of a name refers to in Swift. `support.references` explains the comments."""

from support.references import References

SHOP = """
    /// The most items.
    let limit = 10
    var sold = 0
    typealias Carts = [Cart]  // => Cart: type m.swift:Cart
    protocol Keyed { associatedtype Key; var key: Key { get } }  // => Key: type m.swift:Keyed.Key
    enum Size { case small, exactly(size: Int) }  // => size: none
    struct Line { var sku: String; var size: Size }
    @propertyWrapper struct Audit { var wrappedValue: Int }
    class Cart: Keyed {  // => Keyed: inherit m.swift:Keyed
        @Audit var size: Int  // => Audit: decorate m.swift:Audit
        var free: Int { limit - size }  // => size: read m.swift:Cart.size
        init(size: Int) {
            self.size = size  // => size: write m.swift:Cart.size
            g(_size)  // => _size: read m.swift:Cart.size
            g($size)  // => size: read m.swift:Cart.size
        }
        func free(above: Int) {}
    }
    extension Cart {  // => Cart: type m.swift:Cart
        static let empty = Cart(size: 0)  // => size: none; Cart: call m.swift:Cart
    }
"""

USES = r"""
    import Shop
    func h(line: Shop.Line) {}  // => Line: type possible
    func f(c: Cart, all: Carts, line: Line, other: Outside) {  // => Carts: type m.swift:Carts
        all[0].size = 1  // => size: write m.swift:Cart.size; all: none
        other.sold = 1  // => sold: write possible
        g(&sold, limit: 1)  // => sold: write m.swift:sold; limit: none
        g("\(c.free)", Cart.empty)  // => free: read m.swift:Cart.free; empty: read m.swift:Cart.empty
        c.free(above: 1)  // => free: call m.swift:Cart.free
        c.size(of: 1)  // => size: call possible
        g(\Line.sku)  // => Line: type m.swift:Line; sku: read possible
        _ = Line(sku: "", size: .small)  // => sku: write m.swift:Line.sku
        _ = Size.exactly(size: 1)  // => exactly: call m.swift:Size.exactly
        _ = line.size == .small  // => small: read m.swift:Size.small
        switch line.size {
        case .exactly(let sold): g(sold)  // => exactly: read m.swift:Size.exactly; sold: none
        case Size.small: break  // => small: read m.swift:Size.small
        case limit: break  // => limit: read m.swift:limit
        }
        if case .small = other.size {}  // => small: read possible
        all.map { limit in limit }  // => limit: none
    }
"""


def test_uses_and_declarations(tmp_path):
    found = References(tmp_path, {"m.swift": SHOP, "a.swift": USES})
    found.check()
    assert found.kinds("a.swift") == {}
    assert found.kinds("m.swift") == {
        "limit": "constant",
        "sold": "variable",
        "Carts": "type_alias",
        "Keyed.Key": "type_alias",
        "Keyed.key": "field",
        "Size.small": "enum_member",
        "Size.exactly": "enum_member",
        "Line.sku": "field",
        "Line.size": "field",
        "Audit.wrappedValue": "field",
        "Cart.size": "field",
        "Cart.empty": "constant",
    }
    docs = {each.name: each.doc for each in found.declarations["m.swift"]}
    assert docs["limit"] == "The most items."
