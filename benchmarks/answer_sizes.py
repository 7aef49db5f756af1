"""The size of the largest default answers on Django. Fails if one passes 4,000 tokens."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import bench_for, parser, print_table, read_graph

from insight.knowledge.queries import Answer, Codebase

MOST_TOKENS, CHARACTERS_PER_TOKEN = 4000, 3.5
HUBS = 10


def hubs_of(root: Path) -> list[str]:
    """The functions, classes and files with the most edges in, and with the most edges out."""
    edges = read_graph(root)["edges"]
    counts = [
        Counter(edge[end] for edge in edges if edge[end].startswith(kind))
        for end in ("source", "target")
        for kind in ("function:", "class:", "file:")
    ]
    return sorted({id for each in counts for id, _ in each.most_common(HUBS)})


def answers(code: Codebase, root: Path) -> Iterator[tuple[str, Answer]]:
    hubs = hubs_of(root)
    for id, other in zip(hubs, reversed(hubs), strict=True):
        for name in ("explain", "callers", "callees", "impact", "tests"):
            yield name, getattr(code, name)(id)
        yield "search", code.search(code.resolve(id).name)
        yield "explore", code.explore(code.resolve(id).name)
        yield "path", code.path(id, other)
        yield "export", code.export(node=id)
    yield "overview", code.overview()
    yield "onboard", code.onboard()
    for path in (root / "django/db/models").glob("*.py"):
        path.write_text(path.read_text().replace("        return ", "        return  "))
    yield "diff", code.diff()


def main() -> None:
    sizes: dict[str, list[tuple[int, int]]] = {}
    with bench_for(parser(__doc__).parse_args()) as bench:
        os.environ["INSIGHT_HOME"] = bench.environment["INSIGHT_HOME"]
        root = bench.copy_of("django")
        bench.build(root)
        with Codebase.open(root) as code:
            for name, answer in answers(code, root):
                forms = answer.to_text(), json.dumps(answer.to_json(), indent=2, ensure_ascii=False)
                text, as_json = (round(len(form) / CHARACTERS_PER_TOKEN) for form in forms)
                sizes.setdefault(name, []).append((text, as_json))
    rows = [(name, len(each), *map(max, zip(*each, strict=True))) for name, each in sizes.items()]
    print_table(("Question", "Asked", "Most tokens as text", "Most tokens as JSON"), rows)
    sys.exit(any(max(row[2:]) > MOST_TOKENS for row in rows))


if __name__ == "__main__":
    main()
