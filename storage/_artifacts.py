"""The files that phases hand to each other, which are also how a run resumes.

An artifact's first key is a digest of its inputs and of the rest of the file. One comparison
therefore shows that it is whole, untouched, and made from today's inputs by today's code.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Generic, TypeVar, cast

import msgspec

from ..schemas._json import JsonView
from ._atomic import replacing
from ._digests import digest_of
from ._graph_file import Piece
from ._output import OutputFolder


def _opening(digest: str) -> bytes:
    return b'{\n  "digest": "%b",' % digest.encode()


_BODY_START = len(_opening("0" * 64))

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

    def stream(
        self, name: str, inputs: Sequence[object], pieces: Callable[[], Iterable[Piece]]
    ) -> Artifact:
        """Like `produce`, for a JSON object too large to hold. The artifact has no `content`."""
        if not self.writes:
            return Artifact(name, self._seal(name, inputs).hexdigest())
        digest = self._digest_on_disk(name, inputs)
        return Artifact(name, digest or self._write(name, inputs, pieces()), cached=bool(digest))

    def find(self, name: str, inputs: Sequence[object]) -> Artifact | None:
        if digest := self._digest_on_disk(name, inputs):
            data = self._output.read(self._output.intermediate / name)
            return Artifact(name, digest, data, cached=True) if data else None
        return None

    def put(self, name: str, inputs: Sequence[object], content: Content) -> Artifact[Content]:
        if not self.writes:
            return Artifact(name, self._seal(name, inputs).hexdigest(), content)
        data = msgspec.json.encode(content)
        if "nodes" not in content:  # Indenting would double the size of a graph.
            data = msgspec.json.format(data, indent=2)
        return Artifact(name, self._write(name, inputs, [b"{", data[1:], b"\n"]), content)

    def amend(self, artifact: Artifact, inputs: Sequence[object], additions: JsonView) -> Artifact:
        """The artifact made from these inputs, with what a model has added to it."""
        amended = {**artifact.content, **additions}
        return artifact if amended == artifact.content else self.put(artifact.name, inputs, amended)

    def _write(self, name: str, inputs: Sequence[object], pieces: Iterable[Piece]) -> str:
        """The first piece is the opening brace, whose place the digest takes."""
        seal = self._seal(name, inputs)
        with replacing(self._output.intermediate / name, durable=False) as file:
            file.seek(_BODY_START)
            for piece in islice(pieces, 1, None):
                seal.update(piece)
                file.write(piece)
            file.seek(0)
            file.write(_opening(seal.hexdigest()))
        return seal.hexdigest()

    def _digest_on_disk(self, name: str, inputs: Sequence[object]) -> str | None:
        path = self._output.intermediate / name
        if not (opening := self._output.read(path, _BODY_START)):
            return None
        with suppress(OSError), path.open("rb") as file:
            file.seek(_BODY_START)
            digest = hashlib.file_digest(file, lambda: self._seal(name, inputs)).hexdigest()
            return digest if opening == _opening(digest) else None
        return None

    def _seal(self, name: str, inputs: Sequence[object]) -> "hashlib._Hash":
        known = [each.digest if isinstance(each, Artifact) else each for each in inputs]
        return hashlib.sha256(digest_of(self._salt, name, known).encode())
