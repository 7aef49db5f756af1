"""Overlaps making bytes with hashing and writing them, which need no interpreter."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

_BLOCK_BYTES = 1 << 20


def read_ahead(pieces: Iterator[bytes | memoryview]) -> Iterator[bytes]:
    """The same bytes in large blocks, each made in another thread while the last is in use."""

    def next_block() -> bytes:
        block, size = [], 0
        for piece in pieces:
            block.append(piece)
            if (size := size + len(piece)) >= _BLOCK_BYTES:
                break
        return b"".join(block)

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next_block)
        while block := coming.result():
            coming = thread.submit(next_block)
            yield block
