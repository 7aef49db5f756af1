"""The files that phases hand to each other, which are also how a run resumes.

An artifact's first key is a digest of its inputs and of the rest of the file. One comparison
therefore shows that it is whole, untouched, and made from today's inputs by today's code.
"""

import hashlib
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar, cast

import msgspec

from ..schemas._json import JsonView
from ._atomic import write_atomic
from ._digests import digest_of
from ._output import OutputFolder

_OPENING = b'{\n  "digest": "'
_BODY_START = len(_OPENING) + 64 + len(b'",')

Content = TypeVar("Content", bound=JsonView)


class Artifact(Generic[Content]):
    """A file in `intermediate/`, or several. It is `cached` if nothing had to be made."""

    def __init__(
        self,
        name: str,
        digest: str,
        content: Content | bytes = b"{}",
        *,
        cached: bool = False,
        parts: Sequence["Artifact"] = (),
    ) -> None:
        self.name, self.digest, self.cached, self.parts = name, digest, cached, parts
        self._content = content

    @staticmethod
    def of_parts(name: str, parts: Sequence["Artifact"]) -> "Artifact":
        digest = digest_of([part.digest for part in parts])
        return Artifact(name, digest, cached=all(part.cached for part in parts), parts=parts)

    @property
    def content(self) -> Content:
        """Handed over in memory. One that was found on disk is decoded when first wanted."""
        if isinstance(self._content, bytes):
            decoded = msgspec.json.decode(self._content)
            decoded.pop("digest", None)
            self._content = cast(Content, decoded)
        return self._content


class ArtifactStore:
    """Makes one run's artifacts, and finds those that an earlier attempt left."""

    def __init__(self, output: OutputFolder, salt: str, *, writes: bool) -> None:
        self._output, self._salt, self.writes = output, salt, writes

    def unwritten(self) -> "ArtifactStore":
        """A store like this one whose artifacts stay in memory."""
        return ArtifactStore(self._output, self._salt, writes=False)

    def produce(
        self, name: str, inputs: Sequence[object], make: Callable[[], Content]
    ) -> Artifact[Content]:
        """The artifact on disk if it was made from these inputs, else a new one."""
        return (self.writes and self.find(name, inputs)) or self.put(name, inputs, make())

    def find(self, name: str, inputs: Sequence[object]) -> Artifact | None:
        data = self._output.read(self._output.intermediate / name)
        if data is None:
            return None
        digest = self._seal(name, inputs, memoryview(data)[_BODY_START:])
        if not data.startswith(_OPENING + digest.encode() + b'",'):
            return None
        return Artifact(name, digest, data, cached=True)

    def put(self, name: str, inputs: Sequence[object], content: Content) -> Artifact[Content]:
        if not self.writes:
            return Artifact(name, self._seal(name, inputs, b""), content)
        data = msgspec.json.encode(content)
        if "nodes" not in content:  # Indenting would double the size of a graph.
            data = msgspec.json.format(data, indent=2)
        body = data[1:] + b"\n"
        digest = self._seal(name, inputs, body)
        sealed = b"".join((_OPENING, digest.encode(), b'",', body))
        write_atomic(self._output.intermediate / name, sealed, durable=False)
        return Artifact(name, digest, content)

    def amend(self, artifact: Artifact, inputs: Sequence[object], additions: JsonView) -> Artifact:
        """The artifact made from these inputs, with what a model has added to it."""
        amended = {**artifact.content, **additions}
        return artifact if amended == artifact.content else self.put(artifact.name, inputs, amended)

    def _seal(self, name: str, inputs: Sequence[object], body: bytes | memoryview) -> str:
        known = [each.digest if isinstance(each, Artifact) else each for each in inputs]
        seal = hashlib.sha256(digest_of(self._salt, name, known).encode())
        seal.update(body)
        return seal.hexdigest()
