import os
import resource
import stat

import pytest

from insight.schemas._errors import InsightError
from insight.storage._atomic import write_atomic
from support.unprivileged import run_unprivileged


@pytest.mark.parametrize("durable", [True, False])
def test_replaces_the_file_with_ordinary_permissions(tmp_path, durable):
    target = tmp_path / "graph.json"
    target.write_bytes(b"old")
    umask = os.umask(0o027)
    try:
        write_atomic(target, b"new", durable=durable)
    finally:
        os.umask(umask)
    assert target.read_bytes() == b"new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert list(tmp_path.iterdir()) == [target]


def test_a_link_is_replaced_and_not_written_through(tmp_path):
    (tmp_path / "other").write_bytes(b"mine")
    (tmp_path / "link").symlink_to("other")
    write_atomic(tmp_path / "link", b"new")
    assert (tmp_path / "other").read_bytes() == b"mine"
    assert not (tmp_path / "link").is_symlink()


@pytest.mark.parametrize(
    ("obstruct", "advice"),
    [
        (lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)), "disk space"),
        (lambda folder: folder.chmod(0o555), "writable"),
    ],
    ids=["full disk", "read-only folder"],
)
def test_a_failed_write_leaves_only_the_old_file(obstruct, advice):
    def check(folder):
        target = folder / "graph.json"
        target.write_bytes(b"old")
        obstruct(folder)
        with pytest.raises(InsightError, match=advice):
            write_atomic(target, b"x" * 100_000)
        assert target.read_bytes() == b"old"
        assert list(folder.iterdir()) == [target]

    run_unprivileged(check)


def test_a_folder_in_the_way_is_named(tmp_path):
    (tmp_path / "meta.json").mkdir()
    with pytest.raises(InsightError, match=r"meta\.json: Is a directory"):
        write_atomic(tmp_path / "meta.json", b"{}")
