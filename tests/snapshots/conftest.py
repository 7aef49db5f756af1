import pytest

from support.model_server import ModelServer
from support.repos import make_repo
from support.snapshots import PROJECT, Project, finds_eval


@pytest.fixture
def new(tmp_path, capsys):
    """A project with no snapshot."""
    return Project(make_repo(tmp_path.resolve() / "shop", PROJECT), capsys)


@pytest.fixture
def shop(new):
    assert new("bootstrap")["status"] == "accepted"
    return new


@pytest.fixture
def model(monkeypatch, tmp_path):
    with ModelServer() as server:
        server.use(monkeypatch, tmp_path)
        server.respond = finds_eval
        yield server
