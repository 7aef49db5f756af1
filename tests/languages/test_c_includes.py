"""How `#include` finds a file."""

import json

import pytest

from support.building import build_repo, rebuild

TWINS = {"one/conf.h": "", "two/conf.h": "", "src/a.c": "#include <conf.h>\n"}
DATABASE = {"directory": "/home/me/p/out", "file": "../src/a.c"}
MANIFESTS = {
    "cmake": {
        "CMakeLists.txt": "\ufeff# include_directories(one)\r\nproject(P)\r\n"
        'set(DIRS "${P_SOURCE_DIR}/two")\r\nINCLUDE_DIRECTORIES(SYSTEM ${DIRS} one)\r\n'
    },
    "cmake target elsewhere": {
        "two/CMakeLists.txt": "target_include_directories(one PUBLIC\n"
        "  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)\n"
    },
    "make": {"src/Makefile": "TOP := ..\nCFLAGS += -Wall -I$(TOP)/two # -I../one\n"},
    "automake": {"Makefile.am": "", "src/Makefile.am": "AM_CPPFLAGS = -I$(top_srcdir)/two\n"},
    "command": {
        "compile_commands.json": json.dumps([DATABASE | {"command": "cc -I/home/me/p/two"}])
    },
    "arguments": {
        "compile_commands.json": json.dumps([DATABASE | {"arguments": ["-I", "../two"]}])
    },
}


@pytest.mark.parametrize("case", MANIFESTS)
def test_manifests_name_include_folders(tmp_path, case):
    graph = build_repo(tmp_path, TWINS | MANIFESTS[case])
    assert graph.targets("src/a.c", "imports") == {"two/conf.h"}


def test_a_broken_database_is_reported(tmp_path):
    graph = build_repo(tmp_path, TWINS | {"compile_commands.json": "[1]"})
    assert "compile commands" in graph.skipped["compile_commands.json"]
    assert graph.targets("src/a.c", "imports") == set()


def test_without_a_manifest(tmp_path):
    found = ["src/near.h", "include/api.h", "deps/x/lib/x.h", "util/only.h"]
    missed = ["other/near.h", "include/string.h", "util/time.h", "util/zlib.h", "compat/sys/un.h"]
    names = '"near.h" <api.h> <lib/x.h> "only.h" <string.h> "time.h" <zlib.h> <sys/un.h> "conf.h"'
    source = "".join(f"#  include {each} // why\r\n" for each in names.split())
    graph = build_repo(tmp_path, TWINS | dict.fromkeys(found + missed, "") | {"src/a.c": source})
    assert graph.targets("src/a.c", "imports") == set(found)


def test_an_update_follows_a_change_to_an_indirect_include(tmp_path):
    files = {"a.c": '#include "b.h"\nvoid f() { g(); }\n', "b.h": "", "c.h": "void g(void);\n"}
    graph = build_repo(tmp_path, files | {"g.c": "void g(void) {}\n"})
    assert graph.targets("a.c:f") == set()
    (graph.root / "b.h").write_text('#include "c.h"\n')
    assert rebuild(graph.root).targets("a.c:f") == {"g.c:g"}
