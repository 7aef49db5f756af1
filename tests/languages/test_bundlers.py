"""Imports that only a bundler or a framework resolves."""

import json

import pytest

from support.building import build_repo

EMPTY = "export {};\n"
BLANK = "<template><p /></template>\n"


def importing(*specifiers):
    return "".join(f"import '{each}';\n" for each in specifiers)


# Each importer, and under its first folder exactly the files that it imports.
IMPORTS = {
    "vite/src/main.js": (
        importing("@/a", "lib/b", "~c/c", "exact", "vue", "computed/x", "@/missing"),
        "src/a.js lib/b.js src/c/c.js src/exact.js",
    ),
    "pack/src/main.js": (importing("Parts/a", "@b", "set/c"), "src/parts/a.js src/b.js more/c.js"),
    "nuxt/app/pages/buy.vue": (
        f"<script setup>{importing('~/lib/a', '~~/b', '#shared/c', '#imports')}</script>"
        "<template><base-button /><LazyShopCart /><ShopList /><Button /><NuxtLink /></template>",
        "app/lib/a.ts b.ts shared/c.ts app/components/base/Button.vue "
        "app/components/shop/ShopCart.client.vue app/components/shop/list/index.vue",
    ),
    "vite/src/Page.vue": (
        "<script setup>import Own from './Own.vue'</script>"
        "<template><Own /><Card /><my-icon /><Late /><Twin /></template>",
        "src/Own.vue src/components/deep/Card.vue src/Icon.vue src/Late.vue",
    ),
    "work/app/main.ts": (importing("ui", "near/more", "theirs"), "kit/index.ts by/more.ts"),
    "vite/src/many.js": (
        "import.meta.glob(['./pages/**/*.{vue,js}', '!**/draft.js']); import.meta.glob('@/c/*');"
        "import(`./words/${name}.json`); import(`./${any}`);"
        r"require.context('./icons', false, /\.js$/);"
        "new Worker(new URL('./crunch.ts', import.meta.url)); new URL('./a.js', location);",
        "src/pages/a.js src/pages/b/c.vue src/c/c.js src/words/en.json src/icons/a.js src/crunch.ts",
    ),
    "bare/src/main.js": (importing("@/a", "@parts/a", "@scope/a", "@/logo.png"), ""),
}
OTHERS = {
    "vite/vite.config.js": """
        import Components from "unplugin-vue-components/vite";
        const source = fileURLToPath(new URL("./src", import.meta.url));
        export default { resolve: { alias: [
            { find: "@", replacement: source }, { find: "lib", replacement: "/lib" },
            { find: /^~c\\//, replacement: `${path.resolve(__dirname, "src")}/c/` },
            { find: /^exact$/, replacement: source + "/exact.js" },
            { find: "vue", replacement: "vue/dist/vue.js" },
            { find: "computed", replacement: paths.app },
        ] } };""",
    "vite/src/setup.js": "import Icon from './Icon.vue';\napp.component('MyIcon', Icon)"
    ".component('late', defineAsyncComponent(() => import('./Late.vue')));",
    "pack/config/webpack.base.js": """
        const alias = { Parts: path.join(__dirname, "..", "src/parts"), "@b$": resolve("src/b.js") };
        module.exports = { resolve: { alias } };
        config.resolve.alias.set("other", "other").set("set", resolve("more"));""",
    "nuxt/nuxt.config.ts": "export default defineNuxtConfig({});",
    "work/package.json": json.dumps({"workspaces": ["*"]}),
    "work/kit/package.json": json.dumps({"name": "@work/kit"}),
    "work/app/package.json": json.dumps(
        {
            "dependencies": {
                "ui": "workspace:@work/kit@*",
                "near": "workspace:../by",
                "theirs": "npm:@work/kit@1",
            }
        }
    ),
    "bare/package.json": json.dumps({"dependencies": {"@scope/a": "1"}}),
    "lazy/Atlas.jsx": "export default function Atlas() {}\nexport function Globe() {}\n",
    "lazy/Shell.jsx": """
        const A = React.lazy(() => import("./Atlas"));
        const B = lazy(() => import("./Atlas").then((m) => ({ default: m.Globe })));
        const C = dynamic(() => import("./Atlas").then((m) => m.Globe), { ssr: false });
        function a() { return <A />; }
        function b() { return <B />; }
        function c() { return <C />; }""",
}
NOT_IMPORTED = (
    "vite/src/components/Own.vue vite/src/components/a/Twin.vue vite/src/components/b/Twin.vue "
    "vite/src/pages/draft.js vite/src/icons/b.ts vite/src/icons/deep/c.js bare/src/a.js "
    "bare/src/parts/a.js bare/src/scope/a.js"
)


def targets_of(importer):
    return {f"{importer.partition('/')[0]}/{each}" for each in IMPORTS[importer][1].split()}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    paths = [*NOT_IMPORTED.split(), *(path for each in IMPORTS for path in targets_of(each))]
    files = {p: {"vue": BLANK, "json": "{}"}.get(p.rpartition(".")[2], EMPTY) for p in paths}
    files |= OTHERS | {path: code for path, (code, _) in IMPORTS.items()}
    return build_repo(tmp_path_factory.mktemp("bundlers"), files)


@pytest.mark.parametrize("importer", IMPORTS)
def test_imports(graph, importer):
    assert graph.targets(importer, "imports") == targets_of(importer)


def test_an_alias_that_leads_nowhere_counts_as_unresolved(graph):
    unresolved = [each.reason for each in graph.report.unresolved_imports]
    expected = ["@/a", "@parts/a", "computed/x", "@/missing"]
    assert len(unresolved) == len(expected)
    assert all(any(name in each for each in unresolved) for name in expected)


def test_a_lazy_component_stands_for_what_it_loads(graph):
    assert graph.links("calls") == {("a", "Atlas"), ("b", "Globe"), ("c", "Globe")}
