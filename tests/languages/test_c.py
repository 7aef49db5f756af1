"""C's definitions, linkage and preprocessor. Each case names every target, so extra edges fail."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.c_family import LANGUAGE
from support.building import build_repo

API = """/* Copyright someone. */
/* Drawing. */
#ifdef __cplusplus
extern "C" {
#endif
BEGIN_DECLS
API int draw(int x) NONNULL(1);
API(int) erase(void);
int (fill)(void);
int old OF((int a));
EXPORT(int, wrapped, (int a));
int MD5(int x);
static inline int twice(int x) { return 2 * x; }
#define REDRAW(x, next) /* a comment \\
   of two lines */ (erase(), next(x), s->fill(), draw(x))
typedef struct { int (*draw)(int); } Ops;
END_DECLS
#ifdef __cplusplus
}
#endif
"""
LIBRARY = """#include "api.h"
/** Draws it. */
API int draw(int x) { return x; }
API(int) erase(void) { return 0; }
int (fill)(void) { return 0; }
local int old(a, f) int a; FILE *f; { return a; }
int wrapped(int a) { return a; }
int MD5(int x) { return x; }
static int hidden(void) { return 0; }
int undeclared(void) { return 0; }
void *malloc(size_t n) { return 0; }
"""

# A file that defines `f`, and what `f` calls.
CALLS = {
    "prototypes": ("void f() { draw(1); erase(); (fill)(); }", "draw erase fill"),
    "prototypes made by macros": ("void f() { old(1); wrapped(1); MD5(1); }", "old wrapped MD5"),
    "inline in a header": ("void f() { twice(1); }", "twice"),
    "macro arguments": (
        "void f() { REDRAW(twice(1), 0); va_arg(fill(), char *); }",
        "REDRAW twice fill",
    ),
    "own prototype": ("extern int undeclared(void);\nvoid f() { undeclared(); }", "undeclared"),
    "local prototype": ("void f() { extern int undeclared(void); undeclared(); }", "undeclared"),
    "loop macro": ("void f() { each(x, fill()) { draw(x); } erase(); }", "fill draw erase"),
    "lone macro": ("void f() {\n LOCKED\n draw(1);\n int *RESTRICT p = fill(); }", "draw fill"),
    "both branches": ("void f() {\n#if A\n draw(1);\n#else\n erase();\n#endif\n}", "draw erase"),
    "unbalanced branches": (
        "void f() {\n#if A\n if (draw(1)) {\n#else\n if (erase()) {\n#endif\n fill(); } }",
        "draw erase fill",
    ),
    "two heads": ("#if A\nvoid f(int a)\n#else\nvoid f(long a)\n#endif\n{ fill(); }", "fill"),
    "dead branch": ("void f() {\n#if 0\n don't draw(1);\n#else\n erase();\n#endif\n}", "erase"),
    "static elsewhere": ("void f() { hidden(); }", ""),
    "library function": ("#include <stdlib.h>\nvoid f() { malloc(1); }", ""),
    "pointer parameter": ("void f(int (*draw)(int)) { draw(1); (*draw)(1); }", ""),
    "pointer field": ("void f(Ops *o) { o->draw(1); }", ""),
    "pointer variable": ("void f() { int (*p)(int) = draw; p(1); }", ""),
    "comments and strings": ('void f() { puts("draw(1)"); /* erase(); */ }', ""),
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {f"c{n}.c": f'#include "api.h"\n{case[0]}\n' for n, case in enumerate(CALLS.values())}
    return build_repo(tmp_path_factory.mktemp("c"), files | {"api.h": API, "lib.c": LIBRARY})


@pytest.mark.parametrize("case", CALLS)
def test_calls(graph, case):
    found = graph.targets(f"c{list(CALLS).index(case)}.c:f")
    assert {each.partition(":")[2] for each in found} == set(CALLS[case][1].split())


def test_macros_do_not_count_as_syntax_errors(graph):
    assert graph.skipped == {}


def test_prototypes_have_no_nodes(graph):
    in_header = {each for each in graph.nodes if each.startswith("api.h:")}
    assert in_header == {"api.h:twice", "api.h:REDRAW", "api.h:Ops"}


def test_a_macro_calls_what_its_text_names(graph):
    assert graph.targets("api.h:REDRAW") == {"lib.c:erase", "lib.c:draw"}


def test_docs_and_exports():
    facts = LANGUAGE.extract(LIBRARY, "lib.c")
    assert facts.definitions[0].doc == "Draws it."
    assert "hidden" not in facts.exports
    assert "draw" in facts.exports
    assert LANGUAGE.extract(API, "api.h").doc == "Drawing."


def test_each_program_links_its_own_definition(tmp_path):
    main = '#include "../hooks.h"\nint main() { setup(); }\n'
    graph = build_repo(
        tmp_path,
        {
            "hooks.h": "void setup(void);\n",
            "a/main.c": main,
            "a/setup.c": "void setup(void) {}\n",
            "b/main.c": main,
            "b/setup.c": "void setup(void) {}\n",
            "b/tool.c": main + "void setup(void) {}\n",
            "b/quiet.c": "static void setup(void);\nvoid f() { setup(); }\nvoid setup(void) {}\n",
        },
    )
    assert graph.edges("calls") == {
        ("a/main.c:main", "a/setup.c:setup"),
        ("b/main.c:main", "b/setup.c:setup"),
        ("b/tool.c:main", "b/tool.c:setup"),
        ("b/quiet.c:f", "b/quiet.c:setup"),
    }


def test_a_header_s_own_source_and_real_code_come_before_namesakes(tmp_path):
    graph = build_repo(
        tmp_path,
        {
            "lib/log.h": "void emit(void);\nvoid flush(void);\n",
            "lib/log.c": "void emit(void) {}\n",
            "lib/flush.c": "void flush(void) {}\n",
            "tests/mock.c": "void flush(void) {}\n",
            "app/other.c": "void emit(void) {}\n",
            "app/main.c": '#include "log.h"\nint main() { emit(); flush(); }\n',
        },
    )
    assert graph.targets("app/main.c:main") == {"lib/log.c:emit", "lib/flush.c:flush"}


def test_a_name_in_parentheses_may_follow_a_named_type(tmp_path):
    files = {
        "api.h": "typedef int Number;\nAPI Number (count) (int n);\n",
        "api.c": '#include "api.h"\nNumber (count) (int n) { return n; }\n',
        "use.c": '#include "api.h"\nint use(void) { return count(1); }\n',
    }
    assert build_repo(tmp_path, files).targets("use.c:use") == {"api.c:count"}


def test_a_call_reaches_each_platform_s_definition(tmp_path):
    source = "#if A\nint now() { return 1; }\n#else\nint now() { return 2; }\n#endif\n"
    graph = build_repo(tmp_path, {"a.c": source + "void f() { now(); }\n"})
    assert graph.targets("a.c:f") == {"a.c:now", "a.c:now~2"}


def test_an_included_fragment_shares_its_includer_s_statics(tmp_path):
    graph = build_repo(
        tmp_path,
        {
            "part.h": "static void part(void);\n",
            "part.c": "static void part(void) { whole(); }\nvoid FN(free)(int a) { free(a); }\n",
            "whole.c": '#include "part.h"\nstatic void whole() { part(); }\n#include "part.c"\n',
        },
    )
    assert graph.edges("calls") == {
        ("part.c:part", "whole.c:whole"),
        ("whole.c:whole", "part.c:part"),
    }
    assert "part.c:free" in graph.nodes


SAMPLES = [API, LIBRARY, *(source for source, _ in CALLS.values())]


@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False))
def test_broken_source_never_raises(source, random):
    for _ in range(4):
        start = random.randrange(len(source) + 1)
        filler = random.choice(["", "(", "}", "é", '"', "/*", "\n#else\n", "\n#endif\n", " API "])
        source = source[:start] + filler + source[start + random.choice([0, 1, 5, 2000]) :]
        facts = LANGUAGE.extract(source, "a.c")
        assert all(each.name and each.spans[0][0] <= each.spans[0][1] for each in facts.definitions)
