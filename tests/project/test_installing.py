"""The package works away from the checkout."""

import json
import os
import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path

from support.projects import SHOP
from support.repos import git, make_repo

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGED = ("analysis", "deployments", "flows", "interfaces", "knowledge", "llm", "phases")
PACKAGED += ("_system", "prompts", "schemas", "storage", "tasks", "__init__.py", "py.typed")


def test_a_wheel_holds_every_source_file_and_builds_a_graph(tmp_path):
    listed = git(CHECKOUT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    listed = [name for name in listed if (CHECKOUT / name).exists()]
    source = tmp_path / "source"
    for name in listed:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, source / name)
    # Breaking the app also shows that the rest installs without the dashboard.
    shutil.rmtree(source / "dashboard/src")
    (source / "dashboard/package.json").write_text("{")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    held.remove("insight/interfaces/web/_static/failure.txt")
    assert held == {f"insight/{name}" for name in listed if name.split("/")[0] in PACKAGED}

    # -S leaves out the editable install, so only the wheel can supply `insight`.
    path = os.pathsep.join([str(tmp_path / "site"), *site.getsitepackages()])
    main = "import sys; from insight.interfaces.cli import main; sys.exit(main())"

    def insight(*arguments):
        command = [sys.executable, "-S", "-P", "-c", main, *arguments]
        environment = os.environ | {"PYTHONPATH": path}
        return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)

    root = make_repo(tmp_path / "shop", SHOP)
    assert json.loads(insight("build", "--json").stdout)["files"] == len(SHOP)
    view = insight("view", "--no-open")
    assert (view.returncode, "dashboard" in view.stderr) == (1, True)
