"""What each use of a name refers to in Go. `support.references` explains the comments."""

import pytest

from support.references import References

SHOP = {
    "go.mod": "module example.test/shop\n",
    "m/m.go": """
        package m

        // Limit is the most items in a cart.
        const Limit = 10 // => Limit: none
        const (
            Small Size = iota // The least. // => Size: type m/m.go:Size
            Large
        )
        var Count, _ = 0, 1

        type Size int
        type Base struct{ ID int }
        type User struct {
            *Base // => Base: inherit m/m.go:Base
            Name string // => Name: none; string: none
            Home struct{ Town string }
        }
        type Users = []User // => User: type m/m.go:User
        type Names map[Size]string
        type Box[T any] struct{ Item T } // => T: none
        type Saver interface{ Save(u User) error } // => User: type m/m.go:User; u: none

        func (u *User) Title() string { return u.Name } // => u: none; Name: read m/m.go:User.Name
        func New() *User { return nil }
    """,
}

CASES = {
    "variables and constants": """
        m.Count = m.Limit // => Count: write m/m.go:Count; Limit: read m/m.go:Limit; m: none
        m.Count++ // => Count: write m/m.go:Count
        for m.Count = range 3 {} // => Count: write m/m.go:Count
        _ = [m.Limit]int{} // => Limit: read m/m.go:Limit; _: none
    """,
    "fields": """
        u := m.New() // => New: call m/m.go:New
        u.Name = u.Home.Town // => Name: write m/m.go:User.Name; Town: read m/m.go:User.Town
        _ = u.Base.ID // => Base: read m/m.go:User.Base; ID: read m/m.go:Base.ID
        _ = u.ID // => ID: read m/m.go:Base.ID
        var b m.Box[m.User] // => Box: type m/m.go:Box; User: type m/m.go:User
        _ = b.Item.Name // => Item: read m/m.go:Box.Item; Name: read m/m.go:User.Name
    """,
    "methods as values": """
        f := m.New().Title // => Title: value m/m.go:User.Title
        f() // => f: none
        _ = m.Saver.Save // => Save: value m/m.go:Saver.Save
    """,
    "keys of structs": """
        Name := ""
        _ = m.User{Name: ""} // => User: call m/m.go:User; Name: write m/m.go:User.Name
        _ = m.Users{{Name: ""}} // => Users: call m/m.go:Users; Name: write m/m.go:User.Name
        _ = map[m.Base]*m.User{{ID: 1}: nil} // => ID: write m/m.go:Base.ID
        _ = map[int][]m.Base{1: {{ID: 1}}} // => ID: write m/m.go:Base.ID
        _ = []struct{ in int }{{in: 1}} // => in: write main.go:main.in
    """,
    "keys of containers": """
        _ = map[m.Size]int{Tiny: 1} // => Tiny: read main.go:Tiny
        _ = m.Names{Tiny: ""} // => Tiny: read main.go:Tiny
        _ = [...]int{Tiny: 1} // => Tiny: read main.go:Tiny
    """,
    "namesakes outside the project": """
        _ = http.Server{Tiny: 1} // => Tiny: write possible; Server: none; http: none
        http.New() // => New: none
        _ = http.Get().Name // => Name: read possible
    """,
    "locals and labels": """
        _ = Tiny // => Tiny: read main.go:Tiny
        _ = func(Tiny int) { _ = Tiny } // => Tiny: none
        switch Tiny := any(1).(type) { case int: _ = Tiny } // => Tiny: none
        Tiny: for { break Tiny } // => Tiny: none
        const Tiny = 2
        _ = Tiny // => Tiny: none
    """,
}


@pytest.mark.parametrize("body", CASES.values(), ids=CASES)
def test_uses(tmp_path, body):
    head = 'package main\nimport ("net/http"; "example.test/shop/m")\nconst Tiny = 0\n'
    References(tmp_path, SHOP | {"main.go": f"{head}func main() {{{body}}}\n"}).check()


def test_declarations(tmp_path):
    found = References(tmp_path, SHOP)
    fields = ("Base.ID", "User.Base", "User.Name", "User.Home", "User.Town", "Box.Item")
    assert found.kinds("m/m.go") == {
        **dict.fromkeys(("Limit", "Small", "Large"), "constant"),
        "Count": "variable",
        **dict.fromkeys(fields, "field"),
        "Users": "type_alias",
    }
    declared = {each.end.key: each for each in found.declarations["m/m.go"]}
    assert declared["Limit"].doc == "Limit is the most items in a cart."
    assert declared["Small"].doc.startswith("The least.")
    for each in declared.values():
        ((line, column),) = each.names_at
        assert found.lines["m/m.go"][line - 1].startswith(each.name, column - 1)


def test_imports_of_every_form(tmp_path):
    files = {
        "go-store/s.go": "package db\nvar Open = 1\n",
        "main.go": """
            package main
            import (. "example.test/shop/m"; alias "example.test/shop/m")
            import "example.test/shop/go-store"
            var store User // => User: type m/m.go:User
            var a = alias.Limit // => alias: none; Limit: read m/m.go:Limit
            var b = db.Open // => db: none; Open: read go-store/s.go:Open
            var c = store.Name // => store: read main.go:store; Name: read m/m.go:User.Name
            var d = Names{Small: ""} // => Small: read m/m.go:Small
        """,
    }
    References(tmp_path, SHOP | files).check()


def test_an_import_hides_a_namesake_under_other_build_tags(tmp_path):
    user = """
        //go:build !fast
        package p
        import "encoding/json"
        var Marshal = json.Marshal // => json: none; Marshal: none
    """
    other = "//go:build fast\npackage p\nvar json struct{ Marshal func() }\n"
    References(tmp_path, {"a.go": user, "b.go": other}).check()


def test_a_use_names_the_twin_for_each_platform(tmp_path):
    twin = "package p\nconst Sep = 1\nfunc (F) Sync() {}\n"
    user = """
        package p
        type F struct{}
        var a = Sep // => Sep: read f_linux.go:Sep f_windows.go:Sep
        var b = F{}.Sync // => Sync: value f_linux.go:F.Sync f_windows.go:F.Sync
    """
    References(tmp_path, {"f_linux.go": twin, "f_windows.go": twin, "f.go": user}).check()
