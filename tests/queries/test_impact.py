"""`impact` and `tests`."""

import os
import random
import subprocess
import sys

import networkx
import pytest

from insight import InsightError
from insight.knowledge.queries import Codebase
from support.repos import write


def chains(answer):
    return {each.name: each.chain for each in answer.results}


def bases(answer):
    return {each.name: each.basis for each in answer.results}


def test_impact_follows_calls_overrides_routes_and_fixtures(code):
    found = chains(code.impact("wrapping"))
    assert found["GET /checkout"] == [
        "routes to checkout",
        "calls Cart.total",
        "may dispatch to GiftCart.net",
        "calls wrapping",
    ]
    assert found["test_parcel"] == [
        "uses the fixture parcel",
        "uses the fixture paper",
        "calls wrapping",
    ]
    assert "test_nothing" not in found


def test_impact_follows_a_callback(code):
    assert chains(code.impact("byPriceTag")) == {"listing": ["refers to byPriceTag"]}


def test_impact_says_where_the_static_trail_ends(code):
    ends = {each.name: each.reason for each in code.impact("rate").trail_ends}
    assert ends == {
        "Cart.total": "1 unresolved call has its name",
        "GET /checkout": "a route, which is reached by its URL",
    }


def test_impact_is_exactly_what_leads_to_a_function_at_its_distance(code_of):
    chance = random.Random(0)
    calls = networkx.gnm_random_graph(40, 60, seed=chance, directed=True)
    functions = (
        f"def f{n}():\n    return [{', '.join(f'f{m}()' for m in calls[n])}]\n" for n in calls
    )
    code = code_of({"a.py": "".join(functions)})
    for start in calls:
        distances = networkx.shortest_path_length(calls, target=start)
        found = {each.name: each.depth for each in code.impact(f"f{start}", limit=99).results}
        assert found == {f"f{n}": far for n, far in distances.items() if far}
        other = chance.choice(sorted(distances))
        assert code.path(f"f{other}", f"f{start}").total == distances[other]


def test_tests_are_resolved_or_only_possible(code):
    answer = code.tests("rate")
    assert bases(answer) == {"test_total": "resolved", "test_checkout": "resolved"}
    assert chains(answer)["test_checkout"][0] == "requests GET /checkout"
    assert [each.name for each in answer.possible] == ["tests/test_imports.py"]
    assert (answer.total, answer.resolved_total, answer.suite_total) == (2, 2, 5)


def test_fixtures_reach_only_the_tests_that_get_them(code_of):
    fixture = "import pytest\nfrom a import work\n\n@pytest.fixture({})\ndef {}():\n    work()\n"
    code = code_of({
        "a.py": "def work(): ...\n",
        "tests/auto/conftest.py": fixture.format("autouse=True", "always"),
        "tests/auto/test_a.py": "def test_auto(): ...\n",
        "tests/named/conftest.py": fixture.format('name="db"', "make_db"),
        "tests/named/test_b.py": """
            import pytest

            def test_parameter(db): ...

            @pytest.mark.usefixtures("db")
            def test_mark(): ...

            def test_own_parameter():
                def inner(db): ...
        """,
        "tests/test_c.py": """
            import unittest
            from a import work

            def test_other_folder(db): ...

            class Case(unittest.TestCase):
                def setUp(self):
                    work()

                def test_set_up(self): ...
        """,
    })  # fmt: skip
    expected = {"test_auto", "test_parameter", "test_mark", "Case.test_set_up"}
    assert bases(code.tests("work")) == dict.fromkeys(expected, "resolved")


def test_a_hook_is_run_by_whoever_has_an_instance_but_a_plain_method_is_not(code_of):
    code = code_of({
        "a.py": """
            import outside

            class Plain:
                def api(self): ...
                def __len__(self): ...

            class Plugin(outside.Base):
                def hook(self): ...
        """,
        "tests/test_a.py": """
            from a import Plain, Plugin

            def test_calls():
                Plain().api()
                Plugin().hook()

            def test_makes():
                return Plain(), Plugin()
        """,
    })  # fmt: skip
    assert bases(code.tests("api")) == {"test_calls": "resolved"}
    assert bases(code.tests("hook")) == {"test_calls": "resolved", "test_makes": "inferred"}
    assert bases(code.tests("__len__")) == {"test_calls": "inferred", "test_makes": "inferred"}


def test_a_stand_in_does_not_pass_a_change_back_into_the_source(code_of):
    code = code_of({
        "a.py": """
            class Store:
                def get(self): ...

            def use(store: Store):
                store.get()

            def helper(): ...
        """,
        "tests/test_a.py": """
            from a import Store, helper, use

            class Fake(Store):
                def get(self):
                    helper()

            def test_fake():
                use(Fake())

            def test_real():
                use(Store())
        """,
    })  # fmt: skip
    assert "use" not in chains(code.impact("helper"))
    assert list(chains(code.tests("helper"))) == ["test_fake"]


def test_cases_without_names_are_given_as_their_file(code_of):
    code = code_of({
        "a.ts": "export function add() {}\n",
        "a.test.ts": "import { add } from './a';\nit('adds', () => { add() });\n",
    })  # fmt: skip
    assert list(chains(code.tests("add"))) == ["a.test.ts"]


def python_in(root, *arguments):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", *arguments]
    return subprocess.check_output(command, cwd=root, env=environment, text=True)


def test_pytest_runs_just_what_is_printed_for_it(code_of, run, tmp_path):
    test = "from a import work\n\ndef test_all():\n    work()\n"
    code = code_of({
        "a.py": "def work(): ...\n",
        "pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
        "examples/test_example.py": f"import absent\n{test}",
        "tests/test_whole.py": test,
        "tests/test_part.py": """
            from a import work

            class Mixin:
                def test_shared(self):
                    work()

            class TestReal(Mixin):
                def test_other(self): ...
        """,
    })  # fmt: skip
    arguments = run(tmp_path / "project", "tests", "work", "--pytest").split()
    assert arguments == ["tests/test_part.py::TestReal::test_shared", "tests/test_whole.py"]
    assert " 2 passed" in python_in(tmp_path / "project", "pytest", *arguments)
    assert "examples/test_example.py" in code.tests("work", pytest=True).notices[0]


@pytest.mark.parametrize(
    "settings",
    [
        "dynamic_context = test_function",
        "branch = true\ncontext = tests/test_a.py::test_by_string[work]|run",  # pytest-cov's form
    ],
)
def test_coverage_data_finds_what_no_link_shows(code_of, tmp_path, settings):
    code = code_of({
        "a.py": "def work():\n    return 1\n",
        "tests/test_a.py": """
            import a, pytest

            @pytest.mark.parametrize("name", ["work"])
            def test_by_string(name):
                getattr(a, name)()

            def test_other(): ...
        """,
    })  # fmt: skip
    root = write(tmp_path / "project", {".coveragerc": f"[run]\ninclude = a.py\n{settings}\n"})
    python_in(root, "coverage", "run", "-m", "pytest")
    assert code.tests("work").results == []
    assert bases(code.tests("work", coverage=root / ".coverage")) == {"test_by_string": "coverage"}


@pytest.mark.parametrize(
    ("files", "problem"), [({}, "There is no coverage"), ({"data": "text"}, "is not a coverage")]
)
def test_bad_coverage_data_says_how_to_record_it(shop, tmp_path, files, problem):
    write(tmp_path, files)
    with (
        Codebase.open(shop) as code,
        pytest.raises(InsightError, match=f"{problem}.*--cov-context"),
    ):
        code.tests("rate", coverage=tmp_path / "data")
