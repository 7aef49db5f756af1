import pytest

from released.stored import RELEASES, restore


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    """The folder of one release's fixtures."""
    return request.param


@pytest.fixture
def store(release, tmp_path):
    """A web application on which the release's every feature was used."""
    return restore(release / "store", tmp_path.resolve() / "store")


@pytest.fixture
def wiki(release, tmp_path):
    return restore(release / "wiki", tmp_path.resolve() / "wiki")
