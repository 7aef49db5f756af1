"""Prefect's UI, as its user sees it in Chromium."""

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from support.browser import browser, page  # noqa: F401
from support.building import Graph, rebuild
from support.prefect_server import eventually
from support.repos import write

SUBMIT_MS = 30_000


@pytest.fixture
def ui(page, served):  # noqa: F811
    page.goto(served.ready["ui"])
    password = page.locator("input[type=password]")
    password.fill(served.auth)
    password.press("Enter")
    expect(page.get_by_role("link", name="Deployments")).to_be_visible()
    return page


def submit(ui, request, fill_in):
    """Prefect's UI sometimes drops a click while it redraws, and a user would then try again."""

    def is_accepted():
        try:
            with ui.expect_response(f"**/{request}", timeout=SUBMIT_MS) as response:
                fill_in()
        except PlaywrightTimeoutError:
            return False
        return response.value.ok

    eventually(is_accepted, f"the UI to send {request}")


def test_a_run_started_from_the_form_reports_file_names_as_text(ui, served):
    rebuild(served.root)
    markup = "``` ![x](x) <img src=x> **b** |.py"
    write(served.root, {markup: "def odd():\n    pass\n"})

    def start():
        ui.goto(f"{served.ready['ui']}/v2/deployments/deployment/{served.deployment()['id']}/run")
        ui.get_by_role("switch", name="Thorough review").check()
        ui.get_by_role("button", name="Submit").click()

    submit(ui, "create_flow_run", start)
    run = served.ended(eventually(lambda: served.runs_of(served.root), "the run")[0]["id"])
    assert (run["state_name"], run["parameters"]["review"]) == ("Completed", True)
    assert f"{markup}:odd" in Graph(served.root).nodes

    [report] = served.artifacts(run["id"], "markdown")
    ui.goto(f"{served.ready['ui']}/v2/artifacts/artifact/{report['id']}")
    for heading in ("Changes", "Review", "Usage"):
        expect(ui.get_by_role("heading", name=heading, exact=True)).to_be_visible()
    expect(ui.locator("pre").get_by_text(markup).first).to_be_visible()
    expect(ui.locator("img[src=x]")).to_have_count(0)


def test_a_failed_full_run_is_retried_from_its_cached_phases(ui, served, shop, failing_save):
    with failing_save(shop):
        id = served.start_run(path=str(shop), full=True)
        assert served.ended(id)["state_name"] == "Failed"

    def retry():
        ui.goto(f"{served.ready['ui']}/v2/runs/flow-run/{id}")
        ui.get_by_role("button", name="Open menu").first.click()
        ui.get_by_role("menuitem", name="Retry").click()
        ui.get_by_role("button", name="Retry").click()

    submit(ui, "set_state", retry)
    assert served.ended(id, attempts=2)["state_name"] == "Completed"
    states = {name: task["state_name"] for name, task in served.tasks(id, "save", 2).items()}
    assert (states.pop("save"), list(states.values())) == ("Completed", ["Cached"] * 8)
    assert "shop/cart.py:Cart" in Graph(shop).nodes

    ui.reload()
    ui.get_by_role("tab", name="Task Runs").click()
    expect(ui.get_by_text("Cached", exact=True).first).to_be_visible()
