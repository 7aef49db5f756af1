"""Checks the uses of names against expectations that are written beside the source.

A comment after a line of code lists uses on that line, with `;` between them:

    total = cart.size(n)  # => total: write shop.py:total; size: call cart.py:Cart.size; n: none

An expectation is a name, a role and the path and key of each target. `possible` in place of the
targets means that the use is not resolved, and `none` in place of it all that the name is no use
of anything in the project. It covers every place on the line that has the name, in order, so a
name that is used in two ways is listed twice.
"""

import re
from collections import defaultdict
from textwrap import dedent

from insight.analysis._analysis import Analysis, decode_links
from insight.analysis._facts.model import decode_facts
from insight.analysis._linker.occurrences import declarations_in, occurrences_in
from insight.analysis._text import decode_text
from insight.storage._output import OutputFolder
from insight.storage._store import Draft, unsealed
from support.building import OUTPUT
from support.linking import link, prepare

_EXPECTATIONS = re.compile(r"(?:#|//) => (.*)")


def stored_occurrences(root):
    """The occurrences that a build or an update has left, by path."""
    analysis = Analysis(Draft(OutputFolder(root / OUTPUT), afresh=False, private=True))
    return {
        path: list(occurrences_in(path, analysis.facts(path), analysis.links(path)))
        for path in analysis.surfaces
    }


class References:
    """Each file's declarations and occurrences, by path."""

    def __init__(self, root, files):
        files = {path: dedent(t) if isinstance(t, str) else t for path, t in files.items()}
        inputs = prepare(root, files)
        self.lines, self.declarations, self.occurrences = {}, {}, {}
        for chunk in link(root, inputs):
            for path, linked in chunk.linked.items():
                facts = decode_facts(inputs[1][path])
                links = decode_links(unsealed(bytes(linked.links)))
                self.lines[path] = decode_text((root / path).read_bytes()).split("\n")
                self.declarations[path] = list(declarations_in(path, facts))
                self.occurrences[path] = list(occurrences_in(path, facts, links))

    def kinds(self, path):
        """The kind of each of a file's declarations that has no node, by key."""
        return {
            each.end.key: each.end.kind for each in self.declarations[path] if not each.has_node
        }

    def check(self):
        """Assert every expectation, that each name is where it is said to be, and has a target."""
        declared = {each.end for rows in self.declarations.values() for each in rows}
        expected, found = {}, {}
        for path, lines in self.lines.items():
            for each in self.occurrences[path]:
                assert lines[each.line - 1].startswith(each.name, each.column - 1), (path, each)
                assert each.target is None or each.target in declared, (path, each)
            described = _described(self.occurrences[path])
            for number, line in enumerate(lines, 1):
                for name, uses in _expected_on(line).items():
                    expected[path, number, name] = uses
                    found[path, number, name] = described.get((number, name), ["none"])
        assert expected, "the files have no expectations"
        wrong = [key for key in expected if found[key] != expected[key]]
        assert not wrong, "\n".join(f"{k}: {found[k]}, expected {expected[k]}" for k in wrong)


def _expected_on(line):
    expected = defaultdict(list)
    for comment in _EXPECTATIONS.findall(line):
        for each in comment.split(";"):
            name, _, use = each.strip().partition(": ")
            expected[name].append(use)
    return expected


def _described(occurrences):
    targets, described = defaultdict(list), defaultdict(list)
    for each in occurrences:
        target = f"{each.target.path}:{each.target.key}" if each.target else "possible"
        targets[each.line, each.column, each.name, each.role].append(target)
    for (line, _, name, role), found in targets.items():
        described[line, name].append(" ".join([role, *sorted(found)]))
    return described
