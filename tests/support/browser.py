"""A real Chromium, for tests of pages. A test module imports the `browser` and `page` fixtures."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    """One for each module, as Playwright's event loop would get in the way of other tests."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # With no names to resolve, neither a page nor the browser can reach another host.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        chromium = playwright.chromium.launch(
            executable_path=program, args=[offline, "--no-proxy-server"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh page. The test fails if it asks any other host for anything."""
    context = browser.new_context(viewport={"width": 1440, "height": 1000})
    context.set_default_timeout(PATIENCE_MS)
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    yield context.new_page()
    context.close()
    web = [url for url in asked if url.startswith(("http:", "https:"))]
    assert [url for url in web if urlsplit(url).hostname not in ("127.0.0.1", "localhost")] == []
