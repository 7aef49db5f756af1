"""A running `insight view`, and the parts of its page."""

import json
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlencode, urlsplit

from support.building import INSIGHT, OUTPUT
from support.repos import write

# Pairs of boxes or labels that overlap, text that leaves its box, and lines that cross a box.
FLAWS = """() => {
  const area = (each) => each.getBoundingClientRect();
  const holds = (a, x, y) => x > a.left + 1 && x < a.right - 1 && y > a.top + 1 && y < a.bottom - 1;
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  const name = (each) => each.closest("a").ariaLabel ?? each.closest("a").textContent;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const solids = all(".card .frame, .count rect");
  const flaws = solids.flatMap((a, at) => solids.slice(at + 1)
    .filter((b) => meet(area(a), area(b))).map((b) => `${name(a)} overlaps ${name(b)}`));
  for (const line of all(".card tspan").filter((each) => each.textContent)) {
    const [text, frame] = [line, line.closest("a").querySelector(".frame")].map(area);
    if (!holds(frame, text.right, text.bottom)) flaws.push(`${line.textContent} leaves its box`);
  }
  const frames = all(".card .frame").map((frame) => [name(frame), area(frame)]);
  for (const line of all(".arrow .line")) {
    const [length, toScreen] = [line.getTotalLength(), line.getScreenCTM()];
    for (let at = 6; at < length - 6; at += 40) {
      const { x, y } = line.getPointAtLength(at).matrixTransform(toScreen);
      for (const [box, frame] of frames) {
        if (holds(frame, x, y)) flaws.push(`${name(line)} crosses ${box}`);
      }
    }
  }
  return flaws;
}"""

_IS_DRAWN = """(at) => {
  const subject = document.querySelector('[aria-busy="false"] .drawing')?.dataset.subject;
  return subject && (new URL(subject, location).searchParams.get("at") ?? "") === at;
}"""


class Dashboard:
    def __init__(self, root, url):
        self.root, self.url = root, url
        self.port = urlsplit(url).port
        self.token = parse_qs(urlsplit(url).query)["token"][0]

    def get(self, path, /, headers=(), **query):
        """The status and the body, which is parsed if it is JSON."""
        connection = HTTPConnection("127.0.0.1", self.port)
        query = urlencode({"token": self.token} | query)
        connection.request("GET", f"{path}?{query}", headers=dict(headers))
        response = connection.getresponse()
        body = response.read()
        connection.close()
        is_json = "json" in response.headers["content-type"]
        return response.status, json.loads(body) if is_json else body

    def ask(self, name, /, **query):
        status, answer = self.get(f"/api/{name}", **query)
        assert status == 200, answer
        return answer

    def open(self, page, **route):
        page.goto(f"{self.url}#{urlencode(route)}")

    def draw(self, page, at):
        """Open a place, and wait for its own drawing."""
        self.open(page, at=at)
        page.wait_for_function(_IS_DRAWN, arg=at)

    def save(self, name, value):
        save(self.root, name, value)


def save(root, name, value):
    return write(root, {f"{OUTPUT}/{name}": json.dumps(value).encode()})


@contextmanager
def viewing(root):
    command = [INSIGHT, "view", "--no-open", "--json", "--port", "0", "--root", root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line, "`insight view` did not start. Without its bundle, run `make dashboard`."
            yield Dashboard(root, json.loads(line)["url"])
        finally:
            process.terminate()
    assert process.returncode == 0


def card(page, name):
    return page.locator(".card").filter(has=page.locator(".name").get_by_text(name, exact=True))


def names(page):
    return page.locator(".card .name")


def section(page, title):
    return page.locator(".panel").get_by_role("region", name=title, exact=True)


def heading(page):
    return page.locator(".panel h2")


def drawn(page):
    """Wait until the drawing is that of the latest question."""
    page.locator('.canvas[aria-busy="false"] .card').first.wait_for()
