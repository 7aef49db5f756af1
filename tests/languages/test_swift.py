"""Swift's definitions and calls. Each case names every target, so any extra edge fails it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.swift import LANGUAGE
from support.building import build_repo

SHAPES = """
    protocol Sealable { func seal() }
    extension Sealable { func twice() -> Self { self } }
    class Jar: UIView {
        static let shared = Jar()
        lazy var spare = { Lid() }()
        var lid: Lid? { nil }
        init(size: Int = 1) {}
        static func make() -> Self { fatalError() }
        func unlock() async throws -> Lid { Lid() }
        func part(named: String) -> Lid { Lid() }
        func part(at index: Int) -> Jar { self }
        func present(error: Error) {}
        func each(_ count: Int, run: (Lid) -> Void) {}
        subscript(index: Int) -> Lid { Lid() }
    }
    extension Jar: Sealable { func seal() {} }
    final class Crock: Jar { override func unlock() -> Lid { Lid() } }
    struct Lid { func unlock() {}
        func lift() -> Bool { true } }
    actor Shelf<Item> { init(item: Item) {}
        func take() -> Item { fatalError() } }
    enum Part { case whole(Jar), top(size: Int, lid: Lid)
        func weigh() {} }
    typealias Lids = [Lid]
    extension String { func shout() {} }
    extension UIView { func pin() {} }
    extension UIColor { convenience init(hex: Int) {} }
    extension Foreign: Sealable { func added() {} }
    extension Foreign.Inner { func deep() {} }
    func pack(_ jar: Jar? = nil) {}
    private func hidden() {}
