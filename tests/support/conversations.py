"""A conversation of three branches about `projects.SHOP`, made through the CLI.

    build_repo(root, SHOP)
    ids = three_branches(root)  # by label: ids["Tax"], and the root's under its folder's name

    root (3 turns)
      Tax (2 turns)
        Rounding (1 turn, current, links to Web)
      Web (1 turn, archived)

The first line of each summary is `Learned: ` and the conversation's last question.
"""

import io
import json
import re
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from insight.interfaces.cli import main
from support.model_server import ModelServer, Reply

ANSWER = "It is `Cart.total` (shop/cart.py:7), which uses `rate` (shop/tax.py:1)."
_JOBS = {"Update the": "summary", "Tidy the": "tidy", "Decide": "profile", "Write the": "scope"}


def job_of(prompt):
    """summary, tidy, profile, scope or answer."""
    return next((job for start, job in _JOBS.items() if prompt.startswith(start)), "answer")


def section(prompt, title):
    """The material that a prompt quotes under this title."""
    found = re.search(rf"(?ms)^{title}:\n<(data-\w+)>\n(.*?)\n</\1>", prompt)
    return found[2] if found else ""


def note_for(prompt):
    """What a good model makes of each prompt that is not a question."""
    match job_of(prompt):
        case "summary":
            missed = re.findall(r"(?m)^user: (.*)", section(prompt, "Earlier messages"))
            questions = filter(None, [section(prompt, "User"), *missed[::-1]])
            learned = "".join(f"Learned: {each}\n" for each in questions)
            return f"{learned}{section(prompt, 'Summary')}".strip()
        case "tidy":
            return f"{section(prompt, 'Summary')}\nTidied."
        case "scope":
            return f"About {section(prompt, 'Branch')}, not {section(prompt, 'Parent')}."
    return '{"updates": []}'


def good_assistant(request):
    """For `server.respond`: looks one thing up, then answers."""
    if job_of(request.text) != "answer":
        return note_for(request.text)
    if len(request.body["messages"]) == 1:
        return Reply(tools=[("explain", {"node": "Cart.total"})])
    return ANSWER


def run_json(root, *words):
    with redirect_stdout(io.StringIO()) as out:
        assert main([*words, "--root", str(root), "--json"]) == 0
    return json.loads(out.getvalue())


def grow_three_branches(root):
    """With a model server in the environment already."""
    for words in (
        ("ask", "What is a cart?", "--llm"),
        ("ask", "Who uses it?", "--llm"),
        ("ask", "Where is the total?", "--llm"),
        ("ask", "Where is tax added?", "--branch", "Tax", "--llm"),
        ("ask", "Is the rate fixed?", "--llm"),
        ("chat", "branch", "Web", "--from", root.name, "--scope", "front", "--llm"),
        ("ask", "Who draws the cart?", "--llm"),
        ("chat", "switch", "Tax", "--llm"),
        ("ask", "Is it rounded?", "--branch", "Rounding", "--llm"),
        ("chat", "link", "Web"),
        ("chat", "archive", "Web"),
    ):
        run_json(root, *words)
    return {each["label"]: each["id"] for each in run_json(root, "chat", "list")["conversations"]}


def three_branches(root):
    with ModelServer() as server, pytest.MonkeyPatch.context() as patch:
        server.respond = good_assistant
        with tempfile.TemporaryDirectory() as home:
            server.use(patch, Path(home))
            return grow_three_branches(root)
