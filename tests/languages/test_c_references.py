"""What each use of a name refers to in C. `support.references` explains the comments."""

import pytest

from support.references import References

SHOP = {
    "m.h": """
        #ifndef M_H
        #define M_H
        #define LIMIT 10  // => LIMIT: none
        #define twice(size) ((size) * LIMIT)  // => size: none; LIMIT: read m.h:LIMIT
        typedef unsigned Id;
        typedef struct Till Till;  // => Till: type m.c:Till; Till: type m.c:Till
        typedef struct { int x, y; } Point;
        enum Size { SMALL, LARGE = SMALL + 1 };  // => SMALL: read m.h:Size.SMALL; LARGE: none
        struct cart {
            Id size;  // => Id: type m.h:Id; size: none
            Point corners[LIMIT];  // => LIMIT: read m.h:LIMIT
            union { int cents; float euros; };
            struct cart *(*next)(int size);  // => cart: type m.h:cart; size: none
        };
        extern int sold;  // => sold: import m.c:sold
        struct cart *load(Id id);  // => load: import m.c:load
        #endif
    """,
    "m.c": """
        #include "m.h"
        struct Till { int cash; };
        int sold = 0;  // => sold: none
        static const int secret = 1;
        struct cart *load(Id id) { sold++; }  // => sold: write m.c:sold; load: none
    """,
}

CASES = {
    "fields": """
        int f(struct cart *c, Point p, Till *till) {  // => Point: type m.h:Point; Till: type m.c:Till
            c->size = p.x;  // => size: write m.h:cart.size; x: read m.h:Point.x
            c->corners[0].y++;  // => y: write m.h:Point.y
            c->next(1)->cents;  // => next: call m.h:cart.next; cents: read m.h:cart.cents
            return load(1)->size;  // => load: call m.c:load; size: read m.h:cart.size
        }
    """,
    "designated initialisers": """
        struct cart a = { .size = 1, .corners = { { .x = 1 } } };  // => size: write m.h:cart.size; x: write m.h:Point.x
        struct cart b = { .corners[SMALL].y = 1 };  // => SMALL: read m.h:Size.SMALL; y: write m.h:Point.y
        Point f(void) { return (Point){ .x = 1 }; }  // => x: write m.h:Point.x
        struct other c = { .size = 1 };  // => size: write possible
    """,
    "globals and constants": """
        static void *hook = load;  // => load: value m.c:load
        int f(void) {
            sold = twice(LARGE);  // => sold: write m.c:sold; twice: call m.h:twice; LARGE: read m.h:Size.LARGE
            return sizeof(Id) + secret;  // => Id: read m.h:Id; secret: read possible
        }
    """,
    "the preprocessor": """
        #include <sys/load.h>  // => load: none
        #define SIZE(c) (load(c)->size + sold)  // => load: call m.c:load; size: read possible; sold: read possible
        #if LIMIT > 1  // => LIMIT: read m.h:LIMIT
        #endif
        #if 0
        void old(void) { load(LIMIT); }  // => load: call possible; LIMIT: read m.h:LIMIT
        #endif
    """,
    "namesakes": """
        int f(int sold, int (*load)(void), Other o) {  // => sold: none
            load();  // => load: none
            goto size;  // => size: none
            return sold + o.size;  // => sold: none; size: read possible
        }
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_uses(tmp_path, case):
    References(tmp_path, SHOP | {"use.c": '        #include "m.h"' + CASES[case]}).check()


def test_a_header_that_is_not_included_declares_nothing(tmp_path):
    source = "Id a = LIMIT;  // => Id: type possible; LIMIT: read possible"
    References(tmp_path, SHOP | {"use.c": source}).check()


def test_declarations(tmp_path):
    found = References(tmp_path, SHOP)
    assert found.kinds("m.c") == {"Till.cash": "field", "sold": "variable", "secret": "constant"}
    fields = ["Point.x", "Point.y", "cart.size", "cart.corners", "cart.cents", "cart.euros"]
    assert found.kinds("m.h") == dict.fromkeys([*fields, "cart.next"], "field") | {
        "LIMIT": "constant",
        "Id": "type_alias",
        "Size.SMALL": "enum_member",
        "Size.LARGE": "enum_member",
    }
    for path in SHOP:
        for each in found.declarations[path]:
            ((line, column),) = each.names_at
            assert found.lines[path][line - 1].startswith(each.name, column - 1)
