"""Requests from TypeScript and JavaScript, to the routes that answer them."""

import pytest

from support.building import build_repo

SERVER = """
    const app = require("express")();
    app.route("/api/teas").get(f).post(f);
    app.route("/api/teas/:id").get(f).put(f).delete(f);
    app.get("/v2/teas", f);
"""
LIST, ADD, SECOND = "GET /api/teas", "POST /api/teas", "GET /v2/teas"
ONE, PUT, DROP = (f"{method} /api/teas/:id" for method in ("GET", "PUT", "DELETE"))

CLIENTS = {
    "plain.ts": """
        export function plain() { fetch("/api/teas"); }
        export function built(id: string) {
          let url = "/api";
          url += "/teas/" + id;
          fetch(new URL(url, location.origin), { method: "DELETE" });
        }
        export function foreign() { fetch("https://example.com/api/teas"); }
        export function cached(cache: Map<string, string>) { cache.get("/api/teas"); }
    """,
    "wrapped.ts": """
        const send = (path: string, init?: RequestInit) => fetch(`/api${path}`, { ...init });
        const spread = (path, init = {}) => fetch("/api" + path, { method: "GET", ...init });
        function picked({ path, method = "GET" }) { return fetch(path, { method }); }
        export function omitted() { send("/teas"); }
        export function given() { send("/teas", { method: "POST" }); }
        export function overridden(id) { spread(`/teas/${id}`, { method: "PUT" }); }
        export function byDefault() { picked({ path: "/api/teas" }); }
        export function destructured() { picked({ path: "/api/teas", method: "POST" }); }
    """,
    "instance.ts": "import axios from 'axios'; export default axios.create({ baseURL: '/v2' });",
    "libraries.ts": """
        import axios from "axios";
        import ky, { KyInstance } from "ky";
        import request from "supertest";
        import api from "./instance";
        class Http {
          private client: KyInstance;
          constructor() { this.client = ky.create({ prefixUrl: "/api" }); }
          private send(method: string, url: string) { return this.client(url, { method }); }
          async put(url: string) { return await this.send("put", url); }
        }
        export function throughClass(id) { new Http().put(`teas/${id}`); }
        export function withBase() { api.get("/teas"); }
        export function calledInstance() { api({ url: "/teas" }); }
        export function configured() { axios({ url: "/api/teas", method: "post" }); }
        export function tested(app) { request(app).del("/api/teas/1"); }
        export function nuxt() { $fetch("/teas", { baseURL: "/api", method: "POST" }); }
    """,
    "angular.ts": """
        import { inject } from "@angular/core";
        import { HttpClient } from "@angular/common/http";
        export class Teas {
          private injected = inject(HttpClient);
          private url = "/api/teas";
          constructor(private http: HttpClient) {}
          one(id: number) { return this.http.get(`${this.url}/${id}`); }
          add() { return this.injected.post(this.url, {}); }
        }
    """,
    "sdk.gen.ts": """
        import { client } from "./client.gen";
        export const hey = (options) => (options.client ?? client).put({ url: "/api/teas/{id}", ...options });
    """,
    "client.gen.ts": "export const client = make();",
    "apis/TeaApi.ts": """
        import * as runtime from "../runtime";
        export class TeaApi extends runtime.BaseAPI {
          drop(id) { this.request({ path: `/api/teas/{id}`.replace(`{${"id"}}`, id), method: "DELETE" }); }
        }
    """,
    "runtime.ts": "export class BaseAPI {}",
    "api.ts": """
        import { DUMMY_BASE_URL } from "./common";
        export function generated(id, options) {
          const localVarPath = `/api/teas/{id}`.replace(`{${"id"}}`, id);
          const localVarUrlObj = new URL(localVarPath, DUMMY_BASE_URL);
          const localVarRequestOptions = { method: "PUT", ...options };
        }
    """,
    "common.ts": "export const DUMMY_BASE_URL = 'https://example.com';",
    "typed.ts": """
        import createClient from "openapi-fetch";
        const client = createClient({ baseUrl: "/api" });
        export function typed() { client.GET("/teas/{id}"); }
    """,
}


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    graph = build_repo(tmp_path_factory.mktemp("clients"), {"server.js": SERVER} | CLIENTS)
    return sorted(link for link in graph.links("calls") if link[1] in graph.routes)


def test_each_request_reaches_its_route_and_no_other(requests):
    expected = {
        "plain": LIST,
        "built": DROP,
        "omitted": LIST,
        "given": ADD,
        "overridden": PUT,
        "byDefault": LIST,
        "destructured": ADD,
        "throughClass": PUT,
        "withBase": SECOND,
        "calledInstance": SECOND,
        "configured": ADD,
        "tested": DROP,
        "nuxt": ADD,
        "Teas.one": ONE,
        "Teas.add": ADD,
        "hey": PUT,
        "TeaApi.drop": DROP,
        "generated": PUT,
        "typed": ONE,
    }
    assert requests == sorted(expected.items())
