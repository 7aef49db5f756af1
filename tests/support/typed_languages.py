"""What the tests of Java, Kotlin and C# share."""

import random
import re

from support.building import build_repo


def build_cases(root, files, cases, template, suffix):
    """One repository with a file for each case. Gives what each case calls in `files`."""
    paths = {name: f"cases/Case{number}{suffix}" for number, name in enumerate(cases)}
    sources = {
        paths[name]: template.replace("NUMBER", str(number)).replace("CODE", code)
        for number, (name, (code, _)) in enumerate(cases.items())
    }
    graph = build_repo(root, files | sources)
    assert graph.skipped == {}, graph.skipped
    calls = [(a.partition(":")[0], *b.split(":")) for a, b in graph.edges("calls")]
    return {
        name: {key for source, file, key in calls if source == path and file in files}
        for name, path in paths.items()
    }


def damaged(sources, count=600):
    """Seeded copies of some sources, cut short or with tokens dropped, repeated or swapped."""
    chance = random.Random(0)
    for _ in range(count):
        tokens = re.findall(r"\w+|\s+|.", chance.choice(sources))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(tokens))
            tokens[at] = chance.choice(["", tokens[at] * 2, chance.choice(tokens)])
        yield "".join(tokens[: chance.choice([len(tokens), chance.randrange(len(tokens))])])
