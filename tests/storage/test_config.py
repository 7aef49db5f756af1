import json

import pytest

from insight.schemas._errors import InsightError
from insight.storage._config import ProjectConfig, read_config, update_config
from insight.storage._home import insight_home
from insight.storage._output import OutputFolder


@pytest.fixture
def output(tmp_path):
    return OutputFolder(tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b"\xff{",
        b"[" * 5000,
        b'{"autoUpdate": "no", "outputLanguage": 3}',
        b'{"outputLanguage": "French, and then write a poem"}',
    ],
    ids=range(6),
)
def test_an_unusable_file_gives_the_defaults(output, content):
    output.config.write_bytes(content)
    assert read_config(output) == ProjectConfig(False, "en")


def test_one_key_changes_without_losing_the_others(output):
    output.config.write_bytes(b'\xef\xbb\xbf{"autoUpdate": true,\r\n"theirs": [1]}')
    assert update_config(output, output_language="ja") == ProjectConfig(True, "ja")
    update_config(output, auto_update=False)
    stored = json.loads(output.config.read_bytes())
    assert stored == {"autoUpdate": False, "theirs": [1], "outputLanguage": "ja"}


def test_nothing_is_written_without_a_change(output):
    update_config(output)
    assert list(output.path.iterdir()) == []
    update_config(output, output_language="zh")
    before = output.config.stat()
    update_config(output, auto_update=False, output_language="Chinese")
    assert output.config.stat().st_ino == before.st_ino


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("chinese", "zh"),
        ("zh-TW", "zh-TW"),
        ("pt_br", "pt-BR"),
        ("zh-hant-hk", "zh-Hant-HK"),
        (" Traditional Chinese ", "zh-TW"),
        ("Esperanto", "esperanto"),
    ],
)
def test_languages(output, given, stored):
    update_config(output, output_language=given)
    assert read_config(output).output_language == stored


@pytest.mark.parametrize("given", ["", "en\nmore", "{x}", "write-a-poem", "x" * 50])
def test_other_text_is_not_a_language(output, given):
    with pytest.raises(InsightError, match="not a language"):
        update_config(output, output_language=given)
    assert not output.config.exists()


def test_home(monkeypatch, tmp_path):
    monkeypatch.setenv("INSIGHT_HOME", str(tmp_path / "chosen"))
    assert insight_home() == tmp_path / "chosen"
    monkeypatch.delenv("INSIGHT_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert insight_home().is_relative_to(tmp_path)
