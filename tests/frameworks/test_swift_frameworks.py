"""SwiftUI's environment, and Foundation's requests and environment variables."""

import pytest

from support.building import build_repo

FILES = {
    "server.py": """
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/kites/{id}")
        def one(id): ...
        @app.post("/kites")
        def add(): ...
        @app.get("/kites")
        def every(): ...
    """,
    "Sky.swift": """
        import SwiftUI
        class Wind { func blow() {} }
        struct Sky: View {
            @Environment(Wind.self) private var wind
            @Environment(\\.dismiss) private var other
            func gust() { wind.blow() }
            func calm() { other.blow() }
        }
    """,
    "Api.swift": """
        import Foundation
        struct Api {
            let base: URL
            static let host: String = "http://localhost:8000"
            func one(id: Int) async throws {
                guard let url = URL(string: Api.host + "/kites/\\(id)") else { return }
                let (data, _) = try await URLSession.shared.data(from: url)
            }
            func post(_ path: String) {
                var request = URLRequest(url: base.appendingPathComponent(path))
                request.httpMethod = "POST"
                URLSession.shared.dataTask(with: request) { _, _, _ in }
            }
            func add() { post("kites") }
            func file(disk: Disk) { disk.data(from: URL(string: "/kites")!) }
            func line() -> String? { ProcessInfo.processInfo.environment["KITE_LINE"] }
            func no(a: Box) { a.environment["NO"] }
        }
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("swift"), FILES)


def test_a_property_from_the_environment_has_its_type(graph):
    assert {a for a, b in graph.links("calls") if b == "Wind.blow"} == {"Sky.gust"}


def test_requests(graph):
    assert {each for each in graph.links("calls") if " /" in each[1]} == {
        ("Api.one", "GET /kites/{id}"),
        ("Api.add", "POST /kites"),
    }


def test_environment_variables(graph):
    assert graph.links("depends_on") == {("Api.line", "KITE_LINE")}
