"""C#. Each case names every target, so any extra edge fails it."""

import pytest

from insight.analysis._languages.csharp import LANGUAGE
from support.building import build_repo
from support.typed_languages import build_cases, damaged

LIBRARY = {
    "lib/Shapes.cs": """namespace Lib {
        public class Box { public void Plain() {} }
        public class Box<T> {
            public T Item { get; set; }
            public T this[int i] => Item;
            public virtual Lid Open() => new();
            public void Put(string name, int count = 1) {}
            public static Crate Make() => null;
            public async Task<T> LoadAsync() => Item;
        }
        public partial class Crate : Box<Lid> {
            public override Lid Open() => null;
            public void Put(Lid lid) {}
        }
        public class Lid { public void Lift() {} }
        public record Load(Lid Lid, Crate Crate);
        public delegate void Packer(Lid lid);
        public static class Tools {
            public static Lid Polish(this Lid lid) => lid;
            public static T Second<T>(this IEnumerable<T> items) => default;
            public static T Checked<T>(this T x) where T : Box<Lid> => x;
            public static IServices AddLids(this IServices s) => s;
            public static void Pack(Packer packer, params Lid[] lids) {}
        }
    }""",
    "lib/more/Crate.Seal.cs": "namespace Lib; public partial class Crate { public void Seal() {} }",
    "lib/Parts.cs": """namespace Lib;
        public struct Pin { public void Pull() {} }
        public enum Size { Small }
        public class Value { public static void Parse() {} }
        public class Pair { public void Deconstruct(out Lid lid, out Pin pin) {} }
        public static class Extras {
            public static bool IsNullOrEmpty(this string s) => true;
            public static bool StartsWith(this string s, char c) => true;
            public static void AddRange<T>(this IList<T> list, IEnumerable<T> more) {}
            public static void Weigh(this IEnumerable<Lid> lids) {}
            public static void Label(this Enum e) {}
            public static void Trace(this Delegate d) {}
            public static void Dump<T>(this T x) {}
            public static void Describe(this MemberInfo m) {}
            public static void Drain(this Stream s) {}
        }
        public static class Pins { public static void Weigh(this IEnumerable<Pin> pins) {} }
        public static class Blocks {
            extension(Lid lid) {
                public void Wipe() => lid.Lift();
                public static Lid Fresh() => null;
                public Pin Hinge => default;
            }
            extension<T>(IEnumerable<T> items) { public T Third() => default; }
        }""",
    "lib/A.cs": """namespace Unused; public static class Rivals {
        public static void Polish(this Lib.Lid lid) {}
        public static void Drain(this Stream s) {}
        public static void Flush(this Stream s) {}
    }""",
    "lib/Lib.csproj": "<Project />",
    "Far.cs": "namespace Far; public class Near { public static void Go() {} }",
    "Outer.cs": "namespace App; public class Outer { public static void Go() {} }",
    "Hidden.cs": "namespace Unused; public class Hidden { public static void Go() {} }",
    "Usings.cs": "global using Far;",
    "Usings.More.cs": "global using Cap = Lib.Lid;",
}
TEMPLATE = """using Lib; using static Lib.Tools; using Boxes = Lib.Box<Lib.Lid>; using Load2 = Ext.Load;
    namespace App.Cases; class CaseNUMBER { CODE }"""
