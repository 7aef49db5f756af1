"""`insight wiki` with no model."""

import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insight.analysis._inventory import locate
from insight.flows._updates import Updater
from support.building import OUTPUT, rebuild
from support.commands import SavedGraph, command, wiki
from support.repos import make_repo, write
from support.samples import TEA_WIKI

GREEN, BLACK, BREWING = "article:kinds/green", "article:kinds/black", "article:brewing"


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "tea", TEA_WIKI)


def broken(graph):
    return [f"{each['path']}, {each['reason']}" for each in graph.report["brokenLinks"]]


def test_articles_topics_and_sources_are_linked(root):
    graph = wiki(root)
    project = graph.json["project"]
    assert (graph.json["kind"], project["languages"]) == ("knowledge", ["markdown"])
    assert (project["name"], project["description"]) == ("Tea", "What we know about tea.")
    assert graph.ids("article") == [BREWING, BLACK, GREEN, "article:stray"]
    green = graph.nodes[GREEN]
    assert (green["name"], green["filePath"]) == ("Green tea", "wiki/kinds/green.md")
    assert green["summary"].startswith("Green tea is not oxidised, unlike the dark kind. See")
    assert green["tags"] == ["kinds of tea", "kinds", "leaf", "japan"]
    assert green["knowledgeMeta"].pop("content").startswith("# Green tea\n")
    assert green["knowledgeMeta"] == {
        "wikilinks": ["black", "Brewing#Water", "green", "Oolong"],
        "backlinks": [BREWING],
        "category": "Kinds of tea",
    }
    assert graph.nodes[BREWING]["name"] == "brewing"
    assert {ends: e["weight"] for ends, e in graph.edges("related").items()} == dict.fromkeys(
        [(GREEN, BLACK), (GREEN, BREWING), (BREWING, GREEN)], 0.7
    )
    assert list(graph.edges("cites")) == [(BLACK, "source:books/classic")]
    assert graph.targets(GREEN, "categorized_under") == ["topic:kinds-of-tea", "topic:making-it"]
    assert {layer["id"]: layer["nodeIds"] for layer in graph.json["layers"]} == {
        "layer:kinds-of-tea": ["topic:kinds-of-tea", GREEN, BLACK],
        "layer:making-it": ["topic:making-it", BREWING],
        "layer:other": ["article:stray", "source:books/classic"],
    }
    assert [step["nodeIds"] for step in graph.json["tour"]] == [[GREEN, BLACK], [BREWING, GREEN]]
    assert broken(graph) == ["wiki/kinds/green.md, line 8: [[Oolong]]"]
    assert "green.md, line 8: [[Oolong]]" in command("wiki", root)


@pytest.mark.parametrize("front_page", [{}, {"index.md": "# Notes\n\n## Welcome\n\nHello.\n"}])
def test_without_a_catalogue_folders_are_the_topics(tmp_path, front_page):
    notes = {"Work/a.md": "[[c]]", "Work/deep/c.md": "", "home/b.md": "", "top.md": ""}
    graph = wiki(write(tmp_path, notes | front_page | {".trash/old.md": "[[gone]]"}))
    assert {layer["name"]: layer["nodeIds"] for layer in graph.json["layers"]} == {
        "Home": ["topic:home", "article:home/b"],
        "Work": ["topic:work", "article:Work/deep/c", "article:Work/a"],
        "Other": ["article:top"],
    }
    assert broken(graph) == []


@pytest.mark.parametrize(
    ("written", "end"),
    [
        ("[[NOTE]]", "a/note"),
        ("[[b/note]]", "b/note"),
        ("![[b/Note.md#^block]]", "b/note"),
        ("| x | y |\n|---|---|\n| [[b/note\\|it]] | [[#here]] |", "b/note"),
        ("[[C#]]", "C#"),
        ("[[Two Words]]", "b/two-words"),
        (f"[[{unicodedata.normalize('NFD', 'CAFÉ')}]]", "b/café"),
        ("---\nup: '[[b/note]]'\n---\n", "b/note"),
        ("[x](../b/caf%C3%A9.md#top)", "b/café"),
        ("[x][ref]\n\n[ref]: /b/note.html", "b/note"),
        ("<a href='../b/'>x</a>", "b/README"),
        ("[x](../note/)", "a/note"),
        ("[[#top]] [x](two-words.md)", "b/two-words"),
        ("`[[gone]]`\n\n```\n[[gone]]\n```\n<!-- [[gone]] -->\n\n\\[[gone]]", None),
        ("![[pic.png]] ![](../b/pic.png) [x](https://example.invalid) [x](../../up.md)", None),
        ("[[1]](https://example.invalid) [[index]] [x](../build/page.md)", None),
    ],
)
def test_links_are_followed_as_editors_and_sites_follow_them(tmp_path, written, end):
    others = ["a/note.md", "b/note.md", "b/two-words.md", "b/café.md", "b/README.md", "C#.md"]
    files = dict.fromkeys([*others, "index.md", "b/pic.png", "build/page.md"], "")
    graph = wiki(write(tmp_path, files | {"a/from.md": written}))
    assert graph.targets("article:a/from", "related") == ([f"article:{end}"] if end else [])
    assert broken(graph) == []


