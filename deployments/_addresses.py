"""Which Prefect server to use: the one the environment names, or the one `insight serve` runs."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import msgspec

from ..flows._state import ensure_state_folder, state_folder
from ..schemas._errors import InsightError
from ..storage._atomic import write_atomic
from ..storage._locks import holding, is_held

_ADDRESS, _LOCK = "serving.json", "serving.lock"


class Address(msgspec.Struct, frozen=True):
    api: str
    auth: str | None = None
    """`user:password` if the server is ours. Another's credentials stay in the environment."""


def known_server() -> Address | None:
    """Every build asks this, so it makes no connection."""
    return named_server() or served()


def named_server() -> Address | None:
    url = os.environ.get("PREFECT_API_URL", "").strip().rstrip("/")
    return Address(url) if url else None


def new_password() -> str:
    return f"insight:{os.urandom(18).hex()}"


def kept_password() -> str:
    """The password of this home's server and dashboards. It is made when first wanted."""
    folder = ensure_state_folder()
    with holding(folder / "password.lock"):
        last = _last_address()
        if last and last.auth:
            return last.auth
        password = new_password()
        write_atomic(folder / _ADDRESS, msgspec.json.encode(Address("", password)))
        return password


@contextmanager
def announced(api: str) -> Iterator[Address]:
    """Tell builds that `insight serve` is here."""
    folder = ensure_state_folder()
    with ExitStack() as stack:
        with holding(folder / "announcing.lock"):
            if other := served():
                raise InsightError(
                    f"`insight serve` is already running at {other.api.removesuffix('/api')}. "
                    "Stop it, and start it again with all the paths."
                )
            address = Address(api, kept_password())
            write_atomic(folder / _ADDRESS, msgspec.json.encode(address))
            stack.enter_context(holding(folder / _LOCK))
        yield address


def served() -> Address | None:
    return _last_address() if is_held(state_folder() / _LOCK) else None


def _last_address() -> Address | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((state_folder() / _ADDRESS).read_bytes(), type=Address)
    return None
