"""A small project, and short ways to build it with the loopback model and look at the result."""

import json

from support.building import OUTPUT, rebuild
from support.model_server import good_reply

PROJECT = {
    "README.md": "# Shop\n\nSells things.\n",
    "shop/__init__.py": "",
    "shop/money.py": '''
        """Amounts."""

        def add(a, b):
            return a + b

        def negate(a):
            return -a
    ''',
    "shop/cart.py": """
        from shop.money import add, negate

        class Cart:
            limit = 10

            def total(self):
                return add(1, 2)

            def refund(self):
                return negate(self.total())
    """,
    "shop/cli.py": "from shop.cart import Cart\n\ndef main():\n    return Cart().total()\n",
    "tests/test_money.py": "from shop.money import add\n\ndef test_add():\n    assert add(1, 1)\n",
    "settings.yaml": "port: 80\n",
}
_PROSE_KEYS = (
    "summary", "summarySource", "tags", "languageNotes", "stale",
    "summaryOf", "summaryBy", "summaryDue", "modelEdges",
)  # fmt: skip


def many_batches(count):
    """Groups of three files that import each other, so that each group is a batch."""
    return {
        f"part{n}/{name}.py": f"import part{n}.{other}\n\ndef {name}{n}():\n    return {n}\n"
        for n in range(count)
        for name, other in ("ab", "bc", "ca")
    }


def with_relations(request):
    reply = good_reply(request)
    if ids := request.ids:
        reply["nodes"][0]["languageNotes"] = "An idiom."
        reply["concepts"] = [{"name": "Money Flow", "summary": "How it moves.", "nodeIds": ids[:2]}]
        reply["edges"] = [
            {"source": id, "target": "shop/cart.py", "type": type, "description": "Model's."}
            for id in ids
            for type in ("documents", "depends_on")
        ]
    return reply


def ask(root, **options):
    return rebuild(root, llm=True, **options)


def edit(root, path, old, new):
    text = (root / path).read_text()
    assert old in text
    (root / path).write_text(text.replace(old, new))


def by_model(graph):
    return {name for name, node in graph.nodes.items() if node["summarySource"] == "model"}


def stale(graph):
    return {name for name, node in graph.nodes.items() if node.get("stale")}


def content(graph):
    """All of a graph but its time and commit."""
    return graph.json | {"project": graph.json["project"]["description"]}


def structure(graph):
    """The nodes without their prose, and the edges that are not a model's."""
    nodes = graph.json["nodes"]
    added = {(node["id"], *edge) for node in nodes for edge in node.get("modelEdges", ())}
    return (
        [
            {key: value for key, value in node.items() if key not in _PROSE_KEYS}
            | {"tested": "tested" in node["tags"]}
            for node in nodes
            if node["type"] != "concept"
        ],
        [e for e in graph.json["edges"] if (e["source"], e["type"], e["target"]) not in added],
    )


def write_output(root, name, value):
    (root / OUTPUT).mkdir(exist_ok=True)
    (root / OUTPUT / name).write_text(json.dumps(value))