def test_every_kind_of_broken_link_is_reported_with_its_line(tmp_path):
    page = "---\ntitle: A\n---\nOne\n[[x|y]] and\n\n- [z](z.md)\n- ![](lost.png)\n"
    assert broken(wiki(write(tmp_path, {"a.md": page}))) == [
        "a.md, line 5: [[x]]",
        "a.md, line 7: z.md",
        "a.md, line 8: lost.png",
    ]


def test_files_as_users_save_them_give_the_same_graph(root, tmp_path):
    clean = wiki(root)
    for encoding in ("utf-8-sig", "utf-16"):
        twin = write(tmp_path / encoding, TEA_WIKI)
        for page in twin.rglob("*.md"):
            page.write_bytes(page.read_text().replace("\n", "\r\n").encode(encoding))
        (twin / "wiki/index.md").rename(twin / "wiki/Index.MD")
        assert wiki(twin).content == clean.content


def test_what_cannot_be_read_is_named_and_secrets_stay_out(tmp_path):
    key = "ghp_" + "a1B2c3D4e5" * 4
    files = {"a.md": f"---\ntags: [\n---\nThe key is {key}.\n", "a.markdown": "", "bin.md": b"\0"}
    graph = wiki(write(tmp_path, files | {"long.md": "x" * 1_000_001}))
    assert graph.ids("article") == ["article:a", "article:a.md", "article:long"]
    assert {each["path"]: each["reason"] for each in graph.report["skipped"]} == {
        "a.md": "its front matter is not valid YAML",
        "bin.md": "binary",
        "long.md": "only its first 1,000,000 characters were read",
    }
    assert key not in json.dumps(graph.json)


def test_an_update_parses_what_changed_and_equals_a_fresh_run(root, tmp_path):
    first = wiki(root).json
    again = wiki(root)
    assert (again.json, again.report["saved"], again.report["parsed"]) == (first, False, 0)
    assert again.report["cached"] == ["scan", "link", "read", "assemble", "review", "save"]
    change = {"wiki/Oolong.md": "Between [[green]] and [[black]].\n", "wiki/stray.md": None}
    updated = wiki(write(root, change))
    assert (updated.report["parsed"], broken(updated)) == (1, [])
    assert updated.content == wiki(write(write(tmp_path / "twin", TEA_WIKI), change)).content


def test_status_search_and_explain_know_a_wiki(root):
    wiki(write(root, {"wiki/stray.md": "Filler. " * 600 + "Samovar.\n", "tool.py": ""}))

    def ask(*question):
        return json.loads(command(*question, "--root", root, "--json"))

    assert ask("status")["state"] == "fresh"
    found = ask("search", "samovar")
    assert ([each["id"] for each in found["results"]], found["notices"]) == (["article:stray"], [])
    explained = ask("explain", "Green tea")
    groups = {g["relation"]: [each["id"] for each in g["results"]] for g in explained["groups"]}
    assert (groups["linked from"], explained["layer"]) == ([BREWING], "Kinds of tea")
    assert "# Green tea" in explained["source"]["lines"]

    write(root, {"wiki/brewing.md": "New.\n", "raw/new.pdf": b"\0", "tool.py": "1"})
    assert ask("status")["changed"] == ["raw/new.pdf", "wiki/brewing.md"]
    assert command("status", "--root", root).endswith("Next: insight wiki\n")
    assert Updater(locate(root)).update().saved
    assert SavedGraph(root, "knowledge-graph.json").nodes[BREWING]["summary"] == "New."


def test_a_graph_of_another_kind_or_tool_is_replaced_only_with_full(tmp_path):
    root = make_repo(tmp_path / "both", {"a.md": "# A\n", "a.py": "def f(): ...\n"})
    rebuild(root)
    assert "is the graph of code" in command("wiki", root, status=1)
    theirs = wiki(root, "--full").json
    assert "is the graph of a wiki" in command("build", root, status=1)
    assert "is the graph of a wiki" in command("domain", "--root", root, status=1)
    del theirs["nodes"][0]["summarySource"]
    write(root, {f"{OUTPUT}/knowledge-graph.json": json.dumps(theirs)})
    assert "was made by another tool" in command("wiki", root, status=1)
    assert "a.py:f" in rebuild(root, full=True).nodes


def test_a_folder_with_no_pages_is_refused(tmp_path):
    assert "has no Markdown pages" in command("wiki", write(tmp_path, {"index.md": ""}), status=1)
    assert "does not exist" in command("wiki", tmp_path / "none", status=1)


PIECES = [
    "[[",
    "]]",
    "a",
    "b",
    "|",
    "#",
    "\n",
    "## ",
    "# ",
    "[",
    "](",
    ")",
    "---\n",
    "/",
    "..",
    " ",
]
PIECES += ["Other", "tags: ", "é", "`", "%00", "\\"]


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), min_size=3, max_size=3)
)
def test_any_pages_give_a_valid_graph_whose_backlinks_mirror_its_links(tmp_path_factory, texts):
    files = dict(zip(("index.md", "a.md", "other/b.md"), map(str.encode, texts), strict=True))
    graph = wiki(write(tmp_path_factory.mktemp("any"), files))
    metas = {id: graph.nodes[id]["knowledgeMeta"] for id in graph.ids("article")}
    assert {(each, id) for id in metas for each in metas[id]["backlinks"]} == set(
        graph.edges("related")
    )
    placed = [id for layer in graph.json["layers"] for id in layer["nodeIds"]]
    assert sorted(placed) == sorted(graph.nodes)
