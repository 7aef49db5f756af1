"""Axum's routers across modules, with a prefix and a layer that change."""

AXUM = "use axum::{middleware::from_fn, routing::get, Router};\n"
MAIN = f"{AXUM}mod boats; mod conf; mod guard;\nfn app() -> Router {{ "

VERSIONS = {
    "src/conf.rs": ['pub const BASE: &str = "/v1";', 'pub const BASE: &str = "/v2";', None],
    "src/boats.rs": [
        f'{AXUM}fn one() {{}}\npub fn all() -> Router {{ Router::new().route("/a", get(one)) }}',
        f'{AXUM}pub fn all() -> Router {{ let r = Router::new(); r.route("/b", get(|| ())) }}',
    ],
    "src/guard.rs": [
        f"{AXUM}fn auth() {{}}\npub fn wrap(r: Router) -> Router {{ r.layer(from_fn(auth)) }}",
        f"{AXUM}pub fn wrap(r: Router) -> Router {{ r }}",
    ],
    "src/main.rs": [
        f"{MAIN}Router::new().nest(conf::BASE, guard::wrap(boats::all())) }}",
        f"{MAIN}boats::all() }}",
    ],
}
