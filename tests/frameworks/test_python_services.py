"""Python's jobs, RPCs, GraphQL resolvers and environment variables."""

import pytest

from support.building import build_repo

FILES = {
    "photos/tasks.py": """
        from celery import Celery, shared_task
        app = Celery()
        @shared_task
        def resize(photo): ...
        @app.task(name="tidy-up")
        def tidy(): ...
        def plain(): ...
        def delayed(): resize.delay(1), plain.delay(1)
        def by_name(): app.send_task("tidy-up")
        def by_path(): app.send_task("photos.tasks.resize")
    """,
    "shop.proto": "service Cart { rpc Add(A) returns (A); rpc Empty(A) returns (A); }\nmessage A {}",
    "rpc.py": """
        import shop_pb2_grpc
        class Carts(shop_pb2_grpc.CartServicer):
            def Add(self, request, context): ...
        def buy(channel, other):
            shop_pb2_grpc.CartStub(channel).Add(1)
            other.Empty(1)
    """,
    "schema.graphql": "type Query { hello: String }",
    "resolvers.py": """
        import ariadne, graphene, strawberry
        query = ariadne.QueryType()
        @query.field("hello")
        def greet(): ...
        @strawberry.type
        class BookQuery:
            @strawberry.field
            def all_books(self): ...
        class Rename(graphene.Mutation):
            def mutate(self): ...
        class Mutation(graphene.ObjectType):
            rename_book = Rename.Field()
    """,
    "conf.py": """
        import os
        import environ
        from pydantic import Field
        from pydantic_settings import BaseSettings, SettingsConfigDict
        env = environ.Env()
        class Settings(BaseSettings):
            model_config = SettingsConfigDict(env_prefix="shop_")
            port: int = 80
            key: str = Field(alias="API_KEY")
        def flag(name): return os.getenv(name) == "1"
        def start(table): flag("VERBOSE"), os.environ["HOST"], env("CACHE"), table["OTHER"]
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("services"), FILES)


def test_queueing_reaches_the_task(graph):
    expected = {("delayed", "resize"), ("by_name", "tidy"), ("by_path", "resize")}
    assert graph.links("publishes") == expected


def test_a_stub_calls_an_rpc(graph):
    assert graph.targets("rpc.py:buy") == {"shop.proto:Cart.Add"}


def test_rpcs_and_fields_have_their_handlers(graph):
    assert graph.links("routes") == {
        ("Cart.Add", "Carts.Add"),
        ("Query.hello", "greet"),
        ("Query.allBooks", "BookQuery.all_books"),
        ("Mutation.renameBook", "Rename.mutate"),
    }


def test_environment_variables_are_read(graph):
    assert {link for link in graph.links("depends_on") if link[1].isupper() and link[1] != "A"} == {
        ("Settings", "SHOP_PORT"),
        ("Settings", "API_KEY"),
        ("start", "VERBOSE"),
        ("start", "HOST"),
        ("start", "CACHE"),
    }
