"""Rust's module tree, `use` declarations and Cargo manifests."""

from support.building import build_repo, rebuild
from support.repos import write


def package(name, rest="", edition='edition = "2021"'):
    return f'[package]\nname = "{name}"\n{edition}\n{rest}'


def test_module_tree(tmp_path):
    graph = build_repo(
        tmp_path,
        {
            "Cargo.toml": package("my-app"),
            "src/lib.rs": """
                // mod commented;
                const TEXT: &str = "} mod quoted; {";
                pub mod net;
                #[path = "odd/place.rs"]
                mod moved;
                mod outer { pub mod inner; pub fn around() {} }
                mod gone;
                pub use net::{tcp::{self, dial as connect}, *};
                fn top() { moved::below::deep(); outer::inner::go(); }
            """,
            "src/net.rs": "pub mod tcp; pub type Port = crate::outer::inner::N; pub fn ping() {}",
            "src/net/tcp.rs": """
                pub fn dial() { super::ping(); super::super::top(); self::own() }
                fn own() {}
                mod tests { use super::*; fn sees() { own() } }
                mod apart { fn blind() { own() } }
            """,
            "src/odd/place.rs": "pub mod below;",
            "src/odd/below.rs": "pub fn deep() { crate::top() }",
            "src/outer/inner/mod.rs": "pub struct N; pub fn go() { super::around() }",
            "src/main.rs": "use my_app::{connect, Port};\nfn main() { connect(); my_app::ping() }",
            "src/bin/tool.rs": "fn top() {} fn main() { crate::top(); my_app::tcp::dial() }",
            "tests/it.rs": "mod common; fn mine() {} fn run() { common::set_up() }",
            "examples/demo.rs": "use my_app::net; use net::*; use tcp::*; fn main() { dial() }",
            "tests/common.rs": "pub fn set_up() { crate::mine() }",
        },
    )
    tcp = "src/net/tcp.rs"
    assert graph.edges("calls") == {
        ("src/lib.rs:top", "src/odd/below.rs:deep"),
        ("src/lib.rs:top", "src/outer/inner/mod.rs:go"),
        (f"{tcp}:dial", "src/net.rs:ping"),
        (f"{tcp}:dial", "src/lib.rs:top"),
        (f"{tcp}:dial", f"{tcp}:own"),
        (f"{tcp}:tests.sees", f"{tcp}:own"),
        ("src/odd/below.rs:deep", "src/lib.rs:top"),
        ("src/outer/inner/mod.rs:go", "src/lib.rs:outer.around"),
        ("src/main.rs:main", f"{tcp}:dial"),
        ("src/main.rs:main", "src/net.rs:ping"),
        ("src/bin/tool.rs:main", "src/bin/tool.rs:top"),
        ("src/bin/tool.rs:main", f"{tcp}:dial"),
        ("examples/demo.rs:main", f"{tcp}:dial"),
        ("tests/it.rs:run", "tests/common.rs:set_up"),
        ("tests/common.rs:set_up", "tests/it.rs:mine"),
    }
    assert graph.targets("src/main.rs", "imports") == {tcp, "src/net.rs"}
    assert [note.reason for note in graph.report.unresolved_imports] == [
        "line 7: no file for mod gone"
    ]


def test_workspace(tmp_path):
    needs = """
[dependencies]
my-core.workspace = true
short = { path = "../long", package = "long-name" }
log = "0.4"
[target.'cfg(unix)'.dev-dependencies]
forked = "1"
"""
    root = """[workspace]
members = ["crates/*"]
[workspace.dependencies]
my-core = { path = "crates/core" }
[patch.crates-io]
forked = { path = "crates/forked" }
"""
    files = {
        "Cargo.toml": b"\xef\xbb\xbf" + root.replace("\n", "\r\n").encode(),
        "crates/app/Cargo.toml": package("app", needs, "edition.workspace = true"),
        "crates/app/src/main.rs": """
            use kernel::shout;
            fn main() { kernel::f(); ::short::f(); forked::f(); log::f(); shout!(); }
        """,
        "crates/core/Cargo.toml": package("my-core", '[lib]\nname = "kernel"\npath = "k.rs"'),
        "crates/core/k.rs": "pub fn f() {}\n#[macro_export]\nmacro_rules! shout { () => {} }",
    }
    for folder, name in (("long", "long-name"), ("forked", "forked"), ("log", "log")):
        files[f"crates/{folder}/Cargo.toml"] = package(name)
        files[f"crates/{folder}/src/lib.rs"] = "pub fn f() {}"
    expected = {"core/k.rs:f", "core/k.rs:shout", "long/src/lib.rs:f", "forked/src/lib.rs:f"}
    main = "crates/app/src/main.rs:main"
    assert build_repo(tmp_path, files).targets(main) == {f"crates/{each}" for each in expected}
    write(
        tmp_path, {"crates/app/Cargo.toml": package("app", '[dependencies]\nlog.path = "../log"')}
    )
    assert rebuild(tmp_path).targets(main) == {"crates/log/src/lib.rs:f"}


def test_only_the_2015_edition_starts_paths_at_the_root(tmp_path):
    files = {
        "Cargo.toml": package("old", edition=""),
        "src/lib.rs": "mod a; mod b;",
        "src/a.rs": "use b::g; fn f() { g(); ::b::h() }",
        "src/b.rs": "pub fn g() {} pub fn h() {}",
    }
    assert build_repo(tmp_path, files).targets("src/a.rs:f") == {"src/b.rs:g", "src/b.rs:h"}
    write(tmp_path, {"Cargo.toml": package("new")})
    assert rebuild(tmp_path).targets("src/a.rs:f") == set()


def test_a_glob_takes_private_names_only_from_an_enclosing_module(tmp_path):
    source = "use crate::net::*; fn f() { hidden() }"
    files = {"src/lib.rs": "mod net; mod out;", "src/net.rs": "mod tcp; fn hidden() {}"}
    graph = build_repo(tmp_path, files | {"src/net/tcp.rs": source, "src/out.rs": source})
    assert graph.edges("calls") == {("src/net/tcp.rs:f", "src/net.rs:hidden")}


def test_macros_are_visible_by_position(tmp_path):
    files = {
        "src/lib.rs": "#[macro_use] mod macros; mod a;",
        "src/macros.rs": "macro_rules! wide {} mod m { macro_rules! narrow {} }",
        "src/a.rs": "fn g() { macro_rules! own {} } fn f() { wide!(); narrow!(); own!() }",
    }
    assert build_repo(tmp_path, files).targets("src/a.rs:f") == {"src/macros.rs:wide"}


def test_a_bad_manifest_is_reported_and_cycles_end(tmp_path):
    files = {
        "Cargo.toml": "[package",
        "src/lib.rs": '#[path = "lib.rs"] mod again; mod a; pub use a::*; fn f() { g(); h() }',
        "src/a.rs": "pub use super::*; pub use self::h as h; pub fn g() {}",
    }
    graph = build_repo(tmp_path, files)
    assert graph.targets("src/lib.rs:f") == {"src/a.rs:g"}
    assert "not valid TOML" in graph.skipped["Cargo.toml"]
