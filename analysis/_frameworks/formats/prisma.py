"""Prisma schemas: the table of each model."""

from ..._application.code import File
from ..._application.findings import Provision, key
from ..._application.rules import Findings, Framework, OnFile
from ..._languages.formats.prisma import MAP
from ..._linker.ends import End
from ..keys import maps_table, table_key


def delegate_key(name: str) -> End:
    """Stands for the table behind a client's member, such as `prisma.user`."""
    return key("prisma", name.lower())


def _models(file: File) -> Findings:
    for model in file.definitions:
        if model.role in ("model", "view"):
            name = next((each[MAP].literal for each in model.annotations), model.name)
            yield from maps_table(model.end, name, model.at)
            yield Provision(delegate_key(model.name), table_key(name), model.at)


FRAMEWORKS = (Framework("Prisma schemas", "tables", (OnFile(r"\.prisma$", _models),)),)
