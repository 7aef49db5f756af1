"""Rust's frameworks: Axum, Actix Web, reqwest, sqlx, tonic and Tauri."""

import pytest

from support.building import build_repo

MANY = "".join(f'.route("/{n}", get(one))' for n in range(140))
FILES = {
    "Cargo.toml": '[package]\nname = "port"\nedition = "2021"\n',
    "src/lib.rs": "mod actix; mod app; mod boats; mod clients; mod rpc; mod store;",
    "src/app.rs": """
        use axum::{middleware, routing::get, Router};
        use crate::boats;
        const API: &str = "/api";
        async fn auth() {}
        async fn audit() {}
        async fn health() {}
        fn log() {}
        fn audited(app: Router) -> Router { app.layer(middleware::from_fn(audit)) }
        fn with_health(app: Router) -> Router { app.route("/health", get(health)) }
        pub fn app(debug: bool, map: Map) -> Result<Router, Error> {
            let mut api = Router::new()
                .nest("/boats", boats::routes())
                .route_layer(middleware::from_fn_with_state(0, auth))
                .route("/login", axum::routing::post(|| async { log() }));
            if debug { api = api.merge(Router::new().route("/debug", get(health))); }
            map.route("/no", get(health));
            let all = Router::new().nest(&format!("{API}/v1"), with_health(api));
            Ok(audited(all.nest("/many", boats::many())))
        }
    """,
    "src/boats.rs": """
        use axum::{extract::{FromRequestParts, State}, routing::*, Router};
        pub struct Captain;
        impl FromRequestParts<()> for Captain { async fn from_request_parts() {} }
        pub struct Harbour;
        impl Harbour { pub fn moor(&self) {} }
        async fn list(State(harbour): State<std::sync::Arc<Harbour>>) { harbour.moor() }
        async fn one() {}
        async fn sink(who: Captain) {}
        pub fn routes() -> Router<()> {
            Router::new().route("/", get(list)).route("/{id}", get(one).delete(sink))
        }
        pub fn many() -> Router { Router::new()MANY }
    """.replace("MANY", MANY),
    "src/actix.rs": """
        use actix_web::{get, middleware::from_fn, route, web, App, HttpServer};
        pub struct Desk;
        impl Desk { fn stamp(&self) {} }
        #[get("/{id}")]
        async fn show(desk: web::Data<Desk>) { desk.stamp() }
        #[route("/both", method = "PUT", method = "PATCH")]
        async fn both() {}
        #[actix_web::post("/loose")]
        async fn loose() {}
        async fn add() {}
        async fn check() {}
        fn crew(cfg: &mut web::ServiceConfig) {
            cfg.service(web::scope("/crew").wrap(from_fn(check)).service(show))
                .route("/plain", web::get().to(add));
        }
        fn main() {
            HttpServer::new(|| App::new().service(both).service(
                web::scope("/ax")
                    .configure(crew)
                    .service(web::resource("/rafts").route(web::post().to(add))),
            ));
        }
    """,
    "src/clients.rs": """
        use std::{collections::HashMap, env};
        struct Api { http: reqwest::Client, base: String }
        impl Api {
            async fn remove(&self, path: &str) {
                self.http.delete(format!("{}/api/v1{}", self.base, path)).send().await;
            }
        }
        async fn scuttle(api: &Api, id: u32) { api.remove(&format!("/boats/{id}")).await }
        async fn raft() {
            let client = reqwest::Client::builder().build().unwrap();
            client.post("http://localhost/ax/rafts").send().await;
        }
        fn tried() { actix_web::test::TestRequest::put().uri("/both"); }
        fn cached(map: HashMap<String, u8>) { map.get("/ax/plain"); }
        fn setting(name: &str) { env::var(name); }
        fn start() { setting("DEPTH"); std::env::var("TIDE"); }
    """,
    "src/store.rs": """
        const ALL: &str = "SELECT id \\
            FROM boats";
        struct Boat;
        fn all() { sqlx::query_as::<_, Boat>(ALL); }
        fn one(id: u8) { sqlx::query_as!(Boat, r#"SELECT "id" FROM crews WHERE id = $1"#, id); }
        fn add() { sqlx::query!("INSERT INTO boats (id) VALUES (1)"); }
        fn other(search: Search) { search.query("SELECT 1 FROM nothing"); }
    """,
    "port.proto": "service DryDock { rpc CastOff(Ask) returns (Ask); }\nmessage Ask {}\n",
    "src/rpc.rs": """
        pub mod pb { tonic::include_proto!("port"); }
        use pb::{dry_dock_client::DryDockClient, dry_dock_server::DryDock};
        struct Dock;
        #[tonic::async_trait]
        impl DryDock for Dock { async fn cast_off(&self, ask: Ask) -> Result<Ask, Status> {} }
        async fn leave() -> Result<(), Error> {
            let mut client = DryDockClient::connect("http://dock").await?;
            client.cast_off(Ask {}).await?;
        }
        #[tauri::command]
        fn tide() {}
    """,
    "ui.ts": 'import { invoke } from "@tauri-apps/api/core";\nfunction ask() { invoke("tide"); }',
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("rust"), FILES)


def test_each_route_has_its_full_path_and_its_handler(graph):
    assert graph.routes == {f"GET /many/{n}": "one" for n in range(140)} | {
        "GET /api/v1/boats": "list",
        "GET /api/v1/boats/{id}": "one",
        "DELETE /api/v1/boats/{id}": "sink",
        "POST /api/v1/login": "",
        "GET /api/v1/debug": "health",
        "GET /api/v1/health": "health",
        "GET /ax/crew/{id}": "show",
        "GET /ax/plain": "add",
        "POST /ax/rafts": "add",
        "PUT /both": "both",
        "PATCH /both": "both",
        "POST /{…}/loose": "loose",
        "CastOff": "Dock.cast_off",
    }


@pytest.mark.parametrize(
    ("route", "guards"),
    [
        ("GET /api/v1/boats", {"audit", "auth"}),
        ("DELETE /api/v1/boats/{id}", {"audit", "auth", "Captain.from_request_parts"}),
        ("POST /api/v1/login", {"audit"}),
        ("GET /ax/crew/{id}", {"check"}),
        ("GET /ax/plain", set()),
    ],
)
def test_guards(graph, route, guards):
    assert {guard for name, guard in graph.links("middleware") if name == route} == guards


def test_a_handler_calls_through_its_state_and_a_closure_for_its_endpoint(graph):
    wanted = {("list", "Harbour.moor"), ("show", "Desk.stamp"), ("POST /api/v1/login", "log")}
    assert wanted <= graph.links("calls")


def test_requests(graph):
    assert {each for each in graph.links("calls") if " " in each[1]} == {
        ("scuttle", "DELETE /api/v1/boats/{id}"),
        ("raft", "POST /ax/rafts"),
        ("tried", "PUT /both"),
    }


def test_environment_variables(graph):
    assert {("start", "DEPTH"), ("start", "TIDE")} <= graph.links("depends_on")


def test_tables(graph):
    assert graph.links("reads_from") == {("all", "boats"), ("one", "crews")}
    assert graph.links("writes_to") == {("add", "boats")}


def test_rpcs_and_commands(graph):
    assert {("leave", "DryDock.CastOff"), ("ask", "tide")} <= graph.links("calls")
