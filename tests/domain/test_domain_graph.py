"""`insight domain` with no model."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.building import OUTPUT, Graph
from support.commands import command, domain
from support.repos import make_repo, write
from support.samples import STORE


@pytest.fixture
def root(tmp_path):
    return make_repo(tmp_path / "store", STORE)


def steps(graph, flow):
    """The definitions that a flow goes through, in the order of its edges' weights."""
    edges = [edge for (source, _), edge in graph.edges("flow_step").items() if source == flow]
    weights = [edge["weight"] for edge in edges]
    assert weights == [round(n / len(edges), 3) for n in range(1, len(edges) + 1)]
    return [graph.nodes[edge["target"]]["codeNode"].split(":", 2)[-1] for edge in edges]


def entries(graph):
    metas = {id: graph.nodes[id]["domainMeta"] for id in graph.ids("flow")}
    return {(m["entryType"], m["entryPoint"]): steps(graph, id) for id, m in metas.items()}


def test_flows_follow_the_calls_beneath_endpoints_and_commands(root):
    graph = domain(root)
    assert entries(graph) == {
        ("http", "POST, PUT /orders/"): [
            "place_order", "check_stock", "count_shelf", "charge", "Order.save",
        ],
        ("http", "GET /orders/<id>"): ["show_order"],
        ("http", "POST /refunds"): ["refund", "charge"],
        ("cli", "take_stock"): ["take_stock", "count_shelf"],
    }  # fmt: skip
    assert {id: graph.targets(id, "contains_flow") for id in graph.ids("domain")} == {
        "domain:orders": ["flow:place-order", "flow:show-order"],
        "domain:billing": ["flow:refund"],
        "domain:commands": ["flow:take-stock"],
    }
    assert graph.nodes["flow:place-order"]["summary"] == "Take a customer's order."
    assert graph.nodes["domain:orders"]["domainMeta"]["entities"] == ["Order", "Invoice"]
    crossing = graph.edges("cross_domain")["domain:orders", "domain:billing"]
    assert crossing["description"] == "Uses Billing in 1 flow, through charge."
    assert "step:refund:store/billing.py:charge" in graph.nodes
    assert (graph.json["layers"], graph.json["tour"]) == ([], [])
    assert graph.json["project"]["description"] == "Sells tea."


def test_every_step_points_at_its_lines_and_follows_them_when_they_move(root):
    for _ in range(2):
        graph, code = domain(root), {node["id"] for node in Graph(root).json["nodes"]}
        for step in map(graph.nodes.get, graph.ids("step")):
            first, last = step["lineRange"]
            lines = (root / step["filePath"]).read_text().splitlines()[first - 1 : last]
            name = step["codeNode"].rpartition(":")[2].rpartition(".")[2]
            assert (f"def {name}(" in "".join(lines), step["codeNode"] in code) == (True, True)
        assert "insight domain" not in command("status", "--root", root)
        billing = root / "store/billing.py"
        billing.write_text("# Moved.\n" * 5 + billing.read_text())
        assert "Run `insight domain`" in command("status", "--root", root)


APPLICATIONS = {
    "django": (
        {
            "site/urls.py": """
                from django.urls import include, path
                urlpatterns = [path("shop/", include("shop.urls"))]
            """,
            "shop/urls.py": """
                from django.urls import path
                from . import views
                urlpatterns = [path("cart/", views.CartView.as_view())]
            """,
            "shop/views.py": """
                from rest_framework.viewsets import ModelViewSet
                def total(): ...
                class CartView:
                    def title(self): ...
                    def post(self): total()
                class TeaViewSet(ModelViewSet):
                    def list(self): ...
            """,
            "shop/management/commands/purge.py": """
                from django.core.management import BaseCommand
                class Command(BaseCommand):
                    def handle(self): ...
            """,
        },
        {
            ("http", "/shop/cart/"): ["ANY /cart/", "CartView", "CartView.post", "total"],
            ("http", "TeaViewSet"): ["TeaViewSet", "TeaViewSet.list"],
            ("cli", "manage.py purge"): ["Command", "Command.handle"],
        },
    ),
    "python jobs": (
        {
            "jobs.py": """
                from apscheduler.schedulers.background import BackgroundScheduler
                from celery import shared_task
                def send(): ...
                def remind(): send()
                def unused(): ...
                @shared_task
                def resize(): ...
                BackgroundScheduler().add_job(
                    remind, "cron", hour=2)
                print(unused)
            """,
            "tool.py": "def work(): ...\ndef main(): work()\nif __name__ == '__main__': main()\n",
        },
        {
            ("cron", "remind"): ["remind", "send"],
            ("event", "resize"): ["resize"],
            ("cli", "tool.py"): ["main", "work"],
        },
    ),
    "express": (
        {
            "app.js": """
                const express = require('express');
                const cron = require('node-cron');
                const app = express();
                function load() {}
                function sweep() { load(); }
                app.get('/teas/:id', (request, response) => { load(); });
                cron.schedule('0 2 * * *', sweep);
            """
        },
        {
            ("http", "GET /teas/:id"): ["GET /teas/:id", "load"],
            ("cron", "sweep"): ["sweep", "load"],
        },
    ),
    "nest": (
        {"teas.ts": "export class Teas {\n  @Get()\n  list() { this.sort(); }\n  sort() {}\n}\n"},
        {("http", "Teas.list"): ["Teas.list", "Teas.sort"]},
    ),
    "spring": (
        {
            "Teas.java": """
                import org.springframework.web.bind.annotation.*;
                interface Shelf { void fill(); }
                class WoodenShelf implements Shelf { public void fill() {} }
                @RestController
                class Teas {
                    Shelf shelf;
                    @PostMapping("/teas")
                    void add() { shelf.fill(); }
                    @Scheduled(cron = "0 0 2 * * *")
                    void dust() {}
                }
            """
        },
        {
            ("http", "POST /teas"): ["Teas.add", "WoodenShelf.fill"],
            ("cron", "Teas.dust"): ["Teas.dust"],
        },
    ),
    "asp.net": (
        {"Teas.cs": "public class Teas {\n  [HttpGet]\n  public void List() {}\n}\n"},
        {("http", "Teas.List"): ["Teas.List"]},
    ),
    "rails": (
        {
            "app/controllers/teas_controller.rb": """
                class TeasController < ApplicationController
                  def index
                    load_teas
                  end
                  private
                  def load_teas; end
                end
            """
        },
        {("http", "TeasController.index"): ["TeasController.index", "TeasController.load_teas"]},
    ),
    "timetables": (
        {
            "k8s/backup.yaml": "apiVersion: batch/v1\nkind: CronJob\nmetadata:\n  name: backup\n",
            "scripts/report.py": "def write(): ...\nwrite()\n",
            ".github/workflows/night.yml": """
                on:
                  schedule:
                    - cron: '0 2 * * *'
                jobs:
                  report:
                    steps:
                      - run: python scripts/report.py
            """,
        },
        {
            ("cron", "CronJob/backup"): ["CronJob/backup"],
            ("cron", "0 2 * * *"): ["report", "scripts/report.py", "write"],
        },
    ),
}


