"""`explain`, `callers`, `callees` and `path`."""

GO = {
    "go.mod": "module m\n",
    "a.go": """
        package m

        type Shape interface {
            Area() int
            Name() string
        }

        type Square struct{}

        func (Square) Area() int    { return 1 }
        func (Square) Name() string { return "" }

        type Field struct{}

        func (Field) Area() int { return 2 }

        func Measure(s Shape) int { return s.Area() }
    """,
}


def places(references):
    return {each.name: each.at for each in references}


def test_callers_have_their_lines_and_namesakes_are_listed_apart(code):
    answer = code.callers("Cart.total")
    assert places(answer.results) == {
        "checkout": ["shop/web.py:9"],
        "test_total": ["tests/test_cart.py:4"],
    }
    assert places(answer.possible) == {"sum_of": ["shop/cart.py:21"]}


def test_callbacks_and_dispatch_are_indirect_callers(code):
    assert places(code.callers("byPriceTag").indirect) == {"listing": ["shop/web.py:15"]}
    answer = code.callers("GiftCart.net")
    assert answer.results == []
    assert [(each.name, each.through) for each in answer.indirect] == [("Cart.total", "Cart.net")]


def test_callees_include_overrides_and_unresolved_names(code):
    answer = code.callees("Cart.total")
    assert places(answer.results) == {"Cart.net": ["shop/cart.py:8"], "rate": ["shop/cart.py:8"]}
    assert list(places(answer.indirect)) == ["GiftCart.net"]
    assert list(places(code.callees("sum_of").possible)) == ["Cart.total"]


def test_a_files_callers_are_its_importers(code):
    assert places(code.callers("shop/tax.py").results) == {"shop/cart.py": ["shop/cart.py:1"]}


def test_a_namesake_in_another_language_is_not_a_possible_caller(code_of):
    code = code_of({"a.py": "def show(): ...\n", "b.js": "function go(x) { x.show() }\n"})
    assert code.callers("show").possible_total == 0


def test_a_go_method_is_reached_through_the_interfaces_that_its_type_fits(code_of):
    code = code_of(GO)
    assert [(e.name, e.through) for e in code.callers("Square.Area").indirect] == [
        ("Measure", "Shape.Area")
    ]
    assert [each.name for each in code.callees("Measure").indirect] == ["Square.Area"]
    assert [each.name for each in code.impact("Square.Area").results] == ["Measure"]
    assert code.impact("Field.Area").results == []


def test_explain_gives_summary_source_and_relations(code):
    answer = code.explain("Cart")
    assert (answer.node.summary, answer.summary_source) == ("A basket of fruit.", "doc")
    assert (answer.source.first_line, answer.source.lines[0]) == (3, "class Cart:")
    groups = {each.relation: list(places(each.results)) for each in answer.groups}
    assert groups["members"] == ["Cart.total", "Cart.net"]
    assert groups["subclasses"] == ["GiftCart"]


def test_explain_shows_the_first_overload_and_names_the_others(code_of):
    source = "class A {\n  int size() { return 1; }\n  void x() {}\n  void size(int n) {}\n}\n"
    answer = code_of({"A.java": source}).explain("size")
    assert answer.source.first_line == 2
    assert answer.notices == ["It has definitions at lines 2, 4."]


def test_secrets_are_not_shown(code_of):
    key = "AKIA" + "Q7ZP4XW2M5RT6YB3"
    code = code_of({"a.py": f'def connect(key="{key}"):\n    """Uses {key}."""\n    return key\n'})
    for answer in (code.explain("connect"), code.explore("connect"), code.explain("a.py")):
        assert "return key" in answer.to_text()
        assert key not in str(answer.to_json())


def test_a_path_gives_each_step_with_its_line(code):
    answer = code.path("checkout", "rate")
    assert answer.direction == "forward"
    assert [(e.source, e.target, e.file_path, e.line) for e in answer.steps] == [
        ("checkout", "Cart.total", "shop/web.py", 9),
        ("Cart.total", "rate", "shop/cart.py", 8),
    ]


def test_a_path_says_when_it_runs_the_other_way_or_there_is_none(code):
    assert code.path("rate", "checkout").direction == "backward"
    assert code.path("rate", "byPriceTag").direction == "mixed"
    assert "Nothing in the graph connects" in code.path("rate", "README.md").to_text()
