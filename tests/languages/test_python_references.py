"""What each use of a name refers to in Python. `support.references` explains the comments."""

import pytest

from support.references import References

SHOP = {
    "shop/__init__.py": """
        from .m import User as Customer, LIMIT  # => User: import shop/m.py:User
        __all__ = ["Customer", "LIMIT"]  # => Customer: import shop/m.py:User
    """,
    "shop/m.py": '''
        import enum
        from dataclasses import dataclass  # => dataclass: none

        #: The most items in a cart.
        LIMIT = 10  # => LIMIT: none
        count = 0
        """How many were sold."""
        count = 1  # => count: write shop/m.py:count

        class Size(enum.Enum):
            SMALL = 1

        @dataclass
        class User:
            name: str
            @property
            def title(self):
                return self.name  # => name: read shop/m.py:User.name; self: none
            @title.setter  # => title: read shop/m.py:User.title
            def title(self, value): ...

        class Cart:
            def __init__(self, name):
                self.name = name  # => name: none
                self.size = 0
            def clear(self):
                self.name = ""  # => name: write shop/m.py:Cart.name
                self.size = 0  # => size: write shop/m.py:Cart.size
            @property
            def size(self): ...

        Buyers = list[User]  # => User: type shop/m.py:User
        type Pair = tuple[User, Cart]

        def traced(f): ...
        def sell():
            global count  # => count: read shop/m.py:count
            count += 1  # => count: write shop/m.py:count
    ''',
}

CASES = {
    "aliases and re-exports": """
        from shop import Customer as C  # => Customer: import shop/m.py:User
        import shop
        C("a").title  # => C: call shop/m.py:User; title: read shop/m.py:User.title
        shop.LIMIT  # => LIMIT: read shop/m.py:LIMIT; shop: none
    """,
    "roles": """
        from shop.m import *
        @traced  # => traced: decorate shop/m.py:traced
        class Admin(User): ...  # => User: inherit shop/m.py:User
        def f(a: Buyers, b: "list[Cart]"):  # => Buyers: type shop/m.py:Buyers; Cart: type shop/m.py:Cart
            a[0].name = "x"  # => name: write shop/m.py:User.name
            map(sell, b)  # => sell: value shop/m.py:sell
            return Size.SMALL  # => SMALL: read shop/m.py:Size.SMALL
    """,
    "keywords": """
        from shop.m import *
        User(name="a")  # => name: write shop/m.py:User.name
        Cart(name="a")  # => name: none
        traced(f=1)  # => f: none
        def f(make): make(name="a")  # => name: write possible
    """,
    "inherited fields": """
        from shop.m import *
        class Guest(User):
            name = "guest"  # => name: write shop/m.py:User.name
            def __init__(self):
                self.title = "none"  # => title: write shop/m.py:User.title
                self.visits = 0  # => visits: none
    """,
    "unions and patterns": """
        from shop.m import *
        def f(x: User | Cart, y):
            x.name  # => name: read shop/m.py:Cart.name shop/m.py:User.name
            if isinstance(x, Cart):
                x.name  # => name: read shop/m.py:Cart.name; x: none
            match y:
                case User(name=n): ...  # => name: read shop/m.py:User.name
                case Size.SMALL: ...  # => SMALL: read shop/m.py:Size.SMALL
    """,
    "names that must not resolve": """
        import os
        from elsewhere import count, proxy  # => count: none
        from .missing import sell  # => sell: import possible
        from shop.m import LIMIT, User
        def f(LIMIT, thing, user: User):
            print(LIMIT, count)  # => LIMIT: none; count: none
            os.name  # => name: none
            thing.name  # => name: read possible
            proxy.name  # => name: read possible
            title = user.title
            return [title for User in thing if User]  # => title: none; User: none
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_uses(tmp_path, case):
    References(tmp_path, SHOP | {"app.py": CASES[case]}).check()


def test_declarations(tmp_path):
    found = References(tmp_path, SHOP)
    assert found.kinds("shop/m.py") == {
        "LIMIT": "constant",
        "count": "variable",
        "Size.SMALL": "enum_member",
        "User.name": "field",
        "Cart.name": "field",
        "Buyers": "type_alias",
        "Pair": "type_alias",
    }
    by_key = {each.end.key: each for each in found.declarations["shop/m.py"]}
    assert by_key["LIMIT"].doc == "The most items in a cart."
    assert by_key["count"].doc == "How many were sold."
    assert by_key["Cart.name"].parent.key == "Cart"
    lines = found.lines["shop/m.py"]
    assert [lines[n - 1][c - 1 :] for n, c in by_key["User.title"].names_at] == [
        "title(self):",
        "title(self, value): ...",
    ]


def test_columns_count_characters_however_a_file_is_saved(tmp_path):
    text = 'é = 1\ndef größe():\n\treturn "😀", é, größe\n'
    saved = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    found = References(tmp_path, {"a.py": saved})
    assert [each.names_at for each in found.declarations["a.py"]] == [[(2, 5)], [(1, 1)]]
    assert [(each.line, each.column, each.source.key) for each in found.occurrences["a.py"]] == [
        (3, 14, "größe"),
        (3, 17, "größe"),
    ]


def test_an_empty_collection_does_not_hide_its_annotation(tmp_path):
    source = """
        class Item:
            price = 0

        def total():
            items: list[Item] = []
            return [each.price for each in items]  # => price: read a.py:Item.price
    """
    References(tmp_path, {"a.py": source}).check()
