"""Ktor's routing and its client."""

import pytest

from support.building import build_repo

FILES = {
    "App.kt": """package app
import hives.hiveRoutes
import io.ktor.http.HttpMethod
import io.ktor.resources.Resource
import io.ktor.server.application.*
import io.ktor.server.auth.*
import io.ktor.server.routing.*

const val API = "/api"

@Resource("/jars")
class Jars {
    @Resource("{id}")
    class One(val parent: Jars = Jars(), val id: Int)
}

fun Application.module(cache: Map<String, String>) {
    routing {
        get("/") { cache.get("/no") }
        get<Jars.One> { }
        route(API) {
            authenticate("keeper") {
                hiveRoutes()
            }
            route("/smoke", HttpMethod.Put) { handle { } }
        }
    }
}
""",
    "Hives.kt": """package hives
import io.ktor.server.routing.Route
import io.ktor.server.routing.get
import io.ktor.server.routing.post
import io.ktor.server.routing.route

fun Route.hiveRoutes() {
    route("/hives") {
        get { count() }
        route("{id}") { frames() }
    }
}

private fun Route.frames() = post("/frames") { count() }

fun count() = 1
""",
    "Visit.kt": """package visit
import io.ktor.client.*
import io.ktor.client.request.*
import io.ktor.server.testing.*

class Visit(private val http: HttpClient, private val base: String) {
    suspend fun add(id: Int) = http.post("$base/hives/$id/frames") { }
    fun cached(map: Map<String, Int>) = map.get("/api/hives")
    fun check() = testApplication { client.get("/api/hives") }
}
""",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("ktor"), FILES)


def test_routes_have_the_prefixes_of_the_blocks_that_call_their_functions(graph):
    assert set(graph.routes) == {
        "GET /",
        "GET /jars/{id}",
        "PUT /api/smoke",
        "GET /api/hives",
        "POST /api/hives/{id}/frames",
    }
    assert ("GET /api/hives", "count") in graph.links("calls")
    assert ("Application.module", "Route.hiveRoutes") in graph.links("calls")


def test_requests(graph):
    assert {each for each in graph.links("calls") if " /" in each[1]} == {
        ("Visit.add", "POST /api/hives/{id}/frames"),
        ("Visit.check", "GET /api/hives"),
    }
