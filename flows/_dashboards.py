"""Where `insight serve` shows each project's graph. Runs link to it, and its server looks it up.

An address holds no token, and stays the same from one start to the next, as reports store it.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from ..storage._atomic import write_atomic
from ..storage._digests import digest_of
from ._state import ensure_state_folder, state_folder

USUAL_PORT = 4201

_PROJECTS, _PORT = "dashboards", "dashboard-port"
_SLUG = re.compile(r"[\w-]+", re.ASCII)


def last_port() -> int | None:
    """The port that the dashboards last had, or None if this home has never served them."""
    with suppress(OSError, ValueError):
        return int((state_folder() / _PORT).read_bytes())
    return None


def remember_port(port: int) -> None:
    write_atomic(ensure_state_folder() / _PORT, b"%d\n" % port)


def publish(root: Path, port: int) -> str:
    """Let the dashboard show the project in `root`, and give its address."""
    path = os.fsencode(root)
    slug = "-".join([*_SLUG.findall(root.name[:60]), digest_of(path.hex())[:8]])
    write_atomic(ensure_state_folder(_PROJECTS) / slug, path, durable=False)
    return f"http://127.0.0.1:{port}/{slug}/"


def published_root(slug: str) -> Path | None:
    if _SLUG.fullmatch(slug):
        with suppress(OSError):
            return Path(os.fsdecode((state_folder() / _PROJECTS / slug).read_bytes()))
    return None
