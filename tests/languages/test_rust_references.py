"""What each use of a name refers to in Rust. `support.references` explains the comments."""

from support.references import References

SHOP = """
    /// The most items.
    pub const LIMIT: usize = 10;
    pub static mut SOLD: u8 = 0;
    pub type Carts = [Cart; LIMIT];  // => Cart: type m.rs:Cart; LIMIT: read m.rs:LIMIT
    pub enum Size { Small, Exactly(u8), Between { size: u8 } }
    pub struct Cart {
        /// How many it holds.
        #[doc(hidden)]
        pub size: u8,
        pub r#type: Size,
    }
    pub trait Keyed { type Key; }
    impl Keyed for Cart { type Key = u8; }  // => Keyed: inherit m.rs:Keyed
    impl Cart {
        pub const EMPTY: u8 = 0;
        pub fn size(&self) -> u8 { self.size }  // => size: read m.rs:Cart.size
    }
    pub fn load() {}
"""

USES = """
    mod m;
    use m::{Cart as Basket, LIMIT};  // => Cart: import m.rs:Cart; LIMIT: import m.rs:LIMIT; m: none
    use crate::m::{load, Size::{self, Small}};  // => load: import m.rs:load; Size: import m.rs:Size; Small: import m.rs:Size.Small
    macro_rules! twice { () => { load() } }  // => load: read possible

    fn f(mut c: Basket, all: m::Carts, other: Outside) {  // => Basket: type m.rs:Cart; Carts: type m.rs:Carts
        c.size += c.size();  // => size: write m.rs:Cart.size; size: call m.rs:Cart.size
        other.r#type = c.r#type;  // => type: write possible; type: read m.rs:Cart.type
        let size = Basket::EMPTY;  // => EMPTY: read m.rs:Cart.EMPTY; size: none
        Basket { size, ..c };  // => size: write m.rs:Cart.size; Basket: call m.rs:Cart
        Size::Between { size: size };  // => size: write m.rs:Size.Between.size
        Size::Exactly(1);  // => Exactly: call m.rs:Size.Exactly
        match other {
            Size::Between { size } | Size::Exactly(size) => size,  // => size: read m.rs:Size.Between.size; Exactly: read m.rs:Size.Exactly
            Small | 0..=LIMIT => 0,  // => Small: read m.rs:Size.Small; LIMIT: read m.rs:LIMIT
        };
        println!("{LIMIT} {{LIMIT}} {load}", load = all[0].size);  // => LIMIT: read m.rs:LIMIT; size: read m.rs:Cart.size; load: write possible
        assert_eq!(c.size, "{LIMIT}");  // => LIMIT: none
        twice!();  // => twice: call lib.rs:twice
    }
    fn g<Basket, const LIMIT: usize>(c: Basket) { LIMIT; }  // => Basket: none; LIMIT: none
"""


def test_uses_and_declarations(tmp_path):
    found = References(tmp_path, {"m.rs": SHOP, "lib.rs": USES})
    found.check()
    assert found.kinds("lib.rs") == {}
    assert found.kinds("m.rs") == {
        "LIMIT": "constant",
        "SOLD": "variable",
        "Carts": "type_alias",
        "Size.Small": "enum_member",
        "Size.Exactly": "enum_member",
        "Size.Between": "enum_member",
        "Size.Between.size": "field",
        "Cart.size": "field",
        "Cart.type": "field",
        "Keyed.Key": "type_alias",
        "Cart.Key": "type_alias",
        "Cart.EMPTY": "constant",
    }
    docs = {each.end.key: each.doc for each in found.declarations["m.rs"] if not each.has_node}
    assert (docs["LIMIT"], docs["Cart.size"]) == ("The most items.", "How many it holds.")
