"""Where TypeScript's and JavaScript's imports lead, and what passes through them."""

import json

from support.building import build_repo, rebuild

EMPTY = "export {};\n"


def importing(*specifiers):
    return "".join(f"import '{each}';\n" for each in specifiers)


def imported(root, files, importer):
    """Build with an empty module at each path whose content is None, and expect exactly those."""
    written = {
        path: json.dumps(content) if isinstance(content, dict) else content or EMPTY
        for path, content in files.items()
    }
    graph = build_repo(root, written)
    assert graph.targets(importer, "imports") == {
        p for p, content in files.items() if content is None
    }
    return graph


def test_relative_specifiers(tmp_path):
    specifiers = ["./a", "./b.js", "./c.mjs", "./d", "./e/", "..", "./f.service", "./g", "./é"]
    files = {
        "src/main.ts": importing(*specifiers, "./h.css?inline", "./data.json", "./missing", "a"),
        **dict.fromkeys(["src/a.ts", "src/b.tsx", "src/c.mts", "src/d/index.js", "src/e/index.ts"]),
        **dict.fromkeys(["index.ts", "src/f.service.ts", "src/g.d.ts", "src/é.ts", "src/h.css"]),
        "src/data.json": None,
        "src/a.js": EMPTY,
        "src/e.ts": EMPTY,
    }
    graph = imported(tmp_path, files, "src/main.ts")
    assert [each for each in graph.report.unresolved_imports if "./missing" in str(each)]
    assert len(graph.report.unresolved_imports) == 1


def test_every_form_of_import(tmp_path):
    source = """
        /// <reference path="a.ts" />
        import b = require("./b");
        import type { C } from "./c";
        export type * from "./d";
        const e = () => import("./e"), f = require(`./f`), unknown = require(`./${b}`);
        type G = import("./g").G;
    """
    imported(tmp_path, {"main.ts": source} | {f"{each}.ts": None for each in "abcdefg"}, "main.ts")


def test_tsconfig_as_people_save_it(tmp_path):
    base = """\ufeff{
      // Shared by every app.
      "$schema": "https://example.invalid/a//b",
      "compilerOptions": { /* aliases */ "baseUrl": "..", "paths": {
        "@/*": ["missing/*", "src/*",], "@/deep/*": ["other/*"], "one": ["src/single.ts"],
      }, },
    }""".replace("\n", "\r\n").encode()
    files = {
        "config/base.json": base,
        "tsconfig.json": {"extends": ["./config/base", "./tsconfig.json", "@external/config"]},
        "src/main.ts": importing("@/a", "@/deep/b", "one", "src/c", "util"),
        **dict.fromkeys(["src/a.ts", "other/b.ts", "src/single.ts", "src/c.ts"]),
        "src/deep/b.ts": EMPTY,
        "util.ts": EMPTY,
    }
    assert imported(tmp_path, files, "src/main.ts").skipped == {}


def test_the_nearest_configuration_and_its_references(tmp_path):
    def paths(folder):
        return {"compilerOptions": {"paths": {"~/*": [f"./{folder}/*"]}}}

    files = {
        "jsconfig.json": paths("top"),
        "web/tsconfig.json": {
            "files": [],
            "references": [{"path": "./node.json"}, {"path": "./app.json"}],
        },
        "web/node.json": paths("tools") | {"include": ["tools"]},
        "web/app.json": paths("src") | {"include": ["src/**/*.ts"]},
        "web/src/main.ts": importing("~/a", "~/b"),
        "web/src/a.ts": None,
        "web/tools/a.ts": EMPTY,
        "top/b.ts": EMPTY,
    }
    imported(tmp_path, files, "web/src/main.ts")


def test_a_broken_manifest_is_named_and_a_mended_one_followed(tmp_path):
    files = {
        "tsconfig.json": '{"compilerOptions": ',
        "main.ts": importing("src/a"),
        "src/a.ts": EMPTY,
    }
    assert "not valid JSON" in build_repo(tmp_path, files).skipped["tsconfig.json"]
    (tmp_path / "tsconfig.json").write_text('{"compilerOptions": {"baseUrl": "."}}')
    assert rebuild(tmp_path).targets("main.ts", "imports") == {"src/a.ts"}


