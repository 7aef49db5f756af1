"""`insight domain` with no model."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.building import OUTPUT, Graph, rebuild
from support.commands import command, domain
from support.repos import make_repo, write
from support.samples import STORE

FLASK = "from flask import Flask\napp = Flask(__name__)\n"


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


def test_the_command_prints_its_flows(root):
    printed = command("domain", "--root", root, "--engine", "inline")
    assert "  Billing (1 flow)\n    Refund [POST /refunds]: Refund → Charge\n" in printed


def test_a_build_keeps_a_domain_graph_current_and_makes_none(root):
    path, billing = root / OUTPUT / "domain-graph.json", root / "store/billing.py"
    rebuild(root)
    assert not path.exists()
    domain(root)
    billing.write_text(billing.read_text() + "\n@app.get('/bills')\ndef bills(): ...\n")
    rebuild(root)
    assert "GET /bills" in path.read_text()
    assert not domain(root).report["saved"]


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
                from django.views import View
                def total(): ...
                class CartView(View):
                    def title(self): ...
                    def post(self): total()
            """,
            "shop/management/commands/purge.py": """
                from django.core.management import BaseCommand
                class Command(BaseCommand):
                    def handle(self): ...
            """,
        },
        {
            ("http", "POST /shop/cart/"): ["POST /shop/cart/", "CartView.post", "total"],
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
        {
            "teas.ts": """
                import { Controller, Get } from '@nestjs/common';
                import { Cron } from '@nestjs/schedule';
                @Controller('teas')
                export class Teas {
                  @Get()
                  list() { this.sort(); }
                  @Cron('0 2 * * *')
                  sort() {}
                }
            """
        },
        {("http", "GET /teas"): ["Teas.list", "Teas.sort"], ("cron", "Teas.sort"): ["Teas.sort"]},
    ),
    "spring": (
        {
            "Teas.java": """
                import org.springframework.web.bind.annotation.*;
                import org.springframework.scheduling.annotation.Scheduled;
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
        {
            "Teas.cs": """
                public class TeasController : ControllerBase {
                  [HttpGet("teas")]
                  public void List() {}
                }
                public class Duster : BackgroundService {
                  protected override void ExecuteAsync() {}
                }
            """
        },
        {
            ("http", "GET /teas"): ["TeasController.List"],
            ("event", "Duster"): ["Duster", "Duster.ExecuteAsync"],
        },
    ),
    "rails": (
        {
            "config/routes.rb": """
                Rails.application.routes.draw do
                  get 'teas', to: 'teas#index'
                end
            """,
            "app/controllers/teas_controller.rb": """
                class TeasController < ActionController::Base
                  before_action :sign_in
                  def index
                    BrewJob.perform_later
                  end
                  def sign_in; end
                end
            """,
            "app/jobs/brew_job.rb": "class BrewJob < ActiveJob::Base\n  def perform; end\nend\n",
        },
        {
            ("http", "GET /teas"): [
                "GET /teas",
                "TeasController.sign_in",
                "TeasController.index",
                "BrewJob.perform",
            ],
            ("event", "BrewJob"): ["BrewJob", "BrewJob.perform"],
        },
    ),
    "laravel": (
        {
            "Prune.php": """
                <?php
                use Illuminate\\Console\\Command;
                class Prune extends Command {
                    protected $signature = 'teas:prune {--all}';
                    public function handle() {}
                }
            """,
            "app/Http/Controllers/TeaController.php": """
                <?php
                class TeaController {
                    public function index() {}
                    private function sort() {}
                }
            """,
        },
        {
            ("cli", "artisan teas:prune"): ["Prune", "Prune.handle"],
            ("http", "TeaController.index"): ["TeaController.index"],
        },
    ),
    "go": (
        {
            "jobs.go": """
                package jobs
                import "github.com/robfig/cron/v3"
                func sweep() {}
                func Start() { cron.New().AddFunc("@daily", sweep) }
            """
        },
        {("cron", "sweep"): ["sweep"]},
    ),
    "rocket": (
        {"src/teas.rs": '#[macro_use] extern crate rocket;\n#[get("/teas")]\nfn teas() {}\n'},
        {("http", "teas"): ["teas"]},
    ),
    "click": (
        {
            "cli.py": """
                import click
                @click.group()
                def teas(): ...
                @teas.command()
                def brew(): ...
                def command(function): ...
                @command
                def not_one(): ...
            """
        },
        {("cli", "brew"): ["brew"]},
    ),
    "running order": (
        {
            "app.py": """
                import sqlite3
                from fastapi import Depends, FastAPI
                app = FastAPI()
                class Pot:
                    def __init__(self, water): ...
                def sign_in(): ...
                def boil(): ...
                def keep(pot):
                    sqlite3.connect("db").execute("INSERT INTO pots VALUES (1)")
                @app.post("/pots", dependencies=[Depends(sign_in)])
                def brew():
                    keep(
                        Pot(
                            boil()))
            """
        },
        {("http", "POST /pots"): ["sign_in", "brew", "boil", "Pot.__init__", "keep", "pots"]},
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
    graph = domain(write(tmp_path, {"a.py": f"{FLASK}{helpers}@app.get('/')\ndef home():\n{body}"}))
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
        path: FLASK
        + "".join(
            f"@app.get('/{name}')\ndef {name}():\n    {'(); '.join([*calls, 'print'])}()\n"
            for name, calls in functions.items()
        )
        for path, functions in modules.items()
    }
    graph = domain(write(tmp_path_factory.mktemp("any"), files))
    assert len(graph.ids("flow")) == sum(map(len, modules.values()))
    for type, edge in (("flow", "contains_flow"), ("step", "flow_step")):
        assert sorted(target for _, target in graph.edges(edge)) == sorted(graph.ids(type))
