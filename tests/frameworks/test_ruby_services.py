"""Sinatra, Ruby's HTTP clients, gRPC, graphql-ruby and environment variables."""

import pytest

from support.building import build_repo

FILES = {
    "config.ru": "map('/v1') { run Shop::Web }",
    "web.rb": """
        module Shop
          class Web < Sinatra::Base
            def self.stock; end
            get("/items/:id") { stock }
            namespace "/admin" do
              post("/items") { 1 }
            end
          end
        end
    """,
    "classic.rb": "require 'sinatra'\ndelete('/cache') { 1 }",
    "plain.rb": "get('/never') { 1 }",
    "patches.rb": "module Net\n  class HTTP\n    def extra; end\n  end\nend",
    "clients.rb": """
        module Shop
          class Clients
            BASE = "http://localhost:4567/v1"
            API = Faraday.new(url: BASE)
            def plain(id) = Net::HTTP.get(URI("#{BASE}/items/#{id}"))
            def built = Net::HTTP::Post.new(URI.parse(BASE + "/admin/items"))
            def faraday = API.post("admin/items")
            def send_get(path) = API.get(path)
            def wrapped = send_get("items/1")
            def foreign = Faraday.get("https://example.com/v1/items/1")
            def settings(env) = [ENV["PORT"], ENV.fetch("HOST", "a"), env["OTHER"]]
          end
          class Party
            include HTTParty
            base_uri "localhost:4567/v1"
            def one = self.class.get("/items/1")
          end
        end
    """,
    "cart.proto": "service Cart {\n  rpc AddItem(A) returns (B);\n}",
    "cart.rb": """
        class CartServer < Demo::Cart::Service
          def add_item(request, call); end
        end
        class Buyer
          def initialize = @stub = Demo::Cart::Stub.new("cart:1")
          def buy = @stub.add_item(1)
          def pretend(basket) = basket.add_item(1)
        end
    """,
    "graph.rb": """
        class AddItem < GraphQL::Schema::Mutation
          def resolve; end
        end
        class QueryType < GraphQL::Schema::Object
          field :all_items, [String]
          def all_items; end
        end
        class MutationType < GraphQL::Schema::Object
          field :add_item, mutation: AddItem
        end
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("services"), FILES)


def test_endpoints(graph):
    assert graph.routes == {
        "GET /v1/items/:id": "",
        "POST /v1/admin/items": "",
        "DELETE /cache": "",
        "AddItem": "CartServer.add_item",
        "Query.allItems": "QueryType.all_items",
        "Mutation.addItem": "AddItem.resolve",
    }
    assert ("GET /v1/items/:id", "Shop.Web.stock") in graph.links("calls")


def test_clients_reach_their_endpoints(graph):
    assert {each for each in graph.links("calls") if each[1] in graph.routes} == {
        ("Shop.Clients.plain", "GET /v1/items/:id"),
        ("Shop.Clients.built", "POST /v1/admin/items"),
        ("Shop.Clients.faraday", "POST /v1/admin/items"),
        ("Shop.Clients.wrapped", "GET /v1/items/:id"),
        ("Shop.Party.one", "GET /v1/items/:id"),
    }


def test_only_a_stub_calls_an_rpc(graph):
    assert {start for start, end in graph.links("calls") if end == "Cart.AddItem"} == {"Buyer.buy"}


def test_environment_variables(graph):
    read = {end for start, end in graph.links("depends_on") if start == "Shop.Clients.settings"}
    assert read == {"PORT", "HOST"}