CALLS = {
    "chain": ("void F(Crate? c) => c?.Open()?.Polish().Lift();", "Crate.Open Tools.Polish Lid.Lift"),
    "property and indexer": ("void F(Crate c) { c.Item.Lift(); c[0].Polish(); }", "Lid.Lift Tools.Polish"),
    "arity": ("void F(Box a, Box<Lid> b) { a.Plain(); a.Open(); b.Make(); }", "Box.Plain Box~2.Make"),
    "partial": ("void F() { var c = new Crate(); c.Seal(); c.Open(); }", "Crate Crate.Seal Crate.Open"),
    "overload": ("void F(Crate c, Lid l) => c.Put(l);", "Crate.Put"),
    "named argument": ('void F(Crate c) => c.Put(name: "a");', "Box~2.Put"),
    "alias": ("void F(Boxes b) => b.Item.Lift();", "Lid.Lift"),
    "using static and delegate": ("void F() => Pack(l => l.Lift());", "Tools.Pack Lid.Lift"),
    "global usings": ("void F(Cap c) { Near.Go(); c.Lift(); }", "Near.Go Lid.Lift"),
    "enclosing namespace": ("void F() => Outer.Go();", "Outer.Go"),
    "qualified": ("void F() => global::Unused.Hidden.Go();", "Hidden.Go"),
    "await": ("async void F(Crate c) => (await c.LoadAsync().ConfigureAwait(false)).Lift();", "Box~2.LoadAsync Lid.Lift"),
    "linq": ("void F(Crate[] x) => x.Select(c => c.Open()).First().Lift();", "Crate.Open Lid.Lift"),
    "query": (
        "void F(List<Crate> x) { foreach (var l in from c in x let o = c.Open() select o) l.Lift(); }",
        "Crate.Open Lid.Lift",
    ),
    "anonymous type": ("void F(Lid l) { var a = new { Top = l }; a.Top.Lift(); }", "Lid.Lift"),
    "out var": ("void F(Dictionary<int, Lid> d) { d.TryGetValue(1, out var l); l.Lift(); }", "Lid.Lift"),
    "deconstruction": ("void F(Load x) { var (l, c) = x; c.Seal(); x.Lid.Lift(); }", "Crate.Seal Lid.Lift"),
    "tuple": ("void F((int n, Lid top) x) => x.top.Lift();", "Lid.Lift"),
    "patterns": (
        "void F(object o) { if (o is Lid l) l.Lift(); switch (o) { case Crate { } c: c.Seal(); break; } }",
        "Lid.Lift Crate.Seal",
    ),
    "target-typed new": ("Box<Lid> b = new() { Item = new() };", "Box~2 Lid"),
    "generic extension": ("void F(List<Lid> x) => x.Second().Lift();", "Tools.Second Lid.Lift"),
    "extension of a variable": ("void F(Crate c) => c.Checked().Seal();", "Tools.Checked Crate.Seal"),
    "extension of an external type": ("void F(IServices s) => s.AddLids();", "Tools.AddLids"),
    "extension without a using": ("void F(Stream s) { s.Flush(); s.Drain(); }", "Extras.Drain"),
    "extension through its class": ("void F(Stream s) => Unused.Rivals.Flush(s);", "Rivals.Flush"),
    "static namesake of an extension": ("void F(string s) { string.IsNullOrEmpty(s); String.IsNullOrEmpty(s); }", ""),
    "method before extension": ('void F(string s, List<Lid> x) { s.StartsWith("a"); s.StartsWith("a", how); x.AddRange(x); }', ""),
    "extension where no method fits": ("void F(string s, IList<Lid> x) { s.StartsWith('a'); x.AddRange(x); }", "Extras.StartsWith Extras.AddRange"),
    "extension by type argument": ("void F(List<Pin> x) => x.Weigh();", "Pins.Weigh"),
    "extension of an implied base": ("void F(Size s, Packer p) { s.Label(); p.Trace(); s.GetType().Describe(); }", "Extras.Label Extras.Trace Extras.Describe"),
    "outside bound": ("void F<T>(T x) where T : IRequest => x.Dump();", "Extras.Dump"),
    "extension block": ("void F(List<Lid> x) { x.Third().Wipe(); Lid.Fresh().Hinge.Pull(); }", "Blocks.Third Blocks.Wipe Blocks.Fresh Pin.Pull"),
    "nullable struct": ("void F(Pin? p) => p.Value.Pull();", "Pin.Pull"),
    "class named Value": ("struct S { void F() => Value.Parse(); }", "Value.Parse"),
    "Deconstruct": ("void F(Pair p) { var (l, _) = p; l.Lift(); if (p is (_, var n)) n.Pull(); }", "Lid.Lift Pin.Pull"),
    "property and list patterns": (
        "void F(Load x, Pin[] p) { if (x is { Lid: var l, Crate: { } c } && p is [var n, ..]) { l.Lift(); c.Seal(); n.Pull(); } }",
        "Lid.Lift Crate.Seal Pin.Pull",
    ),
    "var in a switch arm": ("Lid F(Crate c) => c switch { var x => x.Open() };", "Crate.Open"),
    "base": ("class A(Lid l) : Crate() { public override Lid Open() { l.Lift(); return base.Open(); } }", "Crate Lid.Lift Crate.Open"),
    "local function": ("void F() { G().Lift(); Lid G() => null; }", "Lid.Lift"),
    "no using": ("void F() => Hidden.Go();", ""),
    "unknown receiver": ("void F(Thing t, Load2 x) { t.Polish(); t.AddLids(); x.Lid.Lift(); }", ""),
    "not a call": ("Action F(Lid l) { var n = nameof(l.Lift); return l.Lift; }", ""),
}  # fmt: skip


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build_cases(tmp_path_factory.mktemp("csharp"), LIBRARY, CALLS, TEMPLATE, ".cs")


@pytest.mark.parametrize("case", CALLS)
def test_calls(calls, case):
    assert calls[case] == set(CALLS[case][1].split())


