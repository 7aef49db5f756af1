"""What each use of a name refers to in C++. `support.references` explains the comments."""

import pytest

from support.references import References

SHOP = {
    "m.hpp": """
        namespace shop {
        constexpr int LIMIT = 10;
        enum class Size { Small };
        class Cart {
          public:
            enum State { OPEN };
            using Id = int;
            explicit Cart(int size);  // => Cart: type m.hpp:Cart; size: none
            ~Cart();  // => Cart: type m.hpp:Cart
            void put(Id id = LIMIT);  // => put: import m.cpp:Cart.put; Id: type m.hpp:Cart.Id; LIMIT: read m.hpp:LIMIT
            static int count;
            int size;
        };
        template <class T> struct Box { T item; };  // => T: none
        }
    """,
    "m.cpp": """
        #include "m.hpp"
        namespace shop {
        int Cart::count = OPEN;  // => count: write m.hpp:Cart.count
        Cart::Cart(int size)  // => Cart: type m.hpp:Cart; Cart: type m.hpp:Cart
            : size(size) {}  // => size: write m.hpp:Cart.size
        void Cart::put(Id id) {
            size += OPEN;  // => size: write m.hpp:Cart.size; OPEN: read m.hpp:Cart.State.OPEN
        }
        }
    """,
}

CASES = {
    "qualified names": """
        auto a = shop::Size::Small;  // => Size: type m.hpp:Size; Small: read m.hpp:Size.Small; shop: none
        auto b = new shop::Cart(shop::Cart::OPEN);  // => Cart: call m.hpp:Cart; Cart: type m.hpp:Cart
        auto c = &shop::Cart::put;  // => put: value m.cpp:Cart.put
    """,
    "using and inheriting": """
        using shop::Cart;  // => Cart: import m.hpp:Cart
        struct Big : Cart {  // => Cart: inherit m.hpp:Cart
            Big() : Cart(1) {}  // => Cart: call m.hpp:Cart
            int f() { return size + this->count; }  // => size: read m.hpp:Cart.size; count: read m.hpp:Cart.count
        };
    """,
    "templates": """
        using namespace shop;
        void f(std::unique_ptr<Box<Cart>> box) {  // => Box: type m.hpp:Box; Cart: type m.hpp:Cart
            box->item.put();  // => item: read m.hpp:Box.item; put: call m.cpp:Cart.put
            Box<int> other{.item = LIMIT};  // => item: write m.hpp:Box.item; LIMIT: read m.hpp:LIMIT
        }
    """,
    "namesakes": """
        using namespace shop;
        template <class Cart> void f(Cart cart, Other other) {  // => Cart: none
            cart.put();  // => put: call possible
            other.size;  // => size: read possible
            Small;  // => Small: read possible
            [count = 1](int size) { return count + size; };  // => count: none; size: none
        }
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_uses(tmp_path, case):
    References(tmp_path, SHOP | {"use.cpp": '        #include "m.hpp"' + CASES[case]}).check()


def test_declarations(tmp_path):
    assert References(tmp_path, SHOP).kinds("m.hpp") == {
        "LIMIT": "constant",
        "Size.Small": "enum_member",
        "Cart.State.OPEN": "enum_member",
        "Cart.Id": "type_alias",
        "Cart.count": "field",
        "Cart.size": "field",
        "Box.item": "field",
    }
