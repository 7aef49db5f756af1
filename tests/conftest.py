"""Keep every test away from the real home folder, hosted models and Prefect's telemetry.

This runs at import, before any test module can import Prefect, and child processes inherit it.
"""

import atexit
import os
import shutil
import signal
import tempfile

import pytest
from hypothesis import settings

from support.model_server import ModelServer

_home = tempfile.mkdtemp(prefix="insight-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

for _name in list(os.environ):
    if _name.startswith(("ANTHROPIC_", "PREFECT_", "INSIGHT_", "GIT_", "XDG_")):
        del os.environ[_name]
os.environ |= {
    "HOME": _home,
    "INSIGHT_HOME": f"{_home}/insight",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}

# A shell's background job inherits Ctrl-C as ignored, and would hand that on to its commands.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def model_server(monkeypatch, tmp_path):
    """A loopback endpoint, which this process is set to use."""
    with ModelServer() as server:
        server.use(monkeypatch, tmp_path)
        yield server


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under xdist, tests that share a fixture go to one worker, so that it is set up once."""
    for item in items:
        group = "served" if "served" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