def test_top_level_statements_import_only_what_they_use(tmp_path):
    program = "using Unused; using App;\nOuter.Go();\nRun();\nvoid Run() => Near.Go();\n"
    graph = build_repo(tmp_path, LIBRARY | {"Program.cs": program})
    assert graph.targets("Program.cs", "imports") == {"Outer.cs", "Far.cs"}
    assert graph.targets("Program.cs") == {"Outer.cs:Outer.Go", "Program.cs:Run"}


def test_parts_share_members_and_supertypes(tmp_path):
    files = {
        "A.cs": "/// <summary>One thing.</summary>\npartial class A : B { void F() { G(); } }",
        "A.More.cs": "partial class A : I { void G() { F(); H(); } }",
        "B.cs": "class B { protected void H() {} } interface I {}",
    }
    graph = build_repo(tmp_path, files)
    assert graph.targets("A.cs:A.F") == {"A.More.cs:A.G"}
    assert graph.targets("A.More.cs:A.G") == {"A.cs:A.F", "B.cs:B.H"}
    assert graph.targets("A.cs:A", "inherits") == {"B.cs:B"}
    assert graph.targets("A.cs:A", "implements") == {"B.cs:I"}
    assert graph.nodes["A.cs:A"]["summary"] == "One thing."


def test_every_branch_of_a_conditional_is_read_or_that_is_reported(tmp_path):
    methods = "void X() {} void Y() {}"
    files = {
        "A.cs": f"class A {{ {methods} void F() {{\n#if Z\nX();\n#else\nY();\n#endif\n}} }}",
        "B.cs": f"#if Z\nclass B {{\n#else\nstruct B {{\n#endif\n{methods} void F() => X(); }}",
    }
    graph = build_repo(tmp_path, files)
    assert graph.targets("A.cs:A.F") == {"A.cs:A.X", "A.cs:A.Y"}
    assert graph.targets("B.cs:B.F") == {"B.cs:B.X"}
    assert graph.skipped == {"B.cs": "only the first branch of each #if was read"}


def test_project_references_choose_among_namesakes(tmp_path):
    util = "namespace P; public class Util { public static void Run() {} }"
    reference = '<ItemGroup><ProjectReference Include="..\\New\\New.csproj" /></ItemGroup>'
    files = {
        "App/App.csproj": f"\ufeff<Project>\r\n{reference}</Project>",
        "App/App.cs": "\ufeffnamespace P;\r\nclass App { void F() => Util.Run(); }",
        "New/New.csproj": "<Project />",
        "New/Util.cs": util,
        "Legacy/Legacy.csproj": "<Project />",
        "Legacy/Util.cs": util,
    }
    assert build_repo(tmp_path, files).targets("App/App.cs:App.F") == {"New/Util.cs:Util.Run"}


@pytest.mark.parametrize(
    "using",
    [
        {"App/Usings.cs": "global using B;"},
        {"App/Usings.cs": "global using static B.Text;"},
        {"App/App.csproj": '<Project><ItemGroup><Using Include="B" /></ItemGroup></Project>'},
        {"Directory.Build.props": '<Project><Using Include="B.Text" Static="true" /></Project>'},
    ],
)
def test_usings_from_other_files_choose_among_extensions(tmp_path, using):
    text = "public static class Text { public static void Shout(this string s) {} }"
    files = {
        "App/App.csproj": "<Project />",
        "App/App.cs": 'class App { void F() => "a".Shout(); }',
        "App/A.cs": f"namespace A; {text}",
        "App/B.cs": f"namespace B; {text}",
    }
    graph = build_repo(tmp_path, files | using)
    assert graph.targets("App/App.cs:App.F") == {"App/B.cs:Text.Shout"}


def test_an_extension_in_a_namespace_of_the_sdk_needs_no_using(tmp_path):
    files = {
        "App.cs": "class App { void F(IServiceCollection s) => s.AddMail(); }",
        "Mail.cs": """namespace Microsoft.Extensions.DependencyInjection;
            static class Mail { public static void AddMail(this IServiceCollection s) {} }""",
    }
    assert build_repo(tmp_path, files).targets("App.cs:App.F") == {"Mail.cs:Mail.AddMail"}


def test_damaged_source_is_read_without_failing():
    assert LANGUAGE.extract(LANGUAGE.prelude, "").problems == []
    cases = [TEMPLATE.replace("CODE", code) for code, _ in CALLS.values()]
    for text in damaged([*cases, *[LIBRARY["lib/Shapes.cs"], LIBRARY["lib/Parts.cs"]] * 5]):
        assert all(each.name for each in LANGUAGE.extract(text, "A.cs").definitions)
