"""`search` with a local embedding model, here a table of a few words."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from insight import InsightError
from insight.knowledge.queries import Codebase
from support.building import build_repo, rebuild
from support.repos import write

FILES = {
    "shop/orders.py": "def purchase():\n    return 1\n\nclass Refund:\n    pass\n",
    "bank/loans.py": 'def borrow():\n    raise ValueError("We cannot buy it today")\n',
}
MEANINGS = {"buy": 0, "acquire": 0, "purchase": 0, "reimburse": 1, "refund": 1, "borrow": 2}


def make_model(folder, meanings):
    """Each known word is one axis, and any other is nothing."""
    table = np.vstack([np.zeros(3), np.eye(3)[list(meanings.values())]]).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["hidden"])],
        "words",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("hidden", TensorProto.FLOAT, [1, None, 3])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    vocabulary = {word: id for id, word in enumerate(["?", *meanings])}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
    }
    (folder / "onnx").mkdir(parents=True)
    (folder / "onnx/model_quantized.onnx").write_bytes(model.SerializeToString())
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("meanings"), FILES).root


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("INSIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("INSIGHT_EMBEDDINGS", str(tmp_path / "model"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return make_model(tmp_path / "model", MEANINGS)


def names(root, text, **filters):
    with Codebase.open(root) as code:
        return [each.name for each in code.search(text, **filters).results]


def search_after(root, prelude, **environment):
    """Search in a new process, which then prints the modules that it has."""
    script = (
        f"import sys; {prelude}; from insight.knowledge.queries import Codebase; "
        "Codebase.open().search('acquire'); print(*sys.modules)"
    )
    command, environment = [sys.executable, "-c", script], os.environ | environment
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


def test_a_symbol_is_found_by_its_meaning_only_when_asked(root, monkeypatch):
    with Codebase.open(root) as code:
        found = code.search("acquire")
        assert [(e.name, e.why) for e in found.results] == [("purchase", "is near in meaning")]
        assert found.weak
        assert code.explore("reimburse").results[0].name == "Refund"
        monkeypatch.delenv("INSIGHT_EMBEDDINGS")
        assert code.search("acquire").results == []


def test_filters_and_phrases_still_hold(root):
    assert names(root, "acquire reimburse", kind="class") == ["Refund"]
    assert names(root, "acquire", path="bank") == []
    assert names(root, "We cannot buy it today")[:2] == ["borrow", "purchase"]


def test_vectors_are_kept_by_text_and_model(tmp_path, monkeypatch):
    def kept():
        with closing(sqlite3.connect(tmp_path / "home/embeddings/vectors.sqlite")) as db:
            return db.execute("SELECT count(*) FROM vectors").fetchone()[0]

    root = build_repo(tmp_path / "repo", FILES).root
    assert (names(root, "acquire"), kept()) == (["purchase"], 3)
    write(root, {"shop/cart.py": "def buy():\n    return 2\n"})
    rebuild(root)
    assert (names(root, "acquire"), kept()) == (["buy", "purchase"], 4)
    other = make_model(tmp_path / "other", MEANINGS | {"acquire": 2})
    monkeypatch.setenv("INSIGHT_EMBEDDINGS", str(other))
    assert (names(root, "acquire"), kept()) == (["borrow"], 8)


def test_minilm_is_downloaded_only_if_it_is_missing(root, model, tmp_path):
    assert "could not be downloaded" in search_after(root, "0", INSIGHT_EMBEDDINGS="minilm").stderr
    shutil.copytree(model, tmp_path / "home/embeddings/minilm", dirs_exist_ok=True)
    assert "onnxruntime" in search_after(root, "0", INSIGHT_EMBEDDINGS="minilm").stdout


def test_a_relative_folder_is_refused(root, model, monkeypatch):
    monkeypatch.chdir(model.parent)
    monkeypatch.setenv("INSIGHT_EMBEDDINGS", model.name)
    with pytest.raises(InsightError, match="absolute path"):
        names(root, "acquire")


@pytest.mark.parametrize("name", ["tokenizer.json", "onnx/model_quantized.onnx"])
def test_a_bad_model_gets_a_clear_error(root, model, name):
    (model / name).write_text("nonsense")
    with pytest.raises(InsightError, match="cannot be used"):
        names(root, "acquire")
    (model / name).unlink()
    with pytest.raises(InsightError, match="must hold"):
        names(root, "acquire")


def test_a_damaged_cache_is_named(root, tmp_path):
    write(tmp_path, {"home/embeddings/vectors.sqlite": "nonsense " * 100})
    with pytest.raises(InsightError, match=r"vectors\.sqlite.*delete it"):
        names(root, "acquire")


def test_a_missing_extra_is_named(root):
    failed = search_after(root, "sys.modules['onnxruntime'] = None")
    assert "pip install '.[embeddings]'" in failed.stderr


def test_nothing_of_it_is_imported_unless_asked_for(root):
    modules = set(search_after(root, "0", INSIGHT_EMBEDDINGS="").stdout.split())
    assert "insight.knowledge.queries" in modules
    assert modules.isdisjoint({"numpy", "onnxruntime", "tokenizers", "huggingface_hub"})
