"""What each use of a name refers to in Java. `support.references` explains the comments."""

import pytest

from support.references import References

SHOP = {
    "m/U.java": """
        package m; // => m: none
        public class U implements Named { // => Named: inherit m/Named.java:Named
            /** The most items in a cart. */
            public static final int LIMIT = 10, LEAST = 0; // => LIMIT: none
            public static int count;
            public String name;
            private int secret;
            public U(String name) { this.name = name; } // => name: write m/U.java:U.name
            public String title() { return name; } // => name: read m/U.java:U.name
            int tell() { return secret++; } // => secret: write m/U.java:U.secret
            public static U of() { return null; }
            public static class Box<T> { public T item; } // => T: none
        }
    """,
    "m/Named.java": "package m;\npublic interface Named { int MOST = 1; String title(); }\n",
    "m/Size.java": "package m;\npublic enum Size { SMALL, LARGE }\n",
    "m/P.java": "package m;\npublic record P(int x, U... rest) {}\n",
    "m/Tag.java": """
        package m;
        public @interface Tag { int most() default U.LIMIT; } // => LIMIT: read m/U.java:U.LIMIT
    """,
}

CASES = {
    "fields": """
        void f(U u, U.Box<U> b) { // => Box: type m/U.java:U.Box
            u.name = ""; // => u: none; name: write m/U.java:U.name
            U.count += 1; // => count: write m/U.java:U.count
            f(U.MOST); // => MOST: read m/Named.java:Named.MOST
            f(b.item.name); // => item: read m/U.java:U.Box.item; name: read m/U.java:U.name
            new U.Box<U>(); // => Box: call m/U.java:U.Box
        }
    """,
    "case labels": """
        static final int SMALL = 1;
        void f(Size size, int n) {
            switch (size) { case SMALL: } // => SMALL: read m/Size.java:Size.SMALL
            switch (n) { case SMALL -> {} } // => SMALL: read A.java:A.SMALL
        }
    """,
    "records": """
        int f(P p) { return p.x(); } // => x: call m/P.java:P.x
        record R(int y) {
            int twice() { return y * 2; } // => y: read A.java:A.R.y
        }
    """,
    "annotations": """
        static final int most = 1;
        @Tag(most = 2) int a; // => Tag: decorate m/Tag.java:Tag; most: write m/Tag.java:Tag.most
        @Other(most) int b; // => most: read A.java:A.most
        @Other(most = 2) int c; // => most: write possible
        java.util.List<@Tag U> d; // => Tag: decorate m/Tag.java:Tag
        enum E { @Tag ONE } // => Tag: decorate m/Tag.java:Tag
        void f() { for (@Tag U u : d) {} } // => Tag: decorate m/Tag.java:Tag
    """,
    "method references": """
        Object a = U::of; // => U: value m/U.java:U; of: value m/U.java:U.of
        Object b = Named::title; // => title: value m/Named.java:Named.title
        Object c = U::title; // => title: value m/U.java:U.title
        Object d = U::new; // => U: value m/U.java:U
    """,
    "locals, labels and private members": """
        int secret, n;
        class B extends U { int f() { return secret; } } // => secret: read A.java:A.secret
        void f(int n) { n++; } // => n: none
        void g() { n: for (;;) { break n; } } // => n: none
        void h() { Runnable r = n -> n; } // => n: none
        void i(Other o) { o.n = 1; } // => n: write possible
        void j() { try (n) {} } // => n: read A.java:A.n
    """,
    "overloads in two classes": """
        class B { void put(int n) {} }
        class C extends B { void put(int n, int m) {} }
        void f(C c) {
            c.put(1); // => put: call A.java:A.B.put
            c.put(1, 2); // => put: call A.java:A.C.put
            run(c::put); // => put: read possible
        }
    """,
    "sealed types": """
        sealed interface S permits T {} // => T: type A.java:A.T
        record T() implements S {} // => S: inherit A.java:A.S
    """,
}


@pytest.mark.parametrize("body", CASES.values(), ids=CASES)
def test_uses(tmp_path, body):
    References(tmp_path, SHOP | {"A.java": f"import m.*;\nclass A {{{body}}}\n"}).check()


def test_imports(tmp_path):
    user = """
        import java.util.List; // => List: none
        import m.U.Box; // => U: import m/U.java:U; Box: import m/U.java:U.Box
        import static m.U.LIMIT; // => LIMIT: import m/U.java:U.LIMIT
        import static m.U.of; // => of: import m/U.java:U.of
        import static m.Size.*; // => Size: import m/Size.java:Size
        import static other.Names.count; // => Names: none
        class A {
            List<Box> a = of(); // => List: none; Box: type m/U.java:U.Box; of: call m/U.java:U.of
            int b = LIMIT; // => LIMIT: read m/U.java:U.LIMIT
            Object c = LARGE; // => LARGE: read m/Size.java:Size.LARGE
            int d = count; // => count: read possible
        }
    """
    module = "module shop { uses m.Named; } // => Named: type m/Named.java:Named; shop: none\n"
    References(tmp_path, SHOP | {"A.java": user, "module-info.java": module}).check()


def test_declarations(tmp_path):
    found = References(tmp_path, SHOP)
    assert found.kinds("m/U.java") == {
        **dict.fromkeys(("U.LIMIT", "U.LEAST"), "constant"),
        **dict.fromkeys(("U.count", "U.name", "U.secret", "U.Box.item"), "field"),
    }
    assert found.kinds("m/Named.java") == {"Named.MOST": "constant"}
    assert found.kinds("m/Size.java") == {"Size.SMALL": "enum_member", "Size.LARGE": "enum_member"}
    assert found.kinds("m/P.java") == {"P.x": "field", "P.rest": "field"}
    docs = {each.end.key: each.doc for each in found.declarations["m/U.java"]}
    assert docs["U.LIMIT"] == "The most items in a cart."
    for path, declarations in found.declarations.items():
        for each in declarations:
            ((line, column),) = each.names_at
            assert found.lines[path][line - 1].startswith(each.name, column - 1)


def test_a_kotlin_class_of_the_project_is_a_use(tmp_path):
    user = """
        import k.Tool;  // => Tool: import k/Tool.kt:Tool
        import outside.Till;  // => Till: none
        class A { Tool t; Till u; }  // => Tool: type k/Tool.kt:Tool; Till: none
    """
    References(tmp_path, {"k/Tool.kt": "package k\nclass Tool", "A.java": user}).check()