@pytest.mark.parametrize("name", APPLICATIONS)
def test_entries_are_found(tmp_path, name):
    files, expected = APPLICATIONS[name]
    assert entries(domain(write(tmp_path, files))) == expected


def test_a_long_flow_keeps_eight_steps_and_counts_the_rest(tmp_path):
    helpers = "".join(f"def part{n}(): ...\n" for n in range(10))
    body = "".join(f"    part{n}()\n" for n in range(10))
    graph = domain(write(tmp_path, {"a.py": f"{helpers}@app.get('/')\ndef home():\n{body}"}))
    assert steps(graph, "flow:home") == ["home", *(f"part{n}" for n in range(7))]
    assert graph.nodes["flow:home"]["domainMeta"]["furtherCalls"] == 3


def test_a_second_run_is_cached_and_a_failed_save_resumes(root):
    obstacle = root / OUTPUT / "domain-graph.json"
    obstacle.mkdir(parents=True)
    assert "Cannot write" in command("domain", "--root", root, status=1)
    obstacle.rmdir()
    resumed = domain(root)
    assert resumed.report["cached"] == ["build", "trace", "describe", "assemble", "review"]
    again = domain(root)
    assert (again.report["saved"], again.json) == (False, resumed.json)


def test_another_tools_graph_is_replaced_only_with_full(root):
    theirs = json.dumps({"nodes": [{"id": "domain:paid-for"}]})
    write(root, {f"{OUTPUT}/domain-graph.json": theirs})
    assert "made by another tool" in command("domain", "--root", root, status=1)
    assert (root / OUTPUT / "domain-graph.json").read_text() == theirs
    assert domain(root, "--full").ids("flow")


def test_an_unreadable_graph_is_set_aside(root):
    graph = domain(write(root, {f"{OUTPUT}/domain-graph.json": "<<<<<<< HEAD"}))
    assert "not readable JSON" in graph.report["notices"][-1]
    assert (root / OUTPUT / "tmp/domain-graph.json").read_text() == "<<<<<<< HEAD"


def test_a_library_has_no_flows(tmp_path):
    write(tmp_path, {"lib.py": "def add(a, b):\n    return a + b\n"})
    assert "No endpoint, command or scheduled job" in command(
        "domain", "--root", tmp_path, status=1
    )


NAMES = st.sampled_from(["get", "Get", "get_2", "_", "é", "list_teas", "listTeas"])
FILES = st.sampled_from(["views.py", "tea.py", "a/tea.py", "a/teas.py", "general/views.py"])


@settings(max_examples=15)
@given(st.dictionaries(FILES, st.dictionaries(NAMES, st.lists(NAMES), min_size=1), min_size=1))
def test_namesakes_and_cycles_give_a_valid_graph_with_a_flow_for_each(tmp_path_factory, modules):
    files = {
        path: "".join(
            f"@app.get('/{name}')\ndef {name}():\n    {'(); '.join([*calls, 'print'])}()\n"
            for name, calls in functions.items()
        )
        for path, functions in modules.items()
    }
    graph = domain(write(tmp_path_factory.mktemp("any"), files))
    assert len(graph.ids("flow")) == sum(map(len, modules.values()))
    for type, edge in (("flow", "contains_flow"), ("step", "flow_step")):
        assert sorted(target for _, target in graph.edges(edge)) == sorted(graph.ids(type))
