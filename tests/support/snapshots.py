"""A project with a chain of imports, and `insight snapshot` and `insight audit` run in process."""

import hashlib
import json
import re

from insight.interfaces.cli import main
from support.building import OUTPUT

PROJECT = {
    "README.md": "# Shop\n\nSee [the views](app/views.py).\n\nUse\n---\n",
    "pyproject.toml": "[project]\nname = 'shop'\n",
    "app/__init__.py": "",
    "app/text.py": "def clean(text):\n    return text\n",
    "app/db.py": """
        from app.text import clean

        def run(sql):
            return eval(clean(sql))
    """,
    "app/views.py": """
        from app.db import run

        def search(request):
            return run(request.args)
    """,
    "app/urls.py": "from app.views import search\n\nROUTES = [search]\n",
    "app/money.py": "from app.text import clean\n\ndef parse(text):\n    return eval(text)\n",
    "tests/test_db.py": "def test_run():\n    assert True\n",
    **{f"tools/tool{n}.py": f"def tool{n}():\n    return {n}\n" for n in range(9)},
}


class Project:
    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys

    def text(self, *arguments, exits=0):
        self._capsys.readouterr()
        code = main([*map(str, arguments), "--root", str(self.root)])
        printed = self._capsys.readouterr()
        assert code == exits, printed
        return printed.out + (printed.err if exits else "")

    def envelope(self, *arguments):
        self._capsys.readouterr()
        code = main([*map(str, arguments), "--root", str(self.root), "--json"])
        answer = json.loads(self._capsys.readouterr().out)
        assert answer.keys() == {"ok", "action", "data", "error"}
        assert code == (0 if answer["ok"] else 1)
        return answer

    def data(self, *arguments):
        answer = self.envelope(*arguments)
        assert answer["error"] is None
        return answer["data"]

    def refusal(self, *arguments):
        error = self.envelope(*arguments)["error"]
        assert error["message"]
        assert error["nextStep"]
        return error

    def __call__(self, action, *arguments):
        return self.data("snapshot", action, *arguments)

    def batch(self, *options):
        """The next batch, ready to accept."""
        name = self("plan", *options)["batches"][0]["batchId"]
        return self("observe", "--batch", name, *options) | {"validationResult": {"status": "pass"}}

    def accepting(self, batch):
        path = self.root.parent / "batch.json"
        path.write_text(json.dumps(batch))
        return "snapshot", "accept", "--input", path

    def accept(self, batch, *options):
        return self.data(*self.accepting(batch), *options)

    def review(self, judgements, *options):
        """Accept every batch, each with the judgements about its files. Gives the last receipt."""
        while True:
            batch = self.batch(*options)
            paths = {record["path"] for record in batch["candidateRecords"]}
            own = [each for each in judgements if each["path"] in paths]
            if not (receipt := self.accept(batch | {"judgements": own}))["nextBatchId"]:
                return receipt

    def judgement(self, path, line, **more):
        digest = hashlib.sha256((self.root / path).read_bytes()).hexdigest()
        said = {"statement": "It evaluates its input.", "priority": "high"}
        where = {"path": path, "contentDigest": digest, "startLine": line, "endLine": line}
        return where | said | more

    def audit(self, *options, question="Where do we trust user input?"):
        return self.data("audit", question, "--llm", "--engine", "inline", *options)

    def append(self, path, text="# More\n"):
        with (self.root / path).open("a") as file:
            file.write(text)

    @property
    def path(self):
        [found] = (self.root / OUTPUT).glob(".runtime-state/project-knowledge/v2/*/snapshot.json")
        return found

    @property
    def stored(self):
        return json.loads(self.path.read_bytes())

    def forge(self, change):
        """Alter the snapshot, and give it the digest that it then ought to have."""
        stored = self.stored
        change(stored)
        self.path.write_text(json.dumps(stored | {"digest": digest_without(stored, "digest")}))

    def everything(self):
        """Each file and folder, `.git` included, with its time and content."""
        return {
            path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in [self.root, *self.root.rglob("*")]
        }


def digest_without(value, *keys):
    """As the manual defines a digest, and without Insight's own code."""
    rest = {key: each for key, each in value.items() if key not in keys}
    text = json.dumps(rest, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def sealed(claim):
    digest = digest_without(claim, "claimDigest", "claimId", "status")
    return claim | {"claimDigest": digest, "claimId": f"claim-{digest[:24]}"}


def finds_eval(request):
    """A model that reports each line with `eval(`."""
    findings = []
    for block in re.findall(r"<(data-\w+)>\nPath: (\".*?\")\n(.*?)</\1>", request.text, re.DOTALL):
        for number, line in re.findall(r"^(\d+)\|(.*eval\(.*)$", block[2], re.MULTILINE):
            findings.append(
                {
                    "path": json.loads(block[1]),
                    "quote": line,
                    "startLine": int(number),
                    "title": "Input is evaluated",
                    "statement": "It reaches eval.",
                    "priority": "high" if "sql" in line else "low",
                    "theme": "Code injection",
                }
            )
    return {"findings": findings}
