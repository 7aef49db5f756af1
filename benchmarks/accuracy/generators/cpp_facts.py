"""Raw facts of a C++ project from libclang: python cpp_facts.py ROOT [compiler flags]."""

import re
from collections import defaultdict
from ctypes import POINTER, byref, c_uint, c_void_p
from typing import Any

from clang import cindex
from clang.cindex import CursorKind as Kind
from clang_project import Project, callee_of

CLASSES = (
    Kind.CLASS_DECL,
    Kind.STRUCT_DECL,
    Kind.CLASS_TEMPLATE,
    Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
)
RECORDS = (*CLASSES, Kind.UNION_DECL, Kind.ENUM_DECL)
FUNCTIONS = (
    Kind.FUNCTION_DECL,
    Kind.FUNCTION_TEMPLATE,
    Kind.CXX_METHOD,
    Kind.CONSTRUCTOR,
    Kind.DESTRUCTOR,
    Kind.CONVERSION_FUNCTION,
)
WORD = re.compile(rb"\w*")
LAST_NAME = re.compile(rb"(\w+)\s*(?:<[^()]*>)?$")

Symbol = list[str]
"""The ways to find a definition, best first: its place, its USR, then its template's."""

project = Project(".cc", ".cpp", ".cxx")
lib = cindex.conf.lib
lib.clang_getFileLocation.argtypes = [cindex.SourceLocation, *[c_void_p] * 4]
lib.clang_getOverriddenCursors.argtypes = [cindex.Cursor, c_void_p, c_void_p]
symbols: dict[str, set[str]] = defaultdict(set)
inherits: list[dict[str, Any]] = []
overrides: list[tuple[str, Symbol]] = []


def position(location: Any) -> tuple[int, int]:
    """The line and the offset of a macro's argument where it is written, or else of the macro."""
    line, offset = c_uint(), c_uint()
    lib.clang_getFileLocation(location, None, byref(line), None, byref(offset))
    return line.value, offset.value


def word_at(cursor: Any, file: str) -> str:
    match = WORD.match(project.sources[file], position(cursor.location)[1])
    return match[0].decode() if match else ""


def place(cursor: Any) -> str:
    where = f"{project.file_of(cursor.location.file)}:{position(cursor.location)[1]}"
    return f"{where}:{cursor.spelling.partition('<')[0]}"


def symbol(cursor: Any) -> Symbol:
    found: Symbol = []
    while cursor is not None:
        definition = cursor.get_definition()
        found += [] if definition is None else [place(definition)]
        found.append(cursor.get_usr())
        cursor = lib.clang_getSpecializedCursorTemplate(cursor)
    return found


def definitions(ways: Symbol) -> list[str]:
    return next((sorted(symbols[each]) for each in ways if each in symbols), [])


def short_name(cursor: Any) -> str:
    """The last word of a name, as the scorer takes it. For `operator==` that is `operator`."""
    return (re.findall(r"\w+", re.sub(r"(?<=\w)<.*>$", "", cursor.spelling)) or [""])[-1]


def is_constructor(cursor: Any) -> bool:
    kind = cursor.kind
    if kind == Kind.FUNCTION_TEMPLATE:
        kind = Kind.from_id(lib.clang_getTemplateCursorKind(cursor))
    return kind == Kind.CONSTRUCTOR


def overridden(method: Any) -> list[Symbol]:
    found, count = POINTER(cindex.Cursor)(), c_uint()
    lib.clang_getOverriddenCursors(method, byref(found), byref(count))
    bases = found[: count.value] if count.value else []
    for each in bases:
        each._tu = method.translation_unit
    return [ways for each in bases for ways in (symbol(each), *overridden(each))]


def define(cursor: Any, file: str, around: str | None) -> str:
    owner, name, line = cursor.semantic_parent, short_name(cursor), cursor.location.line
    is_record = cursor.kind in RECORDS
    optional = cursor.kind not in CLASSES if is_record else cursor.is_default_method()
    if not is_record and (macro := word_at(cursor, file)) in project.macros:
        # What `TEST(Suite, Name) {` defines has no name in the source but the macro's arguments.
        arguments = re.search(rf"{macro}\(\w+, *(\w+)\) *\{{", project.lines[file][line - 1])
        name, optional = arguments[1] if arguments else name, True
    parent = next(iter(definitions(symbol(owner))), around) if owner.kind in RECORDS else around
    more = {"name": name, "parent": parent, "constructor": is_constructor(cursor)}
    more["scope"] = f"{owner.get_usr()}:{cursor.get_usr() if is_record else cursor.spelling}"
    kind = "class" if is_record else "function"
    key = project.define(cursor, file, kind, optional, place(cursor), **more)
    symbols[key].add(key)
    symbols[cursor.get_usr()].add(key)
    overrides.extend((key, each) for each in ([] if is_record else overridden(cursor)))
    return key


def is_written_construction(call: Any, goal: Any, file: str) -> bool:
    """False for a conversion or a copy with no syntax of its own, and for a plain `Struct s;`."""
    word, end = word_at(call, file), position(call.extent.end)
    if not word or word in project.macros:
        return False
    if any(position(each.extent.end) == end for each in call.get_arguments()):
        return False
    return word == short_name(goal) or not goal.is_default_method()


def read_call(call: Any, file: str, caller: str | None) -> None:
    goal = call.referenced
    if goal is not None and goal.kind == Kind.CONSTRUCTOR:
        named, is_written = call, is_written_construction(call, goal, file)
        goal = goal.semantic_parent
    else:
        named = callee_of(call)
        goal = named.referenced if goal is None else goal
        if goal is None or goal.kind not in FUNCTIONS:
            start, end = (position(each)[1] for each in (named.extent.start, named.extent.end))
            last = LAST_NAME.search(project.sources[file][start:end])
            name = last[1].decode() if last else word_at(named, file)
            project.call(file, position(named.location)[0], caller, name, unresolved=True)
            return
        is_written = word_at(named, file) == goal.spelling or (
            goal.spelling == "operator()" and word_at(call, file) not in project.macros
        )
    line = position(named.location)[0]
    project.call(file, line, caller, short_name(goal), symbol=symbol(goal), optional=not is_written)


def visit(cursor: Any, file: str, scope: str | None) -> None:
    kind = cursor.kind
    if kind in FUNCTIONS or kind in RECORDS:
        is_named = kind in FUNCTIONS or cursor.spelling.isidentifier()
        if is_named and (cursor.is_definition() or cursor.is_pure_virtual_method()):
            scope = place(cursor) if place(cursor) in project.defs else define(cursor, file, scope)
    elif kind == Kind.CXX_BASE_SPECIFIER:
        base = cursor.type.get_canonical().get_declaration()
        site = {"file": file, "line": cursor.location.line, "caller": scope, "name": base.spelling}
        inherits.append(site | {"symbol": symbol(base) if base.kind in RECORDS else []})
    elif kind == Kind.CALL_EXPR:
        read_call(cursor, file, scope)
    for child in cursor.get_children():
        if child.location.file is None or project.file_of(child.location.file) == file:
            visit(child, file, scope)


for declaration, path in project.declarations():
    visit(declaration, path, None)
for site in (*project.calls, *inherits):
    site["targets"] = definitions(site.pop("symbol", []))
pairs = [(method, base) for method, ways in overrides for base in definitions(ways)]
project.write("cpp", inherits=inherits, overrides=pairs)
