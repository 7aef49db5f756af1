"""The commands that `tests` and `diff` print."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from insight.knowledge.queries import Codebase
from support.building import rebuild
from support.repos import make_repo, write

JUNIT = "import org.junit.jupiter.api.Test;\n"
MANIFESTS = {
    "it's py/pyproject.toml": "[project]\nname = 'p'\n",
    "site/manage.py": "",
    "jest/package.json": '{"devDependencies": {"jest": "29"}}',
    "vite/package.json": '{"devDependencies": {"vitest": "3"}}',
    "go/go.mod": "module x\n",
    "rust/Cargo.toml": '[package]\nname = "x"\n',
    "mvn/pom.xml": "<project><modules><module>core</module></modules></project>",
    "mvn/core/pom.xml": "<project/>",
    "gradle/settings.gradle": "",
    "gradle/gradlew": "#!/bin/sh\n",
    "gradle/app/build.gradle": "",
    "net/T.csproj": "<Project/>",
    "ruby/Gemfile": "",
    "php/composer.json": "{}",
}
TESTS = {
    "it's py/test_$(touch x).py": "def test_a(): ...\n",
    "site/shop/test_cart.py": "def test_a(): ...\n",
    "jest/-a.test.js": "it('a', () => {})\n",
    "vite/[id].test.ts": "it('a', () => {})\n",
    "vite/e2e/b.spec.ts": "import { test } from '@playwright/test'\n",
    "go/a/a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n',
    "rust/src/lib.rs": "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {}\n}\n",
    "mvn/core/src/test/java/Base.java": JUNIT + "abstract class Base {\n@Test void a() {}\n}\n",
    "mvn/core/src/test/java/Real.java": "class Real extends Base {}\n",
    "gradle/app/src/test/java/BTest.java": JUNIT + "class BTest {\n@Test void b() {}\n}\n",
    "net/CTests.cs": "namespace N;\nclass CTests {\n[Fact] public void C() {}\n}\n",
    "ruby/spec/d_spec.rb": "describe 'd' do\nend\n",
    "php/tests/ETest.php": "<?php\nclass ETest {\npublic function testE() {}\n}\n",
    "loose/f.test.js": "it('a', () => {})\n",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return rebuild(write(make_repo(tmp_path_factory.mktemp("runners"), MANIFESTS), TESTS)).root


@pytest.mark.parametrize(
    ("node", "command"),
    [
        ("site/shop/test_cart.py", "(cd site && python manage.py test shop.test_cart)"),
        ("jest/-a.test.js", "(cd jest && npx jest --runTestsByPath ./-a.test.js)"),
        ("vite/[id].test.ts", "(cd vite && npx vitest run '[id].test.ts')"),
        ("vite/e2e/b.spec.ts", "(cd vite && npx playwright test e2e/b.spec.ts)"),
        ("TestA", "(cd go && go test ./a -run '^(TestA)$')"),
        ("adds", "(cd rust && cargo test -- adds)"),
        (
            "Base.a",
            "(cd mvn && mvn test -pl core -am '-Dtest=Base#a,Real#a' "
            "-Dsurefire.failIfNoSpecifiedTests=false)",
        ),
        ("BTest.b", "(cd gradle && ./gradlew -p app test --tests '*BTest.b')"),
        ("CTests.C", "dotnet test net/T.csproj --filter 'FullyQualifiedName~CTests.C'"),
        ("ruby/spec/d_spec.rb", "(cd ruby && bundle exec rspec spec/d_spec.rb)"),
        ("testE", "(cd php && vendor/bin/phpunit --filter /ETest::testE/)"),
    ],
)
def test_each_runner_gets_its_command(root, run, node, command):
    assert run(root, "tests", node, "--commands") == f"{command}\n"
    assert f"Run (1):\n  {command}" in run(root, "tests", node)


def test_a_command_runs_whatever_its_names_hold(root, run):
    command = run(root, "tests", "it's py/test_$(touch x).py", "--commands")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(["sh", "-c", command], cwd=root, env=environment, capture_output=True)
    assert b"1 passed" in done.stdout
    assert not list(root.rglob("x"))


def test_a_long_command_is_widened_and_an_unknown_runner_is_named(root):
    with Codebase.open(root) as code:
        (command,) = code.tests("Base.a", limit=1).commands
        assert (command.command, command.is_widened) == ("(cd mvn && mvn test -pl core -am)", True)
        answer = code.diff(limit=100)
    assert answer.tests.command_total == 12
    assert "runner is not known: 1, such as loose/f.test.js" in answer.to_text()
