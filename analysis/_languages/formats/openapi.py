"""OpenAPI and Swagger: operations, schemas, and the references between them."""

from urllib.parse import unquote

from ..._facts.expressions import UNKNOWN, Ref
from ..._facts.model import NONE
from .documents import Item, read_document
from .imports import Find
from .outline import Outline, listed

_METHODS = frozenset({"delete", "get", "head", "options", "patch", "post", "put", "query", "trace"})
_SCHEMA_HOMES = ("/components/schemas", "/definitions")
_MAX_HOPS = 20


def read(outline: Outline, text: str) -> None:
    document = read_document(outline, text)
    if document["openapi"].text or document["swagger"].text:
        _Description(outline, document).read()


class _Description:
    def __init__(self, outline: Outline, document: Item) -> None:
        self._outline = outline
        self._document = document
        self._targets: dict[str, Ref] = {}
        """What each reference stands for: a schema, a file, or the schemas that it leads to."""

    def read(self) -> None:
        outline, document = self._outline, self._document
        outline.facts.doc = document["info"]["description"].text
        schemas = [
            (self._schema(f"{home}/{name}", name, schema), schema)
            for home in _SCHEMA_HOMES
            for name, schema in self._at(home).entries.items()
            if name
        ]
        for part, schema in schemas:
            self._link(part, schema)
        for path, operations in document["paths"].entries.items():
            self._link(NONE, operations["$ref"], "$ref")
            for method, operation in operations.entries.items():
                if method in _METHODS and path.startswith("/"):
                    name, header = f"{method.upper()} {path}", operation["operationId"].text
                    doc = operation["summary"].text or operation["description"].text
                    part = outline.part(
                        name, "endpoint", "API operation", operation.lines, header, doc
                    )
                    self._link(part, operation)
                    self._link(part, operations["parameters"])

    def _schema(self, pointer: str, name: str, schema: Item) -> int:
        outline, fields = self._outline, list(schema["properties"].entries)
        header = f"{name} {{{listed(fields)}}}" if fields else ""
        doc = schema["description"].text
        part = outline.part(name, "schema", "API schema", schema.lines, header, doc)
        value = self._targets[f"#{pointer}"] = outline.value_of(part)
        outline.share("", pointer, value)
        outline.link("defines_schema", NONE, value, schema.first)
        return part

    def _link(self, part: int, item: Item, own_key: str = "") -> None:
        for key, setting in item.walk():
            if (key or own_key) == "$ref" and setting.text:
                target = self._target(setting, 0)
                self._outline.link("depends_on", part, target, setting.first)

    def _target(self, reference: Item, hops: int) -> Ref:
        outline, address = self._outline, unquote(reference.text)
        if address not in self._targets and hops < _MAX_HOPS:
            self._targets[address] = UNKNOWN  # References may form a cycle.
            path, _, pointer = address.partition("#")
            if not path:
                # A shared response or parameter is no node, so its own references count instead.
                inner = [each for key, each in self._at(pointer).walk() if key == "$ref"]
                found = [self._target(each, hops + 1) for each in inner if each.text]
                self._targets[address] = outline.either(found)
            elif "://" not in path:
                file = outline.find(Find.BESIDE, path)
                outline.include(path, file, reference.first)
                self._targets[address] = outline.first_of(outline.member(file, pointer), file)
        return self._targets.get(address, UNKNOWN)

    def _at(self, pointer: str) -> Item:
        item = self._document if pointer.count("/") > 1 or pointer in _SCHEMA_HOMES else Item()
        for key in pointer.split("/")[1:]:
            item = item[key.replace("~1", "/").replace("~0", "~")]
        return item
