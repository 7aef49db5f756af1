"""Express's routes, routers and middleware."""

import pytest

from support.building import build_repo

FILES = {
    "app.js": """
        const express = require("express");
        const { Router } = express;
        const app = express(), users = Router(), cache = new Map();
        function list() {}
        function audit() {}
        function signedIn() {}
        users.get("/", audit, list);
        users.route("/:id").put(list).delete((request, response) => { audit(); });
        app.use(express.json());
        app.use("/users", users);
        app.use(signedIn);
        app.use(process.env.BASE || "/api", require("./api"));
        require("./legacy")(app);
        require("./warm")(cache);
        app.get("env");
        cache.get("/cached", list);
        function later(app) { app.post("/shadowed", list); }
    """,
    "api/index.js": """
        const router = require("express").Router();
        const table = [{ at: "/teas", routes: require("./teas") }];
        table.forEach((row) => router.use(row.at, row.routes));
        module.exports = router;
    """,
    "api/teas.js": """
        const router = (module.exports = require("express").Router());
        function brew() {}
        router.post(["/brew", "/steep"], brew).all("/ping", brew);
    """,
    "api/teas.test.js": "require('express')().use('/mock', require('./teas'));",
    "legacy.js": "function old() {}\nmodule.exports = (app) => { app.get('/old', old); };",
    "warm.js": "function miss() {}\nmodule.exports = (store) => { store.get('/key', miss); };",
    "typed.ts": "import { Router } from 'express'; function f(r: Router) { r.post('/a', f) }",
    "classes.ts": """
        import express, { Router } from "express";
        interface Area { router: Router }
        class Pots implements Area { router = Router(); add() { this.router.get("/pots", this.add); } }
        function serve(areas: Area[]) { for (const area of areas) express().use("/in", area.router); }
        function mount(parent, prefix, router) { parent.use(prefix, router); }
        function cup() {}
        const cups = Router();
        for (const size of ["big", "small"]) cups.get(`/${size}`, cup);
        mount(express(), "/cups", cups);
    """,
    "other.js": "const app = require('koa')(); app.get('/express', () => {});",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("express"), FILES)


def test_routes_have_their_full_paths_and_nothing_else_is_one(graph):
    assert graph.routes == {
        "GET /users": "list",
        "PUT /users/:id": "list",
        "DELETE /users/:id": "",
        "POST /api/teas/brew": "brew",
        "POST /api/teas/steep": "brew",
        "ANY /api/teas/ping": "brew",
        "GET /old": "old",
        "POST /a": "f",
        "GET /in/pots": "Pots.add",
        "GET /cups/big": "cup",
        "GET /cups/small": "cup",
    }


def test_an_endpoint_makes_the_calls_of_an_inline_handler(graph):
    assert graph.targets("app.js:DELETE /users/:id") == {"app.js:audit"}


def test_middleware_guards_only_what_comes_after_it(graph):
    guards = graph.links("middleware")
    assert {route for route, guard in guards if guard == "audit"} == {"GET /users"}
    assert {route for route, guard in guards if guard == "signedIn"} == {
        "POST /api/teas/brew",
        "POST /api/teas/steep",
        "ANY /api/teas/ping",
        "GET /old",
    }
