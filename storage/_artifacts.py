"""The files that phases hand to each other, which are also how a run resumes.

An artifact's first key is a digest of its inputs and of the rest of the file. One comparison
therefore shows that it is whole, untouched, and made from today's inputs by today's code.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from ..schemas._json import JsonView
from ._atomic import write_atomic
from ._digests import digest_of
from ._output import OutputFolder

_OPENING = b'{\n  "digest": "'
_BODY_START = len(_OPENING) + 64 + len(b'",')

Content = TypeVar("Content", bound=JsonView)


@dataclass(frozen=True)
class Artifact(Generic[Content]):
    """A handle on a file in `intermediate/`, or on several. `cached` if nothing had to be made.

    Its type argument is the type of what `ArtifactStore.load` gives for it.
    """

    name: str
    digest: str
    cached: bool = False
    parts: tuple["Artifact", ...] = ()

    @staticmethod
    def of_parts(name: str, parts: Sequence["Artifact"]) -> "Artifact":
        digest = digest_of([part.digest for part in parts])
        return Artifact(name, digest, all(part.cached for part in parts), tuple(parts))


class ArtifactStore:
    """One run's artifacts. They are handed over in memory, and read back only on resume."""

    def __init__(self, output: OutputFolder, salt: str) -> None:
        self._output = output
        self._salt = salt
        self._contents: dict[str, Any] = {}
        """By name: an artifact's content, or its bytes until it is first loaded."""

    def produce(
        self,
        name: str,
        inputs: Sequence[object],
        make: Callable[[], Content],
        *,
        write: bool = True,
    ) -> Artifact[Content]:
        """The artifact on disk if it was made from these inputs, else a new one."""
        if write and (found := self.find(name, inputs)):
            return found
        return self.put(name, inputs, make(), write=write)

    def find(self, name: str, inputs: Sequence[object]) -> Artifact | None:
        data = self._output.read(self._output.intermediate / name)
        if data is None:
            return None
        digest = self._seal(name, inputs, memoryview(data)[_BODY_START:])
        if not data.startswith(_OPENING + digest.encode() + b'",'):
            return None
        self._contents[name] = data
        return Artifact(name, digest, cached=True)

    def put(
        self, name: str, inputs: Sequence[object], content: Content, *, write: bool = True
    ) -> Artifact[Content]:
        self._contents[name] = content
        if not write:
            return Artifact(name, self._seal(name, inputs, b""))
        data = msgspec.json.encode(content)
        if "nodes" not in content:  # Indenting would double the size of a graph.
            data = msgspec.json.format(data, indent=2)
        body = data[1:] + b"\n"
        digest = self._seal(name, inputs, body)
        sealed = b"".join((_OPENING, digest.encode(), b'",', body))
        write_atomic(self._output.intermediate / name, sealed, durable=False)
        return Artifact(name, digest)

    def load(self, artifact: Artifact[Content]) -> Content:
        content = self._contents[artifact.name]
        if isinstance(content, bytes):
            content = self._contents[artifact.name] = msgspec.json.decode(content)
            del content["digest"]
        return content

    def _seal(self, name: str, inputs: Sequence[object], body: bytes | memoryview) -> str:
        known = [each.digest if isinstance(each, Artifact) else each for each in inputs]
        seal = hashlib.sha256(digest_of(self._salt, name, known).encode())
        seal.update(body)
        return seal.hexdigest()
