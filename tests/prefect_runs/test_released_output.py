"""`insight serve --json` keeps each release's keys. The rest is in tests/released."""

from released.stored import RELEASES, read_json
from released.surface import breaks, key_facts


def test_serve_prints_every_released_key(served):
    today = {"insight serve --json": key_facts(served.ready)}
    for release in RELEASES:
        assert breaks(read_json(release / "surface.json")["serve"], today) == []
