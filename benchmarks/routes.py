"""Compare Insight's routes with those that each framework itself lists.

Each folder of routes/ holds an awkward application and an executable `list_routes`. That installs
what it needs into the folder given as its argument, and prints one `METHOD path` a line. HEAD and
OPTIONS are left out, since frameworks add them unasked.
"""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from harness import HERE, Bench, bench_for, parser, print_table, read_graph

APPLICATIONS = HERE / "routes"
PREFECT = "prefect"
_IMPLIED = ("HEAD ", "OPTIONS ")
# Insight lists a route whatever setting it is behind, so the last two switch those on.
_PREFECT_SETTINGS = (
    "PREFECT_SERVER_ANALYTICS_ENABLED=false",
    "PREFECT_UI_ENABLED=false",
    "PREFECT_API_ENABLE_METRICS=true",
    "PREFECT_TESTING_TEST_MODE=true",
)


def _application(bench: Bench, name: str) -> tuple[Path, str]:
    """A copy for Insight, and the listing from another copy, which the framework may litter."""
    root, running = bench.scratch / name, bench.scratch / f"{name}-running"
    for copy in (root, running):
        shutil.copytree(APPLICATIONS / name, copy)
    installed = bench.cache / "routes" / name
    installed.mkdir(parents=True, exist_ok=True)
    return root, bench.run([running / "list_routes", installed], running).output


def _prefect(bench: Bench) -> tuple[Path, str]:
    """The server of the Prefect that is installed. It is made, and never started."""
    root, installed = bench.scratch / PREFECT, Path(find_spec(PREFECT).origin).parent
    shutil.copytree(installed / "server", root / "prefect/server", ignore=_not_python)
    (root / "prefect/__init__.py").touch()
    listing = (APPLICATIONS / "fastapi/listing.py", "prefect.server.api.server:create_app")
    return root, bench.run(
        ["env", *_PREFECT_SETTINGS, sys.executable, *listing], bench.scratch
    ).output


def _not_python(folder: str, names: list[str]) -> list[str]:
    return [each for each in names if Path(folder, each).is_file() and not each.endswith(".py")]


def _compared(names: list[str]) -> set[str]:
    return {each for each in names if each and not each.startswith(_IMPLIED)}


def main() -> None:
    known = [*sorted(each.parent.name for each in APPLICATIONS.glob("*/list_routes")), PREFECT]
    options = parser(__doc__)
    options.add_argument("applications", nargs="*", default=known, help=", ".join(known))
    arguments = options.parse_args()
    rows = []
    with bench_for(arguments) as bench:
        for name in arguments.applications:
            root, listing = _prefect(bench) if name == PREFECT else _application(bench, name)
            bench.build(root)
            listed = _compared(listing.splitlines())
            nodes = read_graph(root)["nodes"]
            found = _compared([each["name"] for each in nodes if each["type"] == "endpoint"])
            for verdict, routes in (("false", found - listed), ("missed", listed - found)):
                for route in sorted(routes):
                    print(f"{name}: {verdict}: {route}", file=sys.stderr)
            shares = (len(found & listed) / max(len(each), 1) for each in (found, listed))
            rows.append([name, len(listed), len(found), *(f"{each:.3f}" for each in shares)])
    print_table(["Application", "Listed", "Found", "Precision", "Recall"], rows)


if __name__ == "__main__":
    main()
