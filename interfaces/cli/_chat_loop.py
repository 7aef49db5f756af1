"""Reads questions and /commands, a line at a time, from a terminal or a pipe."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TypedDict

from cyclopts import App, CycloptsError

from ...knowledge._conversations.chat import Chat, valid_question
from ...schemas._errors import InsightError
from ._chat_options import Options, note
from ._chat_turn import take_turn
from ._output import say

_LEAVING = ("/quit", "/exit")


class ChatOutcome(TypedDict):
    results: list[object]
    """What each line printed, under --json."""
    failures: int


@dataclass(frozen=True, kw_only=True)
class _InsideChat(Options):
    """Gives a command the conversations that are open already, with their model and budget."""

    chat: Chat
    results: list[object]

    def show(self, value: object, text: str) -> None:
        if self.json:
            self.results.append(value)
        else:
            super().show(value, text)

    @contextmanager
    def opened(self) -> Iterator[Chat]:
        yield self.chat


def converse(commands: App, chat: Chat, *, json: bool) -> ChatOutcome:
    """Run until the input ends. A line that fails is reported, and the next is read."""
    inside, failures = _InsideChat(chat=chat, json=json, results=[]), 0
    for line in _lines(chat, is_typed := sys.stdin.isatty()):
        if line.lower() in _LEAVING:
            break
        if chat.model:
            chat.model.resume()
        try:
            if _is_command(line):
                _run(commands, inside, line)
            else:
                inside.show(take_turn(chat, chat.find(None), valid_question(line), "/"), "")
        except (InsightError, CycloptsError) as error:
            note(f"insight: {error}")
            inside.show({"error": str(error)}, "")
            failures += 1
        except KeyboardInterrupt:
            if not is_typed:
                raise
            note("Interrupted. /quit leaves.")
    return {"results": inside.results, "failures": failures}


def _lines(chat: Chat, is_typed: bool) -> Iterator[str]:
    if is_typed:
        with suppress(ImportError):
            import_module("readline")  # Importing it gives `input` editing and history.
    while True:
        try:
            shows_prompt = is_typed and sys.stdout.isatty()
            line = input(f"\n{_printable(chat.find(None).label)}> " if shows_prompt else "")
        except EOFError:
            return
        except UnicodeDecodeError as error:
            raise InsightError(f"The input is not {error.encoding} text. Convert it.") from None
        if line := line.removeprefix("\ufeff").strip():
            yield line


def _printable(label: str) -> str:
    return "".join(filter(str.isprintable, label))


def _is_command(line: str) -> bool:
    """Tell a /command from a question that starts with a path, such as /api/users."""
    return line.startswith("/") and line.split()[0][1:].isalpha()


def _run(commands: App, inside: _InsideChat, line: str) -> None:
    name, *arguments = _words(line[1:])
    name = "switch" if name.lower() == "resume" else name.lower()
    names = [each for each in commands if not each.startswith("-") and each != "resume"]
    if name == "help" or {"--help", "-h"} & set(arguments):
        for each in names:
            summary = (commands[each].default_command.__doc__ or "").partition("\n")[0]
            say(f"/{each:<10} {summary}", sys.stderr if inside.json else None)
        note("/quit leaves. Arguments are those of `insight chat COMMAND --help`.")
        return
    if name not in names:
        raise InsightError(f"There is no command /{name}. /help lists them.")
    command, bound, _ = commands.parse_args(
        [name, *arguments], exit_on_error=False, print_error=False
    )
    if "options" in bound.arguments:
        raise InsightError("That option holds for a whole chat. Give it to `insight chat`.")
    command(*bound.args, **bound.kwargs, options=inside)


def _words(line: str) -> list[str]:
    words = shlex.shlex(line, posix=True)
    # An apostrophe, a backslash or a # is part of a label.
    words.whitespace_split, words.quotes, words.escape, words.commenters = True, '"', "", ""
    try:
        return list(words)
    except ValueError:
        raise InsightError("A quotation mark is not closed. Close it.") from None
