"""Where a language's rules record only some uses, the rest are possible and none is wrong."""

import pytest

from support.references import References

FILES = {
    "a.cs": """
        class Box<T> { public U Take<U>() => default; }
        class A {
            void F(Box<int> box, dynamic other) {  // => Box: type a.cs:Box
                box.Take<int>();  // => Take: call a.cs:Box.Take
                other.Take<int>();  // => Take: call possible
            }
        }
    """,
    "a.kt": """
        class Box { fun open() {} }
        fun f(box: Box, other: Unknown) {  // => Box: type a.kt:Box
            box.open()  // => open: call a.kt:Box.open
            other.open()  // => open: call possible
        }
    """,
    "a.swift": """
        class Box { func open() {} }
        func f(box: Box, other: Unknown) {
            box.open()  // => open: call a.swift:Box.open
            other.open()  // => open: call possible
        }
    """,
    "a.rs": """
        enum Size { Exactly(u8) }
        fn load() {}
        fn f() {
            load();  // => load: call a.rs:load
            Size::Exactly(1);  // => Exactly: call a.rs:Size.Exactly
        }
    """,
}


@pytest.mark.parametrize("path", FILES)
def test_uses(tmp_path, path):
    References(tmp_path, {path: FILES[path]}).check()
