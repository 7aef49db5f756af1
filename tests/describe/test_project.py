"""What manifests and the README say of a project."""

import json

import pytest

from insight.analysis._describe.project import describe_project
from insight.analysis._inventory import InventoryFile, classify
from support.building import build_repo


def describe(texts, problems=None):
    files = [
        InventoryFile(path, "", len(text), text.count("\n"), *classify(path), (0, 0, 0, 0))
        for path, text in sorted(texts.items())
    ]
    report = problems.__setitem__ if problems is not None else lambda *said: pytest.fail(str(said))
    return describe_project("clone", files, texts.get, report)


MANIFESTS = [
    ("pyproject.toml", '[project]\nname="shop"\ndependencies=["Flask>=3"]', "Flask"),
    ("pyproject.toml", '[tool.poetry]\nname="shop"\ndependencies={django="*"}', "Django"),
    ("setup.cfg", "[metadata]\nname=shop\n[options]\ninstall_requires=\n  click", "Click"),
    ("setup.py", 'N="shop"\n1/0\nsetup(name=N, version=v(), install_requires=["typer"])', "Typer"),
    ("package.json", '\ufeff{"name":"shop","dependencies":{"react":"1"}}', "React"),
    ("go.mod", "module x.io/shop/v2\r\nrequire github.com/labstack/echo/v4 v4.1.0\r\n", "Echo"),
    ("Cargo.toml", '[package]\nname="shop"\n[dependencies]\naxum="1"', "Axum"),
    (
        "pom.xml",
        '<project xmlns="urn:x"><parent><groupId>org.springframework.boot</groupId>'
        "<artifactId>p</artifactId></parent><artifactId>shop</artifactId></project>",
        "Spring Boot",
    ),
    ("settings.gradle.kts", 'rootProject.name = "shop"\nid("io.quarkus")', "Quarkus"),
    ("composer.json", '{"name":"shop","require":{"laravel/framework":"1"}}', "Laravel"),
    ("shop.gemspec", 's.name = "shop"\ns.add_dependency "sinatra"', "Sinatra"),
    ("shop.csproj", '<Project Sdk="Microsoft.NET.Sdk.Web"/>', "ASP.NET Core"),
    ("Package.swift", 'Package(\n name: "shop", [.package(url: "x/vapor.git")])', "Vapor"),
]


@pytest.mark.parametrize(("path", "text", "framework"), MANIFESTS)
def test_each_manifest_gives_the_name_and_frameworks(path, text, framework):
    project = describe({path: text})
    assert (project["name"], project["frameworks"]) == ("shop", [framework])


@pytest.mark.parametrize("text", ["<{[ broken", "[" * 5000, "\0"])
@pytest.mark.parametrize(
    "path", ["pyproject.toml", "setup.cfg", "setup.py", "package.json", "go.mod", "pom.xml"]
)
def test_a_broken_manifest_is_reported(path, text):
    problems = {}
    assert describe({path: text, "README.md": "# Shop"}, problems)["name"] == "Shop"
    assert list(problems) == [path]


@pytest.mark.parametrize("text", ["[]", "null", '{"name": 1, "main": {}, "dependencies": [2]}'])
def test_values_of_the_wrong_type_are_passed_over(text):
    assert describe({"package.json": text, "README.md": "# Shop"})["name"] == "Shop"


def test_the_readme_is_read_past_badges_and_html():
    readme = (
        '<p align="center"><img src="logo.png"></p>\n\n<h1>Shop - a store</h1>\n\n'
        "[![Build status of the main branch](b.svg)](ci)\n\n<!-- not this one at all -->\n"
        "Shop sells [books](http://x) online.\n"
    )
    project = describe({"README.md": readme})
    assert (project["name"], project["description"]) == ("Shop", "Shop sells books online.")


@pytest.mark.parametrize(
    ("paths", "name"),
    [
        (["src/shop/a.py", "src/shop/b/c.py", "tests/test_a.py"], "shop"),
        (["src/main/java/com/acme/shop/A.java"], "shop"),
        (["src/a.ts"], "src"),
        (["a.py"], "clone"),
    ],
)
def test_the_folder_names_the_project_only_as_a_last_resort(paths, name):
    assert describe(dict.fromkeys(paths, "x\n"))["name"] == name


def test_an_inner_package_does_not_name_the_whole():
    texts = {"shop/a.py": "", "shop/theme/package.json": '{"name": "theme"}'}
    assert describe(texts)["name"] == "shop"


def test_stray_files_are_not_languages():
    texts = {
        "a/b.py": "x\n" * 500,
        "a/c.rb": "x\n",
        "docs/d.js": "x\n" * 500,
        "a/e.xyz": "x\n" * 99,
    }
    assert describe(texts)["languages"] == ["python"]


def test_entry_points_are_mapped_to_their_source():
    package = {"main": "./dist/cjs/index.js", "bin": {"x": "bin/x.js"}, "exports": "../out.js"}
    texts = dict.fromkeys(["src/index.ts", "bin/x.js", "src/shop/cli.py"], "") | {
        "package.json": json.dumps(package),
        "pyproject.toml": '[project.scripts]\nshop = "shop.cli:main"',
    }
    assert describe(texts)["entryPoints"] == ["src/shop/cli.py", "src/index.ts", "bin/x.js"]


def test_a_build_saves_the_project_and_lists_a_broken_manifest(tmp_path):
    manifest = '[project]\nname = "shop"\ndescription = "See db://me:hunter2@host now"\n'
    graph = build_repo(tmp_path, {"pyproject.toml": manifest, "package.json": "{", "a.py": "x\n"})
    assert graph.json["project"]["name"] == "shop"
    assert graph.json["project"]["description"] == "See db://me:[REDACTED]@host now."
    assert "package.json" in graph.skipped
