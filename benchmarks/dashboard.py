"""Time the dashboard on Django, in Chromium, from a click to the finished drawing and panel.

The page is opened as soon as a new server prints its address. The drill-downs are seeded walks
from each layer down to a symbol. The exit code is 1 if a first view takes 2 s or a drill-down 1 s.
"""

import json
import random
import shutil
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Bench, bench_for, parser, print_table
from playwright.sync_api import Page, sync_playwright

FIRST_VIEW, DRILL_DOWN = "Address printed to first view", "Drill-down"
TARGET_SECONDS = {FIRST_VIEW: 2, DRILL_DOWN: 1}
SEARCHES = ("get_object", "QuerySet.filter", "reverse", "csrf token", "Model.save")
INSIDE = ".card.inside"

IS_SHOWN = """() => {
  const subject = document.querySelector('[aria-busy="false"] .drawing')?.dataset.subject;
  const here = document.querySelector('.trail [aria-current="location"]')?.hash;
  const place = (query) => new URLSearchParams(query).get("at");
  const wanted = place(location.hash.slice(1));
  return subject && document.querySelector(".panel h2")
    && place(subject.split("?")[1]) === wanted && place(here.slice(1)) === wanted;
}"""
RECORD_STALLS = """
  window.stalls = [0];
  new PerformanceObserver((list) => stalls.push(...list.getEntries().map((each) => each.duration)))
    .observe({ type: "longtask" });
"""


@contextmanager
def served(bench: Bench, root: Path) -> Iterator[str]:
    command = [bench.insight, "view", "--no-open", "--json", "--port", "0"]
    with bench.running(command, root) as (ready, _):
        yield json.loads(ready)["url"]


def until_shown(page: Page, act: Callable[[], object]) -> float:
    started = time.perf_counter()
    act()
    page.wait_for_function(IS_SHOWN)
    return time.perf_counter() - started


def drill_downs(page: Page, url: str, walks: int) -> Iterator[float]:
    chance, boxes = random.Random(0), page.locator(INSIDE)
    for layer in list(range(boxes.count())) * walks:
        chosen = layer
        while boxes.count():
            yield until_shown(page, lambda at=chosen: boxes.nth(at).dispatch_event("click"))
            chosen = chance.randrange(boxes.count() or 1)
        until_shown(page, lambda: page.goto(f"{url}#"))


def searches(page: Page) -> Iterator[float]:
    for text in SEARCHES:
        started = time.perf_counter()
        page.get_by_role("combobox", name="Search").fill(text)
        page.wait_for_function("() => document.querySelector('[role=listbox][aria-busy=false]')")
        yield time.perf_counter() - started


def measure(bench: Bench, root: Path, page: Page, runs: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = defaultdict(list)
    page.add_init_script(RECORD_STALLS)
    for run in range(runs):
        started = time.perf_counter()
        with served(bench, root) as url:
            seconds["Command to address printed"].append(time.perf_counter() - started)
            seconds[FIRST_VIEW].append(until_shown(page, lambda url=url: page.goto(url)))
            seconds["Reload"].append(until_shown(page, page.reload))
            if run == runs - 1:
                seconds[DRILL_DOWN] += drill_downs(page, url, runs)
                seconds["Search"] += searches(page)
                stall = max(page.evaluate("stalls")) / 1000
                seconds["Longest stall of the page"].append(stall)
            page.goto("about:blank")
    return seconds


def main() -> int:
    options = parser(__doc__)
    options.add_argument("--runs", type=int, default=3, help="starts, and walks from each layer")
    arguments = options.parse_args()
    with bench_for(arguments) as bench, sync_playwright() as playwright:
        bench.build(root := bench.copy_of("django"))
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--no-proxy-server"]
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        seconds = measure(bench, root, page, arguments.runs)
    rows = [
        (name, len(each), f"{statistics.median(each):.2f}", f"{max(each):.2f}")
        for name, each in seconds.items()
    ]
    print_table(("Step", "Times", "Median, s", "Slowest, s"), rows)
    return int(any(max(seconds[name]) >= most for name, most in TARGET_SECONDS.items()))


if __name__ == "__main__":
    sys.exit(main())
