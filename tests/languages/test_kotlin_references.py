"""What each use of a name refers to in Kotlin. `support.references` explains the comments."""

from support.references import References

SHOP = """
    package shop
    /** The most items. */
    const val LIMIT = 10
    var sold = 0
    typealias Carts = List<Cart>  // => Cart: type m.kt:Cart
    enum class Size { Small, LARGE }
    annotation class Audit(val level: Int)
    object Till
    data class Line(val sku: String, val code: String = sku)  // => sku: read m.kt:Line.sku
    open class Cart(size: Int) {
        var size = size  // => size: none
        var value = 0
        val free get() = LIMIT - size  // => size: read m.kt:Cart.size
        constructor() : this(Cart.EMPTY)  // => Cart: value m.kt:Cart
        companion object { const val EMPTY = 0 }
    }
    val Cart.isFull get() = free == 0  // => free: read m.kt:Cart.free
    fun Cart.clear() {}
"""

USES = """
    package app
    import shop.*
    import shop.Cart as Basket  // => Cart: import m.kt:Cart; shop: none
    import shop.isFull  // => isFull: import m.kt:Cart.isFull
    import shop.clear  // => clear: import m.kt:Cart.clear

    @Audit(level = LIMIT)  // => Audit: decorate m.kt:Audit; level: write m.kt:Audit.level; LIMIT: read m.kt:LIMIT
    fun f(c: Basket, all: Carts, other: Outside) {  // => Basket: type m.kt:Cart; Carts: type m.kt:Carts
        all[0].size = 1  // => size: write m.kt:Cart.size; all: none
        other.sold = 1  // => sold: write possible
        sold++  // => sold: write m.kt:sold
        g("$sold ${c.isFull}")  // => sold: read m.kt:sold; isFull: read m.kt:Cart.isFull
        g(Size.Small, Till)  // => Small: read m.kt:Size.Small; Till: value m.kt:Till
        g(Line::sku, other.`sku`)  // => sku: read m.kt:Line.sku; sku: read possible
        Line(sku = "").copy(code = "")  // => sku: write m.kt:Line.sku; code: write m.kt:Line.code
        Cart(size = 1).clear()  // => size: none; clear: call m.kt:Cart.clear
        c.size(1)  // => size: call possible
        other.sold(sold)  // => sold: call possible; sold: read m.kt:sold
        c.apply { value = 1 }  // => value: write m.kt:Cart.value
        other.apply { sold = 1 }  // => sold: write possible
        g(object : Cart(1) {})  // => Cart: inherit m.kt:Cart
        all.map { sold -> sold }  // => sold: none
    }
    class Late
        @Audit constructor(n: Int)  // => Audit: decorate m.kt:Audit
"""


def test_uses_and_declarations(tmp_path):
    found = References(tmp_path, {"m.kt": SHOP, "a.kt": USES})
    found.check()
    assert found.kinds("a.kt") == {}
    assert found.kinds("m.kt") == {
        "LIMIT": "constant",
        "sold": "variable",
        "Carts": "type_alias",
        "Size.Small": "enum_member",
        "Size.LARGE": "enum_member",
        "Audit.level": "field",
        "Line.sku": "field",
        "Line.code": "field",
        "Cart.size": "field",
        "Cart.value": "field",
        "Cart.Companion.EMPTY": "constant",
    }
    assert [each.doc for each in found.declarations["m.kt"] if each.name == "LIMIT"] == [
        "The most items."
    ]


def test_a_java_class_of_the_project_is_a_use(tmp_path):
    uses = """
        import j.Tool  // => Tool: import j/Tool.java:Tool
        import outside.Till  // => Till: none
        fun f(t: Tool) = Till()  // => Tool: type j/Tool.java:Tool
    """
    References(tmp_path, {"j/Tool.java": "package j; class Tool {}", "a.kt": uses}).check()
