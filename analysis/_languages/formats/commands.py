"""The project's files that a CI job's shell commands run, build or read."""

import re
from collections.abc import Iterator

from ..._paths import join
from .documents import Item
from .images import recipe
from .imports import Find
from .outline import Outline

_TOKEN = re.compile(
    r"""\#[^\n]*|(?P<end>[\n;&|()])|(?P<word>(?:"[^"]*"|'[^']*'|\$\{\{[^{}]*\}\}|[^\s;&|()])+)"""
)
_CHECKOUT = re.compile(
    r"\$\{\{ *github\.workspace *\}\}/|\$\{?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\}?/"
)
_PATH = re.compile(r"[\w./@+-]+")
_INTERPRETER = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|tsx|ts-node|ruby|php|perl|pwsh|source|\.")
_PREFIXES = frozenset({"!", "do", "else", "env", "exec", "if", "npx", "sudo", "then", "time"})
_RUNNERS = frozenset({"bundle", "pdm", "pipenv", "poetry", "uv"})
_SAYS_NOTHING = frozenset({"echo", "printf", "rm", "touch", "mkdir"})
_MAX_FOLDER_LENGTH = 1000


def link_script(outline: Outline, job: int, script: Item, folder: str = "") -> None:
    """`script` is one string or nested lists of them, run in one shell that starts in `folder`."""
    for _, item in script.walk():
        for words in _commands(item.text):
            if words[0] == "cd":
                folder = join(folder, words[-1])[:_MAX_FOLDER_LENGTH]
            elif words[0] not in _SAYS_NOTHING:
                _link_command(outline, job, words, folder, item.first)


def _link_command(outline: Outline, job: int, words: list[str], folder: str, line: int) -> None:
    if words[0] == "make":
        names = [_option(words, "-f") or "Makefile", "makefile", "GNUmakefile"]
        paths = (join(folder, _option(words, "-C"), name) for name in names)
        found = outline.first_of(*(outline.find(Find.CHECKOUT, path) for path in paths))
        outline.link("triggers", job, found, line)
        return
    if words[0] in ("docker", "podman") and "build" in words[1:3]:
        file = _option(words, "-f") or _option(words, "--file")
        context = folder if file else join(folder, "." if "." in words else words[-1])
        built = recipe(outline, Find.CHECKOUT, context, file, _option(words, "--target"))
        outline.link("deploys", job, built, line)
        return
    program = 0
    if _INTERPRETER.fullmatch(words[0]) and "-m" not in words[:2]:
        program = next((at for at, word in enumerate(words) if at and word[:1] != "-"), 0)
    for at, word in enumerate(words):
        path = word.rpartition("=")[2]
        is_path = "/" in path or (at > 0 and "." in path.strip("."))
        if is_path and _PATH.fullmatch(path):
            found = outline.find(Find.CHECKOUT, join(folder, path))
            outline.link("triggers" if at == program else "depends_on", job, found, line)


def _option(words: list[str], flag: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word == flag or word.startswith(f"{flag}="):
            return word.partition("=")[2] or following
    return ""


def _commands(script: str) -> Iterator[list[str]]:
    """Each simple command, from its program on."""
    words: list[str] = []
    for token in _TOKEN.finditer(_CHECKOUT.sub("./", script.replace("\\\n", " ")) + "\n"):
        if word := token["word"]:
            if len(words) == 1 and words[0] in _RUNNERS and word in ("run", "exec"):
                words.clear()
            elif words or not (word in _PREFIXES or "=" in word):
                words.append(word.strip("\"'"))
        elif token["end"] and words:
            yield words
            words = []
