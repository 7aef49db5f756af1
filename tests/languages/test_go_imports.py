"""How Go's packages are found, and which of their files an import points to."""

from support.building import build_repo


def source(package, body="", imports=""):
    return f"package {package}\nimport ({imports})\n{body}\n"


def test_imports_go_to_the_files_that_are_used(tmp_path):
    graph = build_repo(
        tmp_path,
        {
            "go.mod": '\ufeff// A comment.\r\nmodule "x.org/m/v2" // Another.\r\n',
            "go-lib/a.go": source("odd", "func A() {}"),
            "go-lib/b.go": source("odd", "var B T"),
            "go-lib/go-lib.go": "/* package no */\n" + source("odd", "type T struct{}"),
            "go-lib/0.go": "//go:build ignore\n\n" + source("tool", "func A() {}"),
            "named.go": source("m", "func f() { odd.A(); _ = odd.B }", '"x.org/m/v2/go-lib"'),
            "dot.go": source("m", "func g() { A() }", '. "x.org/m/v2/go-lib"'),
            "blank.go": source("m", "func h() { A(); odd.A() }", '_ "x.org/m/v2/go-lib"'),
            "outside.go": source("m", "func i() { odd.A() }", 'odd "y.org/go-lib"'),
        },
    )
    assert graph.edges("imports") == {
        ("named.go", "go-lib/a.go"),
        ("named.go", "go-lib/b.go"),
        ("dot.go", "go-lib/a.go"),
        ("blank.go", "go-lib/go-lib.go"),
    }
    assert graph.edges("calls") == {("named.go:f", "go-lib/a.go:A"), ("dot.go:g", "go-lib/a.go:A")}


def test_test_files_are_seen_only_by_their_own_folder_s_tests(tmp_path):
    calls = "func f() { p.Real(); p.Hook(); hidden() }"
    graph = build_repo(
        tmp_path,
        {
            "go.mod": "module m",
            "p/p.go": source("p", "func Real() { Hook() }\nfunc hidden() {}"),
            "p/export_test.go": source("p", "func Hook() { hidden() }"),
            "p/p_test.go": source("p_test", calls, '"m/p"'),
            "q/q_test.go": source("q", calls, '"m/p"'),
        },
    )
    assert graph.edges("calls") == {
        ("p/export_test.go:Hook", "p/p.go:hidden"),
        ("p/p_test.go:f", "p/p.go:Real"),
        ("p/p_test.go:f", "p/export_test.go:Hook"),
        ("q/q_test.go:f", "p/p.go:Real"),
    }


def test_twins_for_other_platforms(tmp_path):
    graph = build_repo(
        tmp_path,
        {
            "io_linux.go": source("p", "func read() {}"),
            "io_windows.go": source("p", "func read() {}"),
            "all.go": source("p", "func f() { read() }"),
            "net_linux_amd64.go": source("p", "func g() { read() }"),
        },
    )
    assert graph.targets("all.go:f") == {"io_linux.go:read", "io_windows.go:read"}
    assert graph.targets("net_linux_amd64.go:g") == {"io_linux.go:read"}


def test_a_method_has_twins_too(tmp_path):
    method = source("p", "func (T) read() {}")
    files = {"a.go": "//go:build a\n\n" + method, "b.go": "//go:build !a\n\n" + method}
    files["t.go"] = source("p", "type T int\nfunc f(t T) { t.read() }")
    assert build_repo(tmp_path, files).targets("t.go:f") == {"a.go:T.read", "b.go:T.read"}


def test_replace_and_workspaces(tmp_path):
    imports = '"x.org/used"; "x.org/forked/sub"; "x.org/apart"'
    graph = build_repo(
        tmp_path,
        {
            "go.work": "go 1.22\nuse (\n\t./app // Ours.\n\t./used\n)\n",
            "app/go.mod": "module x.org/app\nreplace (\n x.org/forked v1.0.0 => ../fork\n"
            " x.org/apart => y.org/apart v1.0.0\n)\n",
            "app/a.go": source("app", "func f() { used.F(); sub.F(); apart.F() }", imports),
            "used/go.mod": "module x.org/used",
            "used/u.go": source("used", "func F() {}"),
            "fork/go.mod": "module x.org/forked",
            "fork/sub/s.go": source("sub", "func F() {}"),
            "apart/go.mod": "module x.org/apart",
            "apart/a.go": source("apart", "func F() {}"),
        },
    )
    assert graph.targets("app/a.go:f") == {"used/u.go:F", "fork/sub/s.go:F"}


def test_a_go_mod_without_a_module_is_reported(tmp_path):
    graph = build_repo(tmp_path, {"go.mod": "go 1.22", "a.go": source("a", imports='"m/b"')})
    assert "no module line" in graph.skipped["go.mod"]
