"""Prefect's UI, as its user sees it in Chromium."""

import os

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from support.browser import browser, page  # noqa: F401
from support.building import Graph, rebuild, run_cli
from support.dashboard import drawn
from support.prefect_server import Command, eventually
from support.repos import commit, git, make_repo, write

SUBMIT_MS = 30_000


@pytest.fixture
def ui(page, served):  # noqa: F811
    page.goto(served.ready["ui"])
    password = page.locator("input[type=password]")
    password.fill(served.auth)
    password.press("Enter")
    expect(page.get_by_role("link", name="Deployments")).to_be_visible()
    return page


def open_form(ui, served, id):
    """What is entered while the form still loads can be lost."""
    ui.goto(f"{served.ready['ui']}/v2/deployments/deployment/{id}/run", wait_until="networkidle")


def submit(ui, request, fill_in, is_whole=lambda sent: True):
    """The server's answer. The UI sometimes drops a click or an entry, so try again."""

    def pass_if_whole(route):
        if is_whole(route.request.post_data or ""):
            route.continue_()
        else:
            route.fulfill(status=409)

    def is_accepted():
        try:
            with ui.expect_response(f"**/{request}", timeout=SUBMIT_MS) as response:
                fill_in()
        except PlaywrightTimeoutError:
            return False
        return response.value.ok and response.value

    with ui.route(f"**/{request}", pass_if_whole):
        answer = eventually(is_accepted, f"the UI to send {request}")
    return answer.json() if answer.status != 204 else None


def test_a_run_started_from_the_form_reports_file_names_as_text(ui, served):
    rebuild(served.root)
    markup = "``` ![x](x) <img src=x> **b** |.py"
    write(served.root, {markup: "def odd():\n    pass\n"})

    def start():
        open_form(ui, served, served.deployment()["id"])
        ui.get_by_role("switch", name="Thorough review").check()
        ui.get_by_role("button", name="Submit").click()

    made = submit(ui, "create_flow_run", start, lambda sent: '"review":true' in sent)
    run = served.ended(made["id"])
    assert (run["state_name"], run["parameters"]["review"]) == ("Completed", True)
    assert f"{markup}:odd" in Graph(served.root).nodes

    [report] = served.artifacts(run["id"], "markdown")
    ui.goto(f"{served.ready['ui']}/v2/artifacts/artifact/{report['id']}")
    for heading in ("Changes", "Review", "Usage"):
        expect(ui.get_by_role("heading", name=heading, exact=True)).to_be_visible()
    expect(ui.locator("pre").get_by_text(markup).first).to_be_visible()
    expect(ui.locator("img[src=x]")).to_have_count(0)

    link = ui.get_by_role("link", name="Open the graph in the dashboard")
    assert link.get_attribute("href") == served.ready["dashboards"][str(served.root)]
    link.click()
    ui.get_by_label("Token").fill("wrong")
    ui.get_by_role("button", name="Sign in").click()
    expect(ui.get_by_text("The token is missing or wrong")).to_be_visible()
    ui.get_by_label("Token").fill(served.auth)
    ui.get_by_role("button", name="Sign in").click()
    drawn(ui)
    another_tab = ui.context.new_page()
    another_tab.goto(ui.url.partition("/#")[0].rstrip("/"))
    drawn(another_tab)


def test_a_field_that_is_emptied_in_the_form_stays_empty(ui, served, tmp_path):
    origin = make_repo(tmp_path.resolve() / "typed", {"a.py": ""})
    git(origin, "branch", "old")
    head = commit(write(origin, {"b.py": ""}))
    deployment = served.deployment("domain-graph/shop")
    url, folder = f"/deployments/{deployment['id']}", served.deployment()["id"]
    served.ask(
        url, {"parameters": {"project": {"git_url": origin.as_uri(), "ref": "old"}}}, "PATCH"
    )

    def run_from_form(id, fields):
        def start():
            open_form(ui, served, id)
            for label, text in fields.items():
                ui.get_by_role("textbox", name=label).fill(text)
            ui.get_by_role("button", name="Submit").click()

        def is_whole(sent):
            return origin.as_uri() in sent and '"old"' not in sent

        return served.ended(submit(ui, "create_flow_run", start, is_whole)["id"])

    try:
        typed = run_from_form(folder, {"Folder": "", "Git URL": origin.as_uri()})
        emptied = run_from_form(deployment["id"], {"Git ref": ""})
    finally:
        served.ask(url, {"parameters": deployment["parameters"]}, "PATCH")
    assert (typed["name"], typed["state_name"]) == ("typed: full update", "Completed")
    for run in (typed, emptied):
        origin_lines = f"Git URL: {origin.as_uri()}\nRef: the default branch\nCommit: {head}"
        assert origin_lines in served.report(run["id"])


