"""Scores functions and classes by how near their names and summaries are to a question."""

import sqlite3
from contextlib import closing
from functools import cache
from weakref import WeakKeyDictionary

from ...analysis._terms.words import words_of
from ...schemas._errors import InsightError
from ...storage._home import insight_home
from .._index.reader import Reader
from .._index.rows import Node
from .encoder import Encoder, Vectors, np

_SAVED_TOGETHER = 200
_WAIT_SECONDS = 30

_encoder = cache(Encoder)
_EMBEDDED: WeakKeyDictionary[Reader, dict[str, tuple[list[Node], Vectors]]] = WeakKeyDictionary()


def by_meaning(index: Reader, text: str, model: str) -> list[tuple[Node, float]]:
    """The source's functions and classes, nearest first, with their cosine similarity."""
    encoder, embedded = _encoder(model), _EMBEDDED.setdefault(index, {})
    if model not in embedded:
        nodes = [*index.of_type("function"), *index.of_type("class")]
        nodes = sorted((n for n in nodes if n.purpose == "source"), key=lambda n: n.place)
        texts = [f"{' '.join(words_of(node.qualified))}. {node.summary}" for node in nodes]
        embedded[model] = nodes, _vectors_of(encoder, texts)
    nodes, vectors = embedded[model]
    similarities = (vectors @ encoder.vector_of(text)).tolist() if nodes else []
    return sorted(zip(nodes, similarities, strict=True), key=lambda each: -each[1])


def _vectors_of(encoder: Encoder, texts: list[str]) -> Vectors:
    """A row for each text. They are kept by content, where no repository can supply them."""
    path = insight_home() / "embeddings" / "vectors.sqlite"
    rows: list[bytes] = []
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            # In parts, so that an interrupted run keeps what it has done.
            for start in range(0, len(texts), _SAVED_TOGETHER):
                rows += _read_or_made(db, encoder, texts[start : start + _SAVED_TOGETHER])
    except (OSError, sqlite3.Error) as error:
        raise InsightError(
            f"Vectors cannot be kept in {path}: {error}. If it is damaged, delete it."
        ) from error
    return np.array([np.frombuffer(row, np.float32) for row in rows])


def _read_or_made(db: sqlite3.Connection, encoder: Encoder, texts: list[str]) -> list[bytes]:
    keys = [encoder.key_of(text) for text in texts]
    query = f"SELECT key, vector FROM vectors WHERE key IN ({', '.join('?' * len(keys))})"
    found = dict(db.execute(query, keys))
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
    if made := {key: encoder.vector_of(text).tobytes() for key, text in missing.items()}:
        with db:
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", made.items())
    return [found.get(key) or made[key] for key in keys]
