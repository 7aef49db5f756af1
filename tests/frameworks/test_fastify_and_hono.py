"""The routes and guards of Fastify and of Hono."""

from support.building import build_repo

FASTIFY = {
    "server.js": """
        import Fastify from "fastify";
        import autoload from "@fastify/autoload";
        import { join } from "node:path";
        import boats from "./boats.js";
        const app = Fastify();
        app.register(async (api) => { api.register(boats, { prefix: "/boats" }); }, { prefix: "/v1" });
        app.register(import("./shared.js"), { prefix: "/ignored" });
        app.register(autoload, { dir: join(import.meta.dirname, "routes"), options: { prefix: "/x" } });
    """,
    "boats.js": """
        function signedIn() {}
        function owner() {}
        function list() {}
        export default async function (app) {
          app.addHook("onRequest", signedIn);
          app.get("/", { schema: {} }, list);
          app.route({ method: ["PUT", "PATCH"], url: "/:id", preHandler: [owner], handler: list });
        }
    """,
    "shared.js": """
        import fp from "fastify-plugin";
        function ping() {}
        export default fp(async (app) => { app.get("/ping", ping); });
    """,
    "routes/docks/index.js": "function all() {}\nexport default (f) => { f.get('/all', all); };",
    "lib/store.js": "function all() {}\nexport default (store) => { store.get('/key', all); };",
}

HONO = {
    "make.ts": "import { Hono } from 'hono'; export function make() { return new Hono(); }",
    "books.ts": """
        import { make } from "./make";
        function one() {}
        export const books = make().get("/:id", one).delete(one);
        export const authors = make().on(["PUT", "POST"], "/", one);
    """,
    "index.ts": """
        import { Hono } from "hono";
        import { authors, books } from "./books";
        function signedIn() {}
        const app = new Hono().basePath("/api");
        app.use("/authors/*", signedIn);
        app.route("/books", books).route("/authors", authors);
        app.get("/me", (c) => c.get("user"));
    """,
}


def test_fastify(tmp_path):
    graph = build_repo(tmp_path, FASTIFY)
    assert graph.routes == {
        "GET /v1/boats": "list",
        "PUT /v1/boats/:id": "list",
        "PATCH /v1/boats/:id": "list",
        "GET /ping": "ping",
        "GET /x/docks/all": "all",
    }
    assert graph.links("middleware") == {
        ("GET /v1/boats", "signedIn"),
        *((f"{m} /v1/boats/:id", g) for m in ("PUT", "PATCH") for g in ("signedIn", "owner")),
    }


def test_hono(tmp_path):
    graph = build_repo(tmp_path, HONO)
    assert graph.routes == {
        "GET /api/books/:id": "one",
        "DELETE /api/books/:id": "one",
        "PUT /api/authors": "one",
        "POST /api/authors": "one",
        "GET /api/me": "",
    }
    assert graph.links("middleware") == {(f"{m} /api/authors", "signedIn") for m in ("PUT", "POST")}
