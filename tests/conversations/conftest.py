import io
import shutil
from types import SimpleNamespace

import pytest

from insight.interfaces.cli import main
from insight.knowledge.conversations import Conversations, Field, FileStore
from support.building import build_repo
from support.conversations import good_assistant, job_of, note_for
from support.model_server import ModelServer
from support.projects import SHOP

SCHEMA = {
    "name": Field("string", default="", bubbleable=True),
    "age": Field("number"),
    "done": Field("boolean", default=False),
    "goals": Field("array", default=[], bubbleable=True),
    "profile": Field("object", bubbleable=True),
    "role": Field("string", default="guest", bubbleable=True, require_confirm=True),
}


class ScriptedModel:
    """`replies` has a text, an exception or a function for any job that should not go as usual."""

    def __init__(self):
        self.replies, self.prompts = {}, []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        reply = self.replies.get(job_of(prompt), note_for)
        if isinstance(reply, Exception):
            raise reply
        return reply(prompt) if callable(reply) else reply

    @property
    def jobs(self):
        return [job_of(each) for each in self.prompts]


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def base(tmp_path):
    return tmp_path / "talk"


@pytest.fixture
def reopen(base, model):
    """Opens the same folder again, as another process would."""
    usual = {"schema": SCHEMA, "bubble_seconds": 600}
    return lambda **options: Conversations(FileStore(base), model, **usual | options)


@pytest.fixture
def talk(reopen):
    with reopen() as talk:
        yield talk


@pytest.fixture
def heard(talk):
    """What `talk` has emitted, by event."""
    heard = SimpleNamespace(change=[], updateProposal=[], splitProposal=[], error=[])
    for event, values in vars(heard).items():
        talk.on(event, values.append)
    return heard


@pytest.fixture
def ids(talk):
    """top, with the children a, b and c; a has the child deep. a and b share a scope tag."""
    top = talk.tree.create_root("top").id
    made = {"top": top}
    for label, scope in (("a", "x"), ("b", "x"), ("c", None)):
        made[label] = talk.tree.create_child(top, label, scope=scope).id
    made["deep"] = talk.tree.create_child(made["a"], "deep").id
    return SimpleNamespace(**made)


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    files = {
        "web/cart.py": "SIZE = 1\n",
        "my notes/(draft)/café.py": b"\xef\xbb\xbfdef brew():\r\n    return 1\r\n",
        "shop/keys.py": 'def connect():\n    password = "hunter2 hunter2"\n    return password\n',
        ".env": "TOKEN=abcdefgh12345678\n",
    }
    return build_repo(tmp_path_factory.mktemp("built") / "shop", SHOP | files).root


@pytest.fixture
def root(built_shop, tmp_path):
    return shutil.copytree(built_shop, tmp_path / "shop")


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ModelServer() as server:
        server.use(monkeypatch, tmp_path)
        server.respond = good_assistant
        yield server


@pytest.fixture
def run(root, server, capsys, monkeypatch):
    """Runs a command about `root`, with `typed` as its input."""

    def run(*words, typed="", code=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        capsys.readouterr()
        exit_code = main([*words, "--root", str(root)])
        printed = capsys.readouterr()
        assert exit_code == code, printed
        return printed

    return run
