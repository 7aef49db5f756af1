"""Projects of any size in shapes where careless linking is quadratic or worse.

In each, part `i` defines `f<i>` and calls the next part's, so a shape of size `n` has a ring of `n`
calls. `benchmarks/growth.py` times the same shapes.
"""

SHAPES = {}

CARGO = {"Cargo.toml": '[package]\nname = "x"\nedition = "2021"\n'}


def shape(make):
    SHAPES[make.__name__] = make
    return make


def parts(n, path, text):
    """A file for each part. In both templates `@` is its number and `^` the next one's."""
    return {_fill(path, i, n): _fill(text, i, n) for i in range(n)}


def lines(n, text):
    return "".join(_fill(text, i, n) + "\n" for i in range(n))


def _fill(template, i, n):
    return template.replace("@", str(i)).replace("^", str((i + 1) % n))


@shape
def csharp_partial_class(n):
    text = "namespace N;\npartial class P { void f@() { f^(); } }\n"
    return parts(n, "d@/P@.cs", text) | {"App.csproj": "<Project />\n"}


@shape
def csharp_partial_class_with_bases(n):
    text = "namespace N;\npartial class P : I, IDisposable { void f@() { f^(); } }\n"
    return parts(n, "P@.cs", text) | {"I.cs": "namespace N;\ninterface I {}\n"}


@shape
def ruby_reopened_class(n):
    return parts(n, "lib/d@/m@.rb", "class App < Base\n def f@\n  f^\n end\nend\n")


@shape
def swift_extensions(n):
    text = "extension App: Codable { func f@() { f^() } }\n"
    return parts(n, "E@.swift", text) | {"App.swift": "struct App {}\n"}


@shape
def swift_extensions_of_an_outside_type(n):
    return parts(
        n, "E@.swift", "extension UIView { func g@() {} }\nfunc f@(v: UIView) { f^(v: v) }\n"
    )


@shape
def go_methods_in_many_files(n):
    text = "package api\nfunc (c *Client) f@() { c.f^() }\n"
    return parts(n, "op@.go", text) | {"client.go": "package api\ntype Client struct{}\n"}


@shape
def go_interfaces_with_the_same_names(n):
    text = (
        'package p@\nimport next "m/p^"\ntype Item struct{}\n'
        "type Store interface { Close() error; Get() *Item }\n"
        "type DB struct{}\nfunc (DB) Close() error\nfunc (DB) Get() *Item\n"
        "func f@() { next.f^() }\n"
    )
    return parts(n, "p@/p.go", text) | {"go.mod": "module m\n"}


@shape
def kotlin_wildcard_imports(n):
    files = parts(n, "p@/F.kt", "package p@\nclass C@\nfun g@() {}\nfun C@.h@() {}\n")
    functions = lines(n, "fun f@(c: C@) { g@(); c.h@(); f^(C^()) }")
    return files | {"Main.kt": "package app\n" + lines(n, "import p@.*") + functions}


@shape
def java_wildcard_imports(n):
    files = parts(n, "p@/C@.java", "package p@;\npublic class C@ { static void g@() {} }\n")
    imports = lines(n, "import p@.*;\nimport static p@.C@.*;")
    methods = lines(n, "void f@(C@ c) { g@(); f^(null); }")
    return files | {"Main.java": f"package app;\n{imports}class Main {{\n{methods}}}\n"}


_CSHARP_NAMESPACE = "namespace N@;\nclass C@ { public static void f@() { C^.f^(); } }\n"


@shape
def csharp_global_usings(n):
    return parts(n, "C@.cs", _CSHARP_NAMESPACE) | {"Usings.cs": lines(n, "global using N@;")}


@shape
def csharp_global_using_in_each_file(n):
    return parts(n, "C@.cs", "global using N@;\n" + _CSHARP_NAMESPACE)


@shape
def python_star_imports(n):
    files = parts(n, "pkg/m@.py", "from pkg import *\ndef f@():\n    f^()\n    print()\n")
    return files | {"pkg/__init__.py": lines(n, "from .m@ import *")}


@shape
def typescript_export_star(n):
    text = 'import { f^ } from "./index";\nexport function f@() { f^(); }\n'
    return parts(n, "m@.ts", text) | {"index.ts": lines(n, 'export * from "./m@";')}


_RUST_MODULE = (
    "use super::*; pub struct S; impl S { pub fn new() -> S { S } } "
    "pub fn f@() { S::new(); f^(); drop(1); }"
)


@shape
def rust_globs(n):
    root = lines(n, "pub mod m@;\npub use m@::*;")
    return CARGO | parts(n, "src/m@.rs", _RUST_MODULE) | {"src/lib.rs": root}


@shape
def rust_globs_in_one_file(n):
    return CARGO | {"src/lib.rs": lines(n, "pub mod m@ { " + _RUST_MODULE + " }\npub use m@::*;")}


@shape
def rust_functions_of_one_name(n):
    text = (
        "pub struct S; impl S { pub fn new() -> S { S } }\n"
        "impl crate::Run for S { fn run(&self) {} }\n"
        "impl From<S> for crate::Error { fn from(s: S) -> Self { crate::Error } }\n"
        "pub fn f@() { S::new().run(); crate::Error::from(S); crate::m^::f^(); }\n"
    )
    root = "pub struct Error;\npub trait Run { fn run(&self); }\n" + lines(n, "pub mod m@;")
    return CARGO | parts(n, "src/m@.rs", text) | {"src/lib.rs": root}


@shape
def c_umbrella_header(n):
    sources = parts(n, "c@.c", '#include "all.h"\nvoid f@(void) { f^(); }\n')
    return sources | parts(n, "h@.h", "void f@(void);\n") | {"all.h": lines(n, '#include "h@.h"')}


@shape
def cpp_umbrella_header_in_a_cycle(n):
    text = '#include "h@.h"\nstatic void helper() {}\nvoid f@() { helper(); f^(); }\n'
    headers = parts(n, "h@.h", '#include "all.h"\nvoid f@();\n')
    return parts(n, "c@.cpp", text) | headers | {"all.h": lines(n, '#include "h@.h"')}
