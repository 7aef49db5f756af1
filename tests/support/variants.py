"""A project in several languages, in which each file has several versions. None is "absent"."""

VERSIONS = {
    # Python: bodies, lines, names, bases, return types, re-exports, shadowing, a waiting import.
    "pkg/base.py": [
        "class Base:\n    def run(self): ...\nclass Other:\n    def run(self): ...\n",
        "#\n#\nclass Base:\n    def run(self): ...\nclass Other:\n    def run(self): ...\n",
        "class Base:\n    def ran(self): ...\nclass Other:\n    def run(self): ...\n",
        "class Other:\n    def run(self): self.stop()\n    def stop(self): ...\n",
        "class Base(:\n",
        None,
    ],
    "pkg/base/__init__.py": [None, "class Base:\n    def run(self): ...\n"],
    "pkg/make.py": [
        "from .base import *\nclass Job(Base): ...\ndef make() -> Job: ...\n",
        "from .base import *\nclass Job(Other): ...\ndef make() -> Job: ...\n",
        "from .base import *\nclass Job(Base): ...\ndef make() -> Other: ...\n",
        "from .base import *\nclass Job(Base): ...\ndef make(): return Job()\n",
    ],
    "pkg/__init__.py": ["from .make import make\n", "from .late import make\n", "", None],
    # What a name refers to can change while its value does not.
    "pkg/limits.py": [
        "MOST = 1\nclass Rule:\n    size = 1\n",
        "#\n#\nMOST = 1\nclass Rule:\n    size = 1\n",
        "MOST: TypeAlias = 1\nclass Rule:\n    def __init__(self): self.size = 1\n",
        "from .base import Base as MOST\nclass Rule:\n    def size(self): ...\n",
        "MOST = 1\nclass Old:\n    size = 1\nRule = Old\n",
    ],
    "pkg/checks.py": ["from .limits import *\ndef check(): return Rule(size=MOST).size\n"],
    "pkg/late.py": [None, "def make(): ...\n"],
    "app.py": [
        "from pkg import make\nimport extra\ndef main():\n    make().run()\n    extra.go()\n"
    ],
    "tests/test_app.py": ["import app\ndef test(): app.main()\n", "def test(): ...\n", None],
    "lib2/extra.py": ["def go(): ...\n", None],
    "pyproject.toml": [
        '[project]\nname = "one"\n',
        '[project]\nname = "two"\n[tool.pytest.ini_options]\npythonpath = ["lib2"]\n',
        "[broken",
    ],
    # TypeScript: path aliases, inherited settings and a barrel.
    "web/tsconfig.json": [
        '{"compilerOptions": {"paths": {"@/*": ["./a/*"]}}}',
        '{"compilerOptions": {"paths": {"@/*": ["./b/*"]}}}',
        '{"extends": "./shared.json"}',
        None,
    ],
    "web/shared.json": ['{"compilerOptions": {"paths": {"@/*": ["./b/*"]}}}', "{}", None],
    # A bundler's alias, a glob, and components that are registered or found by their files.
    "site/vite.config.js": [
        "// unplugin-vue-components\nexport default { alias: { '@': '/src/components' } };\n",
        "export default { alias: { '@': '/src' } };\n",
        None,
    ],
    "site/src/Page.vue": [
        "<script>import '@/Card.vue'; import.meta.glob('./components/*')</script><Card /><Tag />\n"
    ],
    "site/src/components/Card.vue": ["<p />\n", None],
    "site/src/components/Tag.vue": [None, "<p />\n"],
    "site/src/start.js": [
        "import A from './components/Card.vue';\napp.component('Tag', A);\n",
        "import A from './components/Tag.vue';\napp.component('Tag', A);\n",
        None,
    ],
    "web/a/ui.ts": ["export function draw() {}\n", "export * from '../b/ui';\n", None],
    "web/b/ui.ts": ["export function draw() {}\n", "export function drew() {}\n"],
    "web/main.ts": ["import { draw } from '@/ui';\nexport function start() { draw(); }\n"],
    # Go: one package in several files, and methods apart from their type.
    "go.mod": ["module example.test/m\n", "module example.test/other\n"],
    "store/type.go": ["package store\ntype DB struct{}\nfunc Open() *DB { return nil }\n"],
    "store/get.go": ["package store\nfunc (d *DB) Get() {}\n", "package store\n", None],
    "store/more.go": [None, "package store\nfunc (d *DB) Get() {}\n"],
    # A type implements an interface that it never names, by way of an alias in a third file.
    "store/put.go": [
        "package store\nfunc (d *DB) Put(k string) {}\n",
        "package store\nfunc (d *DB) Put(k *string) {}\n",
    ],
    "api/api.go": [
        "package api\ntype Getter interface{ Get() }\ntype Putter interface{ Put(Key) }\n",
        "package api\ntype Getter interface{ Get() int }\ntype Putter interface{ Put(Key) }\n",
        "package api\ntype Getter interface{ Get() }\ntype Putter interface{ Getter; error }\n",
        None,
    ],
    "api/key.go": ["package api\ntype Key = string\n", "package api\ntype Key = *string\n", None],
    "cmd/main.go": [
        'package main\nimport "example.test/m/store"\nfunc main() { store.Open().Get() }\n'
    ],
    # Java: a class of the same package hides one from a wildcard import.
    "j/a/Main.java": ["package a;\nimport b.*;\nclass Main { void go() { new Tool().use(); } }\n"],
    "j/a/Tool.java": [None, "package a;\nclass Tool { void use() {} }\n"],
    "j/b/Tool.java": [
        "package b;\npublic class Tool { public void use() {} }\n",
        "package c;\npublic class Tool { public void use() {} }\n",
    ],
    # Kotlin: a property gains code, and a parameter stops being one, while their values stay.
    "k/Box.kt": [
        "class Box(val size: Int, n: Int) { val most: Int = 1 }\n",
        "class Box(val size: Int, n: Int) { val most: Int get() = 1 }\n",
        "class Box(size: Int, n: Int) { val size: Int = 1\n val most: Int = 1 }\n",
    ],
    "k/Use.kt": ["fun pack() = Box(size = 1, n = 2).most\n"],
    # Java's getters for Kotlin's properties, and a class that moves from one language to the other.
    "k/Crate.java": [
        "class Crate { Box box; int go() { return box.getMost() + UseKt.pack(); } }\n",
        None,
    ],
    "k/Ship.kt": ["fun ship() = Crate().go()\n", "class Crate {\n fun go() = 1\n}\n"],
    # Rust: the module tree, and an impl block in another file.
    "rs/Cargo.toml": ['[package]\nname = "rs"\nedition = "2021"\n'],
    "rs/src/lib.rs": [
        "mod more;\npub struct S;\npub fn go(s: S) { s.step(); }\n",
        "pub struct S;\npub fn go(s: S) { s.step(); }\n",
    ],
    "rs/src/more.rs": ["use crate::S;\nimpl S { pub fn step(&self) {} }\n", None],
    # C: linkage by name across files.
    "c/main.c": ['#include "util.h"\nint main(void) { return help() + MOST + box.size; }\n'],
    "c/util.h": [
        "int help(void);\n#define MOST 1\nextern struct B { int size; } box;\n",
        "int help(void);\nenum { MOST };\nextern struct B box;\n",
        None,
    ],
    "c/util.c": [
        "int help(void) { return 0; }\nstruct B box;\n",
        "static int help(void) { return 0; }\n",
    ],
    # Ruby and PHP: fields and constants, which bind no value.
    "rb/base.rb": ["class Base\n  attr_writer :size\nend\n", "class Base\nend\n"],
    "rb/big.rb": ["class Big < Base\n  def grow = self.size = @size\nend\n"],
    "php/base.php": [
        "<?php class Base { const MOST = 1; function __construct(public $size) {} }\n",
        "<?php class Base { function __construct($size) {} }\n",
    ],
    "php/use.php": ["<?php new Base(size: Base::MOST);\n"],
    "README.md": ["# One\n\nSee [the app](app.py) and [late](pkg/late.py).\n", "# Two\n", None],
    ".agentteam-insightignore": [None, "pkg/make.py\n", "store/\nj/b/\n"],
}

