"""The code in Vue's and Svelte's templates."""

import random

import pytest

from insight.analysis._languages.typescript import LANGUAGE
from support.building import build_repo

SCRIPT = """<script setup lang="ts">
import { Cup, Icon, euros, hidden, pour, tidy } from "./lib";
const cups: Cup[] = [];
function pay() {}
</script>
"""
VUE = f"""<template>
  <!-- {{{{ hidden() }}}} é -->
  <Icon title="hidden()" :class="{{ on: euros(1) > 0 }}" @click.prevent="pay" />
  <li :key="cup.fill()" v-for="(cup, hidden) in cups">{{{{ hidden() }}}}<br></li>
  <List #default="{{ tidy }}"><b @click="tidy(); pour()" /></List>
</template>
{SCRIPT}<style>a {{ color: hidden() }}</style>
"""
SVELTE = f"""{SCRIPT}<!-- {{hidden()}} -->
<Icon title="a {{euros(1)}} hidden()" on:click={{pay}} />
{{#each cups as cup, hidden (cup.fill())}}{{hidden()}}{{/each}}
{{#await cups then tidy}}{{tidy()}}{{@const full = pour("}}")}}{{/await}}
<style>a {{ color: hidden() }}</style>
"""
FILES = {
    "lib.ts": "export class Cup { fill() {} }\n"
    + "".join(f"export function {n}() {{}}\n" for n in ("Icon", "euros", "hidden", "pour", "tidy")),
    "Till.vue": VUE,
    "Till.svelte": SVELTE,
    "Old.vue": """
        <template><tea-icon @click="save" /></template>
        <script>
        import { Icon } from "./lib";
        export default { components: { TeaIcon: Icon }, methods: { save() {} } };
        </script>
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("templates"), FILES)


@pytest.mark.parametrize("name", ["Till.vue", "Till.svelte"])
def test_a_template_calls_what_it_names_unless_its_own_variable_hides_that(graph, name):
    called = {f"lib.ts:{each}" for each in ("Cup.fill", "Icon", "euros", "pour")}
    assert graph.targets(name) == {*called, f"{name}:pay"}


def test_a_template_sees_the_options_of_its_component(graph):
    assert graph.targets("Old.vue") == {"Old.vue:save", "lib.ts:Icon"}


@pytest.mark.parametrize(("name", "text"), [("a.vue", VUE), ("a.svelte", SVELTE)])
def test_broken_markup_is_survived(name, text):
    dice = random.Random(name)
    for _ in range(200):
        at, inserted = dice.randrange(len(text)), dice.choice("é(){}<>\"'= ")
        facts = LANGUAGE.extract(text[:at] + inserted + text[at + dice.choice([0, 3, 999]) :], name)
        assert all(site.line >= 1 for site in facts.sites)
