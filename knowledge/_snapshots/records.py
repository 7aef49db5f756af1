"""A file's record, and how one is made from the file's bytes and facts."""

import re
from collections.abc import Iterable, Iterator

from ...analysis._describe.documents import headings
from ...analysis._facts.model import FileFacts
from ...analysis._inventory import InventoryFile
from ...analysis._secrets import redact
from .claims import INVENTORY_ONLY, SEMANTIC, STRUCTURED, CamelStruct, Claim, Lens, Source
from .identity import identity_of
from .kinds import CONFIG, DOCS, TEST

MAX_CLAIMS = 200
MAX_STATEMENT = 500
COVERAGE_LEVELS = ("inventory", "light", "standard", "deep")

_MAX_NAME = MAX_STATEMENT - 100
_SETTING = re.compile(r"""([ \t]*+)(?:\[+([\w.:" -]++)\]|["']?([\w$@./-]++)["']?[ \t]*+[:=])""")


class FileRecord(CamelStruct, kw_only=True):
    """All that is known about one file. `lookup` relies on which two keys come first."""

    path: str
    content_identity: str
    schema_version: str = "FileKnowledgeRecordV2"
    language: str
    kind: str
    coverage_level: str
    evidence_strength: str
    symbols: list[str]
    imports: list[str]
    config_anchors: list[str]
    contract_anchors: list[str]
    omitted_claims: int = 0
    """How many structural claims were past the limit."""
    observation_digest: str = ""
    claims: list[Claim]

    @property
    def structure(self) -> list[Claim]:
        return [claim for claim in self.claims if not claim.is_judgement]

    @property
    def judgements(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.is_judgement]

    def observed(self) -> str:
        """Compute its observation digest, which is the same under every lens."""
        said = [
            (each.type, each.statement, each.authority, each.source_range, each.range_identity)
            for each in self.structure
        ]
        return identity_of((self.content_identity, said))

    def set_judgements(self, judgements: Iterable[Claim], level: str) -> None:
        """Replace its judgements. `level` is how closely it was read, or empty if only parsed."""
        structure = self.structure
        self.claims = [*structure, *judgements]
        parsed = structure[0].authority
        is_judged = len(self.claims) > len(structure)
        self.evidence_strength = SEMANTIC if is_judged else parsed
        self.coverage_level = level or ("light" if parsed == STRUCTURED else "inventory")


def observe_file(
    file: InventoryFile, kind: str, source: Source, facts: FileFacts, lens: Lens
) -> FileRecord:
    definitions = [each for each in facts.definitions if not each.hidden]
    imports = list(dict.fromkeys((_name(each.source), each.line) for each in facts.imports))
    settings = _settings(source.lines) if file.category == CONFIG else []
    found = [
        *(
            (_type_of(each.kind, each.name, kind), each.role, each.key, each.spans[-1])
            for each in definitions
        ),
        *(("config", "setting", name, (line, line)) for name, line in settings),
    ]
    said = [(type, f"Defines the {role} `{_name(key)}`.", span) for type, role, key, span in found]
    said += [("import", f"Imports `{name}`.", (line, line)) for name, line in imports]
    if file.category == DOCS:
        titles = headings("\n".join(source.lines))
        said += [("structure", f"Has the heading `{_name(t)}`.", (n, n)) for t, n in titles]
    said, last = list(dict.fromkeys(said)), len(source.lines)
    claims = [
        source.claim(
            lens, STRUCTURED, type, statement, (min(max(a, 1), last), min(max(a, b), last))
        )
        for type, statement, (a, b) in said[:MAX_CLAIMS]
    ]
    exists = f"The file exists, and has {file.size} bytes."
    record = FileRecord(
        path=file.path,
        content_identity=source.digest,
        language=file.language,
        kind=kind,
        coverage_level="",
        evidence_strength="",
        symbols=[_name(each.key) for each in definitions],
        imports=sorted({name for name, _ in imports}),
        config_anchors=[_name(name) for name, _ in settings],
        contract_anchors=[_name(each.key) for each in definitions if each.exported],
        omitted_claims=len(said) - len(claims),
        claims=claims or [source.claim(lens, INVENTORY_ONLY, "inventory", exists, (1, last))],
    )
    record.set_judgements((), "")
    record.observation_digest = record.observed()
    return record


def _name(text: str) -> str:
    text = redact(text)[0]
    return text if len(text) <= _MAX_NAME else f"{text[:_MAX_NAME]}…"


def _type_of(node_type: str, name: str, kind: str) -> str:
    if kind == TEST and name.lower().startswith("test"):
        return "test"
    return "config" if kind == CONFIG and node_type not in ("function", "class") else "symbol"


def _settings(lines: list[str]) -> list[tuple[str, int]]:
    """The outermost keys and sections, with their lines. Values may be secrets, and are left."""

    def keys() -> Iterator[tuple[int, str, int]]:
        for number, line in enumerate(lines, 1):
            if match := _SETTING.match(line):
                yield len(match[1]), match[2] or match[3], number

    found = list(keys())
    outermost = min((indent for indent, _, _ in found), default=0)
    return [(name, line) for indent, name, line in found if indent == outermost]
