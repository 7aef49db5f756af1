import pytest

from support.model_server import ModelServer
from support.prose import PROJECT
from support.repos import make_repo


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ModelServer() as server:
        server.use(monkeypatch, tmp_path)
        yield server


@pytest.fixture
def root(tmp_path):
    return make_repo(tmp_path / "shop", PROJECT)