def test_required_fields_do_not_read_optional(ui, served):
    id = served.deployment("audit/shop")["id"]
    ui.goto(f"{served.ready['ui']}/v2/deployments/deployment/{id}/run")
    for label in ("Project", "Question", "Use a model", "Model (Optional)"):
        expect(ui.get_by_text(label, exact=True)).to_be_visible()


def test_editing_the_nightly_schedule_keeps_its_token_cap_and_outlasts_a_restart(ui, served, shop):
    root = shop.rename(shop.with_name("edited"))
    environment = os.environ | served.as_named_server
    options = ("--pool", "editing", "--cron", "0 2 29 2 *", "--timezone", "UTC", "--max-tokens", 7)
    assert run_cli("serve", root, *options, env=environment).returncode == 0
    deployment = served.deployment("build-graph/edited")

    def edit():
        ui.goto(f"{served.ready['ui']}/v2/deployments/deployment/{deployment['id']}")
        expect(ui.get_by_text("Triggers")).to_be_visible()
        ui.get_by_role("button", name="Open menu").last.click()
        ui.get_by_role("menuitem", name="Edit").click()
        ui.get_by_role("textbox", name="Value").fill("15 5 29 2 *")
        ui.get_by_role("button", name="Save").click()

    submit(ui, f"schedules/{deployment['schedules'][0]['id']}", edit)
    printed = run_cli("serve", root, env=environment).stdout
    assert "    nightly: 15 5 29 2 * (UTC), full=true\n    defaults: max_tokens=7\n" in printed


def test_a_run_is_cancelled_from_its_page_and_frees_its_slots(ui, served, stalled, shop):
    id = served.start_run(path=str(shop), llm=True)
    served.until(lambda: stalled.requests, "a request")

    def cancel():
        ui.goto(f"{served.ready['ui']}/v2/runs/flow-run/{id}")
        ui.get_by_role("button", name="Open menu").first.click()
        ui.get_by_role("menuitem", name="Cancel").click()
        ui.get_by_role("button", name="Cancel Flow Run").click()

    submit(ui, "set_state", cancel)
    assert served.ended(id)["state_name"] == "Cancelled"
    eventually(lambda: not served.slots_taken(), "its slots to be freed")
    assert len(stalled.requests) == 1


def test_deleting_a_commands_run_stops_it(ui, served, stalled, shop):
    """The page of a run without a deployment offers Delete, and no Cancel."""
    with Command("build", shop, "--llm", environment=served.environment) as build:
        build.until(lambda: stalled.requests, "a request")
        [run] = served.runs_of(shop)
        ui.goto(f"{served.ready['ui']}/v2/runs/flow-run/{run['id']}")
        ui.get_by_role("button", name="Open menu").first.click()
        ui.get_by_role("menuitem", name="Delete").click()
        ui.get_by_role("button", name="Delete").click()
        assert (build.wait(), build.started()) == (1, [])
        assert build.stderr.splitlines()[-1] == "insight: The run was deleted in Prefect."
    assert (len(stalled.requests), served.slots_taken()) == (1, {})


def test_a_failed_full_run_is_retried_from_its_cached_phases(ui, served, shop, failing_save):
    with failing_save(shop):
        id = served.start_run(path=str(shop), full=True)
        assert served.ended(id)["state_name"] == "Failed"
    assert "Retry this run" in served.report(id)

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
    assert "Failed" not in served.report(id)

    ui.reload()
    ui.get_by_role("tab", name="Task Runs").click()
    expect(ui.get_by_text("Cached", exact=True).first).to_be_visible()
