"""One `insight serve` for every test here that does not have to stop it."""

import threading
from contextlib import contextmanager

import pytest

from support.building import OUTPUT
from support.model_server import ModelServer
from support.prefect_server import PATIENCE_SECONDS, Serve, eventually
from support.projects import SHOP
from support.repos import make_repo


@pytest.fixture(scope="session")
def endpoint():
    with ModelServer() as server:
        yield server


@pytest.fixture
def model(endpoint):
    """The endpoint that the shared server's runs use, behaving well and with no requests yet."""
    endpoint.take()
    endpoint.peak, endpoint.delay, endpoint.respond = 0, 0, lambda request: None
    return endpoint


@pytest.fixture
def stalled(model):
    """The endpoint, holding every request until the test ends."""
    over = threading.Event()
    model.respond = lambda request: over.wait(PATIENCE_SECONDS) and None
    yield model
    over.set()
    eventually(lambda: all(request.ended for request in model.requests), "the requests to end")


@pytest.fixture(scope="session")
def make_hostile(tmp_path_factory):
    """Makes repositories that try to run code and to configure Prefect, and checks they did not."""
    evidence = tmp_path_factory.mktemp("evidence")
    trap = f"open({str(evidence)!r} + '/' + __name__, 'w').close()\nraise SystemExit(9)\n"
    modules = ("tasks", "flows", "uvicorn", "prefect", "insight", "httpx", "sitecustomize")
    # Prefect does not start at all if it reads one of these settings.
    files = {f"{name}.py": trap for name in modules} | {
        ".env": "PREFECT_LOGGING_LEVEL=wrong\n",
        "prefect.toml": "[logging]\nlevel = 'wrong'\n",
        "pyproject.toml": "[project]\nname = 'shop'\n[tool.prefect.logging]\nlevel = 'wrong'\n",
    }
    yield lambda root: make_repo(root, SHOP | files)
    assert list(evidence.iterdir()) == []


@pytest.fixture(scope="session")
def served(tmp_path_factory, endpoint, make_hostile):
    folder = tmp_path_factory.mktemp("served").resolve()
    root = make_hostile(folder / "shop")
    environment = endpoint.environment(folder / "home")
    options = ("--port", 0, "--cron", "0 2 29 2 *", "--timezone", "Asia/Tokyo")
    with Serve(".", *options, environment=environment, cwd=root) as serve:
        serve.root = root
        yield serve


@pytest.fixture
def shop(tmp_path):
    return make_repo(tmp_path.resolve() / "shop", SHOP)


@pytest.fixture
def failing_save():
    """While this lasts, a folder stands where the fingerprints belong."""

    @contextmanager
    def blocked(root):
        obstacle = root / OUTPUT / "fingerprints.json"
        obstacle.mkdir(parents=True)
        yield
        obstacle.rmdir()

    return blocked