FIRST = {path: versions[0] for path, versions in VERSIONS.items() if versions[0] is not None}

_SHOUT = "public static class Text { public static void Shout(this %s s) {} }"
# Few enough that every version of every file is tried.
BY_LANGUAGE = {
    "csharp": {
        "App.csproj": ["<Project />", '<Project><Using Include="B" /></Project>'],
        "Usings.cs": ["global using A;", "global using static B.Text;", None],
        "App.cs": ['class App { void F() => "a".Shout(); }'],
        "A.cs": [f"namespace A; {_SHOUT % each}" for each in ("string", "int")],
        "B.cs": [f"namespace {each}; {_SHOUT % 'string'}" for each in ("B", "System")],
    },
    "cpp": {
        "a.h": [f"struct A {{ A(); }};\nclass C {{ C(A&); A{each} a; }};\n" for each in ("", "&")],
        "a.cc": ['#include "a.h"\nC::C(A& x) : a(x) {}\n'],
        "one.h": ["namespace n { struct M { void lock() {} }; }\n"],
        "two.h": ["namespace n { struct M { void lock() {} }; }\n"],
        "port.h": ['#include "one.h"\n', '#include "two.h"\n'],
        "b.cc": ['#include "port.h"\nvoid f(n::M* m) { m->lock(); }\n'],
    },
    "dart": {
        "pubspec.yaml": ["name: shop\n", "name: other\n"],
        "lib/shop.dart": ["part 'cart.dart';\n", "export 'till.dart';\n"],
        "lib/cart.dart": ["part of 'shop.dart';\nvoid pay() {}\n", None],
        "lib/till.dart": ["void pay() {}\n", "void _pay() {}\n"],
        "bin/main.dart": ["import 'package:shop/shop.dart';\nvoid main() => pay();\n"],
    },
}
