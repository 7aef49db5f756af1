"""Go's templates: who renders them, and what they include, call and request."""

import pytest

from support.building import build_repo

FILES = {
    "go.mod": "module example.test/port\n",
    "main.go": """package main
        import ("html/template"; "net/http"; "github.com/gin-gonic/gin")
        type Boat struct{ Keel int }
        var all = template.Must(template.New("").Funcs(template.FuncMap{"knots": knots}))
        var one = template.Must(template.ParseFiles("./ui/mail.tmpl"))
        type app struct{ pages map[string]*template.Template; jobs map[string]Job }
        func knots() {}
        func unused() {}
        func (a *app) render(page string) { t, ok := a.pages[page+".html"]; t.Execute(nil, nil) }
        func (a *app) list() { a.render("boats") }
        func (a *app) work() { a.jobs["boats.html"].Execute(nil, nil) }
        func header() { all.ExecuteTemplate(nil, "header", nil) }
        func mail() { one.Execute(nil, nil) }
        func page(c *gin.Context) { c.HTML(200, "boats.html", nil) }
        func routes() {
            http.HandleFunc("GET /boats/{id}", nil)
            http.HandleFunc("POST /boats/{id}", nil)
            http.HandleFunc("DELETE /boats/{id}", nil)
        }
    """,
    "ui/parts.html": '{{ define "header" }}<a href="{{ path "/boats/%d" .ID }}">x</a>{{ end }}',
    "ui/boats.html": """{{ template "header" . }} {{/* {{ template "mail.tmpl" }} */}}
        {{ range .Boats }} {{ .Keel | knots }} {{ printf "unused" }}
        <form action="/boats/{{ .ID }}" method="post"></form> {{ end }}
    """,
    "ui/mail.tmpl": "Dear {{ .Name }}",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("go"), FILES)


def test_rendering_and_including(graph):
    assert {each for each in graph.links("depends_on") if each[1].startswith("ui/")} == {
        ("app.list", "ui/boats.html"),
        ("page", "ui/boats.html"),
        ("header", "ui/parts.html"),
        ("main.go", "ui/mail.tmpl"),
        ("mail", "ui/mail.tmpl"),
        ("ui/boats.html", "ui/parts.html"),
    }


def test_functions_links_and_forms(graph):
    assert {each for each in graph.links("calls") if each[0].startswith("ui/")} == {
        ("ui/boats.html", "knots"),
        ("ui/boats.html", "POST /boats/{id}"),
        ("ui/parts.html", "GET /boats/{id}"),
    }