def test_settings_of_the_wrong_type_are_passed_over(tmp_path):
    files = {
        "tsconfig.json": {"extends": 1, "references": [2], "compilerOptions": {"paths": {"*": 3}}},
        "package.json": {"name": "own", "exports": [4], "imports": 5, "workspaces": 6, "main": {}},
        "main.ts": importing("own", "#a", "b"),
        "index.ts": None,
    }
    imported(tmp_path, files, "main.ts")


def test_workspaces_that_were_never_built(tmp_path):
    exports = {
        ".": {"types": "./dist/index.d.ts", "import": "./dist/esm/index.mjs"},
        "./parts/*": "./dist/parts/*.js",
    }
    files = {
        "package.json": {"workspaces": {"packages": ["packages/*", "app"]}},
        "app/package.json": {
            "imports": {"#own/*": "./src/own/*.js"},
            "dependencies": {"near": "file:../near"},
        },
        "app/src/main.ts": importing(
            "@x/ui", "@x/ui/parts/a", "core", "old", "#own/b", "near", "react"
        ),
        "app/src/own/b.ts": None,
        "packages/ui/package.json": {"name": "@x/ui", "exports": exports},
        "packages/ui/src/index.tsx": None,
        "packages/ui/src/parts/a.ts": None,
        "packages/core/package.json": {"name": "core", "main": "made/start.js"},
        "packages/core/tsconfig.json": {"compilerOptions": {"outDir": "made", "rootDir": "code"}},
        "packages/core/code/start.ts": None,
        "packages/old/package.json": {"name": "old"},
        "packages/old/index.js": None,
        "near/index.js": None,
        "fixtures/react/package.json": {"name": "react"},
        "fixtures/react/index.js": EMPTY,
    }
    imported(tmp_path, files, "app/src/main.ts")


def test_pnpm_workspaces_and_shared_configuration(tmp_path):
    shared = {"compilerOptions": {"paths": {"@/*": ["${configDir}/src/*"]}}}
    files = {
        "pnpm-workspace.yaml": "packages:\n  - 'libs/**'  # all\n  - '!libs/out'\n",
        "libs/a/b/package.json": {"name": "b", "types": "main.ts"},
        "libs/a/b/main.ts": None,
        "libs/out/package.json": {"name": "out"},
        "libs/out/index.ts": EMPTY,
        "libs/config/package.json": {"name": "config"},
        "libs/config/base.json": shared,
        "libs/app/tsconfig.json": {"extends": "config/base.json"},
        "libs/app/main.ts": importing("b", "out", "@/c"),
        "libs/app/src/c.ts": None,
    }
    imported(tmp_path, files, "libs/app/main.ts")


def test_chains_of_exports(tmp_path):
    files = {
        "a.ts": "export function one() {}\nexport function two() {}\n"
        "export default function zero() {}",
        "b.ts": "export * from './a'; export * from './index';"
        "export { default as first } from './a';",
        "index.ts": """
            import { two } from "./b";
            export { two as second };
            export { first } from "./b";
            export * as all from "./b";
        """,
        "legacy.cjs": "function old() {}\nmodule.exports = { old, ...require('./whole') };",
        "whole.js": "module.exports = class Whole { static build() {} };",
        "use.ts": """
            import { first, second, all } from ".";
            import absent from "./b";
            import legacy, { build } from "./legacy.cjs";
            import Whole from "./whole";
            function f() { first(); second(); all.one(); legacy.old(); build(); new Whole(); }
            function g() { absent(); absent.one(); all.missing(); }
        """,
    }
    graph = build_repo(tmp_path, files)
    assert graph.targets("use.ts:f") == {
        *("a.ts:zero", "a.ts:one", "a.ts:two"),
        *("legacy.cjs:old", "whole.js:Whole", "whole.js:Whole.build"),
    }
    assert graph.targets("use.ts:g") == set()
    assert graph.targets("index.ts", "exports") == {"a.ts:zero", "a.ts:two"}