"""

# The source of `f`, and what it calls in Shapes.swift.
CALLS = {
    "initialiser": ("func f() { Lid().lift() }", "Lid Lid.lift"),
    "optional": ("func f(j: Jar?) { j?.lid!.unlock() }", "Lid.unlock"),
    "try await": ("func f(j: Jar) { try await j.unlock().lift() }", "Jar.unlock Lid.lift"),
    "override": ("func f(c: Crock) { c.unlock(); c.seal() }", "Crock.unlock Jar.seal"),
    "static": ("func f() { Jar.shared.spare.lift() }", "Lid.lift"),
    "subclass": ("func f() { Crock.make().unlock() }", "Jar.make Crock.unlock"),
    "implicit member": ("func f() { pack(.make()) }", "pack Jar.make"),
    "implicit init": ("func f() -> Lid { .init() }", "Lid"),
    "label": ('func f(j: Jar) { j.part(named: "").unlock() }', "Jar.part Lid.unlock"),
    "other label": ("func f(j: Jar) { j.part(at: 1).unlock() }", "Jar.part Jar.unlock"),
    "guard": ("func f(x: Jar) { guard let x = x.lid else { return }\n x.unlock() }", "Lid.unlock"),
    "else": ("func f(x: Jar) { if let x = x.lid { } else { x.unlock() } }", "Jar.unlock"),
    "shorthand": ("func f(x: Lid?) { if let x, x.lift() { x.unlock() } }", "Lid.lift Lid.unlock"),
    "cast": ("func f(x: Any) { (x as? Lid)?.lift() }", "Lid.lift"),
    "operand": (
        "func f(a: Jar, b: Lid) { let c = a ?? b.unlock(); !b.lift() }",
        "Lid.unlock Lid.lift",
    ),
    "protocol": ("func f(x: any Sealable) { x.seal() }", "Sealable.seal"),
    "default method": ("func f(j: Jar) { j.twice().seal() }", "Sealable.twice Jar.seal"),
    "bound": ("func f<T>(x: T) where T: Sealable { x.seal() }", "Sealable.seal"),
    "generic": ("func f(x: Lid) { Shelf(item: x).take().lift() }", "Shelf Shelf.take Lid.lift"),
    "closure": ("func f(j: Jar) { j.each(1) { x in x.lift() } }", "Jar.each Lid.lift"),
    "dollar": ("func f(x: [Jar]) { x.compactMap { $0.lid }.first?.unlock() }", "Lid.unlock"),
    "loop": ("func f(x: [Jar: Lid]) { for (_, v) in x { v.unlock() } }", "Lid.unlock"),
    "subscript": ("func f(x: Lids, j: Jar) { x[0].lift(); j[0].unlock() }", "Lid.lift Lid.unlock"),
    "empty array": ("func f() { let x = [Lid](); x.forEach { $0.lift() } }", "Lid.lift"),
    "switch": ("func f(p: Part) { switch p { case let .top(_, x): x.lift() } }", "Lid.lift"),
    "if case": ("func f(p: Part) { if case .whole(let j) = p { j.seal() } }", "Jar.seal"),
    "case": ("func f(j: Jar) { Part.whole(j).weigh() }", "Part.weigh"),
    "result": (
        "func f(r: Result<Lid, Error>) { switch r { case .success(let x): x.lift() } }",
        "Lid.lift",
    ),
    "system types": ('func f(j: Jar) { "\\(j.pin())".shout() }', "UIView.pin String.shout"),
    "outside type": (
        "func f(x: Foreign) { x.added(); Foreign().twice() }",
        "Foreign.added Sealable.twice",
    ),
    "macro": ("func f(j: Jar) { let x = try #require(j.lid)\n #expect(x.lift()) }", "Lid.lift"),
    "nested outside": ("func f(x: Foreign.Inner) { x.deep(); x.added() }", "Foreign.Inner.deep"),
    "added init": ("func f() { UIColor(hex: 1); UIColor(white: 1) }", "UIColor.init"),
    "system namesake": ("func f(j: Jar) { j.present(x, animated: true) }", ""),
    "unknown receiver": ("func f(x: Other) { x.lift(); outside().seal() }", ""),
    "variable namesake": ("func f(pack: () -> Void) { pack() }", ""),
    "private": ("func f() { hidden() }", ""),
    "named": ("func f(j: Jar) { spawn(j.part(at:)) }", ""),
    "passed": ("func f() { spawn(pack) }", ""),
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    files = {f"Case{n}.swift": source for n, (source, _) in enumerate(CALLS.values())}
    return build_repo(tmp_path_factory.mktemp("swift"), files | {"Shapes.swift": SHAPES})


@pytest.mark.parametrize("case", CALLS)
def test_calls(cases, case):
    expected = {f"Shapes.swift:{name}" for name in CALLS[case][1].split()}
    assert cases.targets(f"Case{list(CALLS).index(case)}.swift:f") == expected


def test_supertypes(cases):
    assert cases.edges("inherits") == {("Shapes.swift:Crock", "Shapes.swift:Jar")}
    assert cases.edges("implements") == {("Shapes.swift:Jar", "Shapes.swift:Sealable")}


def test_implicit_self(tmp_path):
    files = {
        "A.swift": """
            func run() {}
            class Base { init(a: Int) {}
                func run() {} }
            class A: Base {
                struct Inner { func go() {} }
                init() { super.init(a: 1) }
                #if os(iOS) || DEBUG
                var size: Int { run() }
                #endif
            }
        """,
        "B.swift": """
            extension A { func more() { later { [weak self] in self?.run(); Inner().go() } } }
            extension Outside { func one() { two() }
                func two() {} }
        """,
    }
    graph = build_repo(tmp_path, files)
    assert graph.edges("calls") == {
        ("A.swift:A.init", "A.swift:Base.init"),
        ("A.swift:A.size", "A.swift:Base.run"),
        ("B.swift:A.more", "A.swift:Base.run"),
        ("B.swift:A.more", "A.swift:A.Inner"),
        ("B.swift:A.more", "A.swift:A.Inner.go"),
        ("B.swift:Outside.one", "B.swift:Outside.two"),
    }
    assert graph.skipped == {}
    assert "B.swift:A.more" in graph.targets("A.swift:A", "contains")


def test_package_targets_are_modules(tmp_path):
    manifest = """let package = Package(name: "P", targets: [
        .target(name: "my-core", path: "Lib", exclude: ["Old"]),
        .executableTarget(name: "App", dependencies: [.target(name: "my-core")]),
        .target(name: computed),
    ])"""
    files = {
        "Package.swift": b"\xef\xbb\xbf" + manifest.replace("\n", "\r\n").encode(),
        "Lib/Used.swift": "public func used() {}",
        "Lib/Alias.swift": "public typealias Name = Unused",
        "Lib/Unused.swift": "public struct Unused {}",
        "Lib/Old/Old.swift": "public func old() {}",
        "Sources/Other/Other.swift": "public func other() {}",
        "Sources/App/Near.swift": "func near() {}",
        "Sources/App/App.swift": "import my_core\n"
        "func f(n: Name) { used(); old(); other(); near() }",
        "Tests/AppTests/T.swift": "@testable import Other\nfunc t() { Other.other(); used() }",
    }
    graph = build_repo(tmp_path, files)
    app = "Sources/App/App.swift"
    assert graph.targets(f"{app}:f") == {"Lib/Used.swift:used", "Sources/App/Near.swift:near"}
    assert graph.targets(app, "imports") == {
        "Lib/Used.swift",
        "Lib/Alias.swift",
        "Sources/App/Near.swift",
    }
    assert graph.targets("Tests/AppTests/T.swift:t") == {"Sources/Other/Other.swift:other"}


def test_pods_and_xcode_projects_are_modules(tmp_path):
    files = {
        "Kit.podspec": "",
        "Kit/Kit.swift": "public func kit() { demo() }",
        "Example/Demo.xcodeproj/project.pbxproj": "{}",
        "Example/Demo/Demo.swift": "import Kit\nfunc demo() { kit() }",
    }
    assert build_repo(tmp_path, files).edges("calls") == {
        ("Example/Demo/Demo.swift:demo", "Kit/Kit.swift:kit")
    }


def test_what_definitions_say_about_themselves():
    source = (
        "// Licence.\n\n/// The app.\n@main\npublic struct A {\n/** Goes. */\nfunc go(to x: X) {}}"
    )
    facts = LANGUAGE.extract(source, "A.swift")
    app, go = facts.definitions
    assert (app.doc, app.role, app.exported, facts.is_script) == ("The app.", "struct", True, True)
    assert (go.doc, go.key, go.header) == ("Goes.", "A.go", "func go(to x: X)")


@pytest.mark.parametrize("code", ["done(())", "return ()", "if let a = try? b?.c { d([~T.self]) }"])
def test_what_the_grammar_lacks_is_no_syntax_error(code):
    assert LANGUAGE.extract(f"func f() {{\n{code}\n}}", "A.swift").problems == []


def test_the_prelude_is_valid():
    assert LANGUAGE.extract(LANGUAGE.prelude, LANGUAGE.prelude_name).problems == []


SAMPLE = "\n".join([SHAPES, *(source for source, _ in CALLS.values())])


@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12)), max_size=20))
def test_broken_source_never_raises(cuts):
    text = SAMPLE
    for start, length in cuts:
        text = text[:start] + text[start + length :]
    facts = LANGUAGE.extract(text, "A.swift")
    assert all(1 <= first <= last for each in facts.definitions for first, last in each.spans)
