"""After any sequence of changes, an update gives what a fresh build gives."""

import itertools
import os
import random
import shutil

import pytest

from insight.analysis._inventory import locate
from insight.flows._updates import Updater
from insight.knowledge._project import Project
from insight.knowledge._queries.preview import Preview
from insight.knowledge.queries import Codebase
from support.building import OUTPUT, build_repo, rebuild, saved_bytes
from support.references import stored_occurrences
from support.repos import commit, git, write
from support.variants import BY_LANGUAGE, FIRST, VERSIONS

STEPS = 30


def rewrite(root, chance):
    for path in chance.sample(sorted(VERSIONS), chance.choice([1, 1, 1, 4])):
        version = chance.choice(VERSIONS[path])
        if version is not None or (root / path).exists():
            write(root, {path: version})


def rewrite_keeping_size_and_time(root, chance):
    path = root / "web/b/ui.ts"
    if path.exists():
        before = path.stat()
        path.write_text(chance.choice(VERSIONS["web/b/ui.ts"]))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def move(root, chance):
    path = root / chance.choice(["pkg", "store", "web/a", "pkg/make.py", "c/util.c"])
    moved = path.with_stem(f"{path.stem}_moved")
    if path.exists() != moved.exists():
        path.rename(moved) if path.exists() else moved.rename(path)


def delete_folder(root, chance):
    shutil.rmtree(root / chance.choice(["lib2", "j/b", "tests"]), ignore_errors=True)


def amend(root, chance):
    git(root, "add", "-A")
    git(root, "commit", "-q", "--amend", "--allow-empty", "-m", "Amended")


def switch_branch(root, chance):
    commit(root)
    git(
        root,
        "checkout",
        "-q",
        "side" if git(root, "branch", "--show-current") == "main" else "main",
    )


CHANGES = [*[rewrite] * 8, rewrite_keeping_size_and_time, move, delete_folder, amend, switch_branch]


def files_in(root):
    found = (path for path in root.rglob("*") if {".git", OUTPUT}.isdisjoint(path.parts))
    return {str(path.relative_to(root)): path.read_bytes() for path in found if path.is_file()}


def answers(root):
    codebase = Codebase.open(root)
    # The index's first part names the folder, and its documents follow.
    scip = codebase.export_scip().content.partition(root.as_uri().encode())[2]
    assert scip
    return [scip, codebase.overview().to_json(), *answers_from_rows(codebase)]


def answers_from_rows(codebase):
    asked = [codebase.search(text) for text in ("run", "make job", "draw")]
    asked.append(codebase.locate("Job fails to run\n\n`make` stops in app.py, line 4"))
    asked += [codebase.callees("app.py:main"), codebase.impact("app.py")]
    for found in codebase.search("size", limit=1).results:
        asked += [uses := codebase.references(found.id), codebase.impact(found.id)]
        asked += [
            codebase.definition(f"{e.file_path}:{e.line}:{e.column}") for e in uses.results[:1]
        ]
    return [each.to_json() for each in asked]


@pytest.mark.parametrize("seed", range(4))
def test_an_update_equals_a_rebuild(tmp_path, seed):
    chance = random.Random(seed)
    root = build_repo(tmp_path / "updated/project", FIRST | {".gitignore": OUTPUT}).root
    git(root, "branch", "side")
    watcher, was_watched, previews = Updater(locate(root)), False, {}

    def preview(checkout, draft):
        previews[step] = answers_from_rows(Codebase(Preview(Project(checkout), draft.db)))

    for step in range(STEPS):
        change = chance.choice(CHANGES)
        before = files_in(root)
        change(root, chance)
        if is_watched := chance.random() < seed / 3:
            edited = {path for path, _ in before.items() ^ files_in(root).items()}
            watcher.update(
                edited=edited if was_watched else None, defer_files=True, preview=preview
            )
            early = answers(root)
        report, was_watched = watcher.update() if is_watched else rebuild(root).report, is_watched
        fresh = tmp_path / f"fresh{step}/project"
        shutil.copytree(root, fresh, ignore=shutil.ignore_patterns(OUTPUT))
        expected = rebuild(fresh).report
        where = f"step {step}: {change.__name__}"
        assert saved_bytes(root) == saved_bytes(fresh), where
        assert report.unresolved_imports == expected.unresolved_imports, where
        assert stored_occurrences(root) == stored_occurrences(fresh), where
        assert answers(root) == answers(fresh), where
        assert (early if is_watched else answers(root)) == answers(fresh), where
        if step in previews:
            assert previews[step] == answers_from_rows(Codebase.open(fresh)), where
    assert bool(previews) == bool(seed)


@pytest.mark.parametrize("language", BY_LANGUAGE)
def test_every_version_of_a_small_project_equals_a_rebuild(tmp_path, language):
    versions = BY_LANGUAGE[language]
    first = {path: each[0] for path, each in versions.items()}
    root, graphs = build_repo(tmp_path / "updated/project", first).root, set()
    for step, chosen in enumerate(itertools.product(*versions.values())):
        files = dict(zip(versions, chosen, strict=True))
        write(root, {p: text for p, text in files.items() if text or (root / p).exists()})
        graph = rebuild(root)
        fresh = tmp_path / f"fresh{step}/project"
        shutil.copytree(root, fresh, ignore=shutil.ignore_patterns(OUTPUT))
        rebuild(fresh)
        assert saved_bytes(root) == saved_bytes(fresh), files
        graphs.add(frozenset(graph.links("calls")))
    assert len(graphs) > 1


def test_moving_declarations_relinks_only_their_file(tmp_path):
    root = build_repo(tmp_path, FIRST | {".gitignore": OUTPUT}).root
    before = stored_occurrences(root)["pkg/checks.py"]
    write(root, {"pkg/limits.py": "#\n#\n" + FIRST["pkg/limits.py"]})
    assert rebuild(root).report.relinked == 1
    assert stored_occurrences(root)["pkg/checks.py"] == before
    assert {each.target.key for each in before} == {"Rule", "Rule.size", "MOST"}
