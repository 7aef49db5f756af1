"""The environment variables that code reads."""

import re

from ..._application.code import Call, File
from ..._application.findings import At
from ..._application.rules import Findings, Framework, OnCall, OnFile
from ..._facts.expressions import Member
from ..._facts.model import NONE
from ..._facts.uses import Role, unpack_uses
from ..keys import reads_variable
from .values import SCRIPTS

_ENVIRONMENTS = ("process.env", "import.meta.env", "Bun.env", "$env/dynamic/*.env", "$env/static/*")
_READING = (Role.READ, Role.IMPORT)
_VARIABLE = re.compile(r"[A-Z][A-Z\d_]*")


def _members(file: File) -> Findings:
    """A variable is read as a member, whether by a dot, a subscript or destructuring."""
    expressions = file.facts.expressions
    is_near = any(type(each) is Member and each.name == "env" for each in expressions)
    if not (is_near or file.imports("$env/*")):
        return
    uses, definitions = unpack_uses(file.facts.uses), file.definitions
    for ref, line, role, index in zip(
        uses.expressions, uses.lines, uses.roles, uses.sources, strict=True
    ):
        if type(member := expressions[ref]) is not Member or role not in _READING:
            continue
        if file.value(member.of).is_a(*_ENVIRONMENTS):
            source = file.end if index == NONE else definitions[index].end
            yield from reads_variable(source, member.name, At(file.path, line, line))


def _get(call: Call) -> Findings:
    """Keys in another style name the application's own settings."""
    if _VARIABLE.fullmatch(name := call[0].literal):
        yield from reads_variable(call.source, name, call.at)


FRAMEWORKS = (
    Framework(
        "process.env, import.meta.env, NestJS's ConfigService",
        "environment variables",
        (
            OnFile(SCRIPTS, _members),
            OnCall(
                ("@nestjs/config.ConfigService()", "Deno.env"), ("get", "getOrThrow"), _get, True
            ),
        ),
    ),
)
