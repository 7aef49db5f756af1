"""Documents, containers, infrastructure, pipelines and schemas. Cases list every edge of a type."""

import json
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._languages.formats import LANGUAGE
from support.building import build_repo, rebuild, saved_bytes
from support.repos import write

PAGES = {
    "README.md": """
        # Shop
        See [the guide](docs/Gu%C3%AFde%20one.md#top), [code](./src/a.py?plain=1) and [docs](docs/).
        [By reference][r], <a href="src/b.py">in HTML</a> and [web](https://example.org/src/c.py).

        `[not a link](src/c.py)` <!-- <a href="src/c.py"> --> [outside](../src/c.py)

        ```
        [code](src/c.py)
        ```
        [r]: /docs/api
        [unused]: src/c.py
    """,
    "docs/index.md": "| a |\n|---|\n| [a](../README.md) [b](#a) [gone](x.md) [c](/api.html) |",
    "docs/Guïde one.md": "",
    "docs/api.md": "",
    "docs/other.rst": "[no](api.md)",
    "src/a.py": "",
    "src/b.py": "",
    "src/c.py": "",
}
CONTAINERS = {
    "api/Dockerfile": """
        FROM python:3 AS Base
        ENV NOTE two words
        WORKDIR /srv
        COPY ["requirements.txt", \\
          # A comment may stand inside an instruction.
          "./"]
        RUN <<EOF
        COPY unused.txt .
        EOF
        from base as final
        COPY --from=base unused.txt .
        COPY --chown=me app ./app
        CMD ["uvicorn", "app.main:app", "unused.txt"]
    """,
    "api/requirements.txt": "",
    "api/unused.txt": "",
    "api/app/main.py": "",
    "docker/web.Dockerfile": "FROM shop/api:1\nCOPY web .\nCOPY *.conf /etc/\n",
    "web/package.json": "{}",
    "site.conf": "",
    "compose.yaml": """
        x-common: &common
          depends_on: {db: {condition: service_healthy}}
        services:
          api:
            <<: *common
            image: shop/api:2
            build: {context: api, target: final}
            environment: {PASSWORD: hunter2}
          web:
            build: {context: ., dockerfile: docker/web.Dockerfile}
            links: ["api:backend"]
            volumes: ["./site.conf:/etc/site.conf"]
          db:
            image: postgres
            volumes: ["data:/var/lib"]
        volumes:
          data:
    """,
    "compose.override.yaml": "services:\n  job:\n    depends_on: [db, missing]\n",
    "other/compose.yaml": "services:\n  job:\n    depends_on: [db]\n",
    "deploy/api.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: api, namespace: shop}
        spec:
          template:
            metadata: {labels: {app: shop, tier: api, extra: x}}
            spec:
              containers:
                - image: shop/api@sha256:0
                  envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: keys}}]
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: debug, labels: {app: shop}}
    """,
    "deploy/rest.yaml": """
        apiVersion: v1
        kind: Service
        metadata: {name: api}
        spec: {selector: {app: shop, tier: api}}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: keys, namespace: elsewhere}
        stringData: {password: hunter2}
        ---
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: door}
        spec: {rules: [{http: {paths: [{backend: {service: {name: api}}}]}}]}
    """,
    "deploy/kustomization.yaml": "resources: [api.yaml]\n",
    "prod/kustomization.yaml": "resources: [../deploy]\n",
    "chart/templates/a.yaml": "apiVersion: v1\nkind: Pod\n{{- if .Values.x }}\nmetadata: {}\n",
}
TERRAFORM = {
    "main.tf": """
        # Serves the shop's pages.
        resource "aws_instance" "web" {
          ami       = data.aws_ami.base.id
          count     = var.size + 1
          subnet_id = module.net[0].subnet
          user_data = file("${path.module}/boot.sh")
          password  = "hunter2"
          tags      = { for each in local.tags : each.name => "${each.size}" }
        }
        module "net" { source = "./net" }
        module "far" { source = "acme/net/aws" }
    """,
    "values.tf": """
        data "aws_ami" "base" {}
        variable "size" {
          description = "How many servers to run."
          default     = "hunter2"
        }
        locals { tags = [] }
    """,
    "boot.sh": "",
    "net/main.tf": 'output "subnet" { value = [var.size, aws_instance.web.id] }',
}
PIPELINES = {
    ".github/workflows/ci.yml": """
        name: CI
        on: push
        jobs:
          test:
            steps:
              - uses: ./.github/actions/setup
              - run: |
                  # ./unused.sh
                  echo "; ./unused.sh"
                  pip install -r requirements.txt && make check
                  cd tools; A=1 uv run python -u check.py
          ship:
            needs: [test]
            uses: ./.github/workflows/ship.yml
    """,
    ".github/workflows/ship.yml": """
        on: {workflow_run: {workflows: [CI]}}
        jobs:
          image:
            steps: [{run: docker build -t shop .}]
    """,
    ".github/actions/setup/action.yml": "runs:\n  steps:\n    - run: bash tools/setup.sh\n",
    ".gitlab-ci.yml": """
        include: [{local: /.gitlab/ci/base.yml}, {project: a/b, file: unused.sh}]
        variables: {TOKEN: hunter2}
        unit:
          extends: .base
          script: [./tools/setup.sh, !reference [.base, script]]
        child:
          needs: [{job: unit}]
          trigger: {include: .gitlab/ci/base.yml}
    """,
    ".gitlab/ci/base.yml": ".base:\n  script: ['true']\n",
    ".circleci/config.yml": """
        jobs:
          a: {steps: [checkout, {run: make}]}
          b: {steps: []}
        workflows: {all: {jobs: [a, {b: {requires: [a]}}]}}
    """,
    **dict.fromkeys(["Dockerfile", "Makefile", "requirements.txt", "unused.sh", "check.py"], ""),
    "tools/check.py": "",
    "tools/setup.sh": "",
}
TABLES = {
    "db/001.sql": """
        -- People who can sign in.
        CREATE TABLE IF NOT EXISTS public."Users" (id serial, key_hash text DEFAULT 'hunter2; \\');
        create table orders (
          id int, total numeric(9, 2),
          constraint fk foreign key (id) references users (id) deferrable initially deferred
        );
        CREATE TABLE audit.log (id int);
        CREATE TEMP TABLE scratch (id int);
        /* CREATE TABLE old (id int); */
        CREATE FUNCTION f() RETURNS void AS $$ BEGIN; CREATE TABLE inner_one (); END $$;
    """,
    "db/002.sql": """
        ALTER TABLE ONLY users ADD COLUMN age int;
        DROP TABLE IF EXISTS other.log, missing;
        INSERT INTO log VALUES (1);
        CREATE OR REPLACE VIEW totals AS
          WITH log AS (SELECT 1) SELECT extract(year FROM users) FROM orders JOIN log ON true;
    """,
    "my/a.sql": "CREATE TABLE `a` (`x` text COMMENT 'it\\'s') ENGINE=InnoDB;\n"
    "CREATE TABLE `b` (x int);\nALTER TABLE b ADD FOREIGN KEY (x) REFERENCES `a` (x);",
    "ms/a.sql": "CREATE TABLE [dbo].[c] ([x] int)\nGO\nCREATE TABLE d (x int REFERENCES c)\n",
}
INTERFACES = {
    "proto/shop/base.proto": 'edition = "2023";\npackage shop;\nmessage Id {}\nmessage Item {}',
    "proto/shop/all.proto": 'syntax = "proto3";\nimport public "shop/base.proto";',
    "proto/shop/unseen.proto": 'syntax = "proto3";\npackage shop.v1;\nmessage Money {}',
    "proto/shop/v1/cart.proto": """
        syntax = "proto3";
        package shop.v1;
        import "shop/all.proto";
        import "google/protobuf/empty.proto";
        // What a customer means to buy.
        message Cart {
          message Item { Money price = 1; }
          map<string, Item> items = 1;
          oneof owner { Id id = 2; }
        }
        service Carts { rpc Get(.shop.Item) returns (stream Cart); }
    """,
    "proto/shop/v1/cart_pb2.py": "",
    "gql/schema.graphql": '''
        interface Node { id: ID! }
        """Someone who shops."""
        type User implements Node { id: ID! }
        type Query { user(id: ID): User }
    ''',
    "gql/more.graphql": "extend type Query { nodes: [Node!] }\nfragment F on User { id }",
    "gql/page.graphql": '#import "./more.graphql"\nquery Page { user { nodes ...F } }',
    "api/openapi.yaml": """
        openapi: 3.1.0
        paths:
          /pets/{id}:
            get:
              summary: Fetches one pet.
              responses: {200: {$ref: '#/components/responses/Pet'}}
        components:
          responses:
            Pet:
              schema: {$ref: '#/components/schemas/Pet'}
              cycle: {$ref: '#/components/responses/Pet'}
          schemas:
            Pet: {properties: {tag: {$ref: 'tags.json#/definitions/Tag'}}}
    """,
    "api/tags.json": json.dumps(
        {"swagger": "2.0", "definitions": {"Tag": {"x": "😀"}}}, indent="\t"
    ),
}
EVERYTHING = PAGES | CONTAINERS | TERRAFORM | PIPELINES | TABLES | INTERFACES


def pairs(text):
    return {tuple(line.strip().split(" -> ")) for line in text.strip().splitlines()}


def test_pages_document_what_they_link_to(tmp_path):
    graph = build_repo(tmp_path, PAGES)
    assert graph.edges("documents") == pairs("""
        README.md -> docs/Guïde one.md
        README.md -> docs/index.md
        README.md -> docs/api.md
        README.md -> src/a.py
        README.md -> src/b.py
        docs/index.md -> README.md
        docs/index.md -> docs/api.md
    """)


def test_containers(tmp_path):
    graph = build_repo(tmp_path, CONTAINERS)
    assert graph.edges("deploys") == pairs("""
        api/Dockerfile -> api/requirements.txt:api
        api/Dockerfile:Base -> api/requirements.txt
        api/Dockerfile:final -> api/app/main.py
        docker/web.Dockerfile -> web/package.json
        docker/web.Dockerfile -> site.conf
        compose.yaml:api -> api/Dockerfile:final
        compose.yaml:web -> docker/web.Dockerfile
        deploy/api.yaml:Deployment/api -> api/Dockerfile:final
        deploy/kustomization.yaml -> deploy/api.yaml
        prod/kustomization.yaml -> deploy/kustomization.yaml
    """)
    assert graph.edges("depends_on") == pairs("""
        api/Dockerfile:final -> api/Dockerfile:Base
        docker/web.Dockerfile -> api/Dockerfile:final
        compose.yaml:api -> compose.yaml:db
        compose.yaml:web -> compose.yaml:api
        compose.yaml:web -> site.conf
        compose.yaml:db -> compose.yaml:data
        compose.override.yaml:job -> compose.yaml:db
        deploy/api.yaml:Deployment/api -> deploy/rest.yaml:ConfigMap/settings
    """)
    assert graph.edges("routes") == pairs("""
        deploy/rest.yaml:Service/api -> deploy/api.yaml:Deployment/api
        deploy/rest.yaml:Ingress/door -> deploy/rest.yaml:Service/api
    """)
    assert graph.nodes["compose.yaml:db"]["id"] == "service:compose.yaml:db"
    assert graph.nodes["compose.yaml:db"]["lineRange"] == [13, 15]
    assert graph.nodes["api/Dockerfile:Base"]["lineRange"] == [1, 9]
    assert graph.nodes["deploy/rest.yaml:ConfigMap/settings"]["type"] == "resource"


def test_terraform_names_stay_within_their_folder(tmp_path):
    graph = build_repo(tmp_path, TERRAFORM)
    assert graph.edges("depends_on") == pairs("""
        main.tf:aws_instance.web -> values.tf:data.aws_ami.base
        main.tf:aws_instance.web -> values.tf:var.size
        main.tf:aws_instance.web -> values.tf:local.tags
        main.tf:aws_instance.web -> main.tf:module.net
        main.tf:aws_instance.web -> net/main.tf:output.subnet
        main.tf:aws_instance.web -> boot.sh
    """)
    assert graph.edges("deploys") == {("main.tf:module.net", "net/main.tf")}
    assert graph.nodes["main.tf:aws_instance.web"]["summary"] == "Serves the shop's pages."
    assert graph.nodes["values.tf:var.size"]["summary"] == "How many servers to run."


def test_pipelines(tmp_path):
    graph = build_repo(tmp_path, PIPELINES)
    assert graph.edges("triggers") == pairs("""
        .github/workflows/ci.yml -> .github/workflows/ship.yml
        .github/workflows/ci.yml:ship -> .github/workflows/ship.yml
        .github/workflows/ci.yml:test -> .github/actions/setup/action.yml
        .github/workflows/ci.yml:test -> Makefile
        .github/workflows/ci.yml:test -> tools/check.py
        .github/actions/setup/action.yml -> tools/setup.sh
        .gitlab-ci.yml:unit -> tools/setup.sh
        .gitlab-ci.yml:child -> .gitlab/ci/base.yml
        .circleci/config.yml:a -> Makefile
    """)
    assert graph.edges("depends_on") == pairs("""
        .github/workflows/ci.yml:ship -> .github/workflows/ci.yml:test
        .github/workflows/ci.yml:test -> requirements.txt
        .gitlab-ci.yml:unit -> .gitlab/ci/base.yml:.base
        .gitlab-ci.yml:child -> .gitlab-ci.yml:unit
        .circleci/config.yml:b -> .circleci/config.yml:a
    """)
    assert graph.edges("deploys") == pairs("""
        .github/workflows/ship.yml:image -> Dockerfile
        Dockerfile -> requirements.txt:application
    """)
    assert graph.edges("imports") == {(".gitlab-ci.yml", ".gitlab/ci/base.yml")}


def test_tables_in_several_dialects(tmp_path):
    graph = build_repo(tmp_path, TABLES)
    assert graph.targets("db/001.sql", "contains") == {
        f"db/001.sql:{name}" for name in ("public.Users", "orders", "audit.log")
    }
    assert graph.edges("depends_on") == pairs("""
        db/001.sql:orders -> db/001.sql:public.Users
        my/a.sql:b -> my/a.sql:a
        ms/a.sql:d -> ms/a.sql:dbo.c
    """)
    assert graph.targets("db/002.sql", "migrates") == {
        "db/001.sql:public.Users",
        "db/002.sql:totals",
    }
    assert graph.edges("reads_from") == {("db/002.sql:totals", "db/001.sql:orders")}
    assert graph.edges("writes_to") == {("db/002.sql", "db/001.sql:audit.log")}
    assert graph.nodes["db/001.sql:public.Users"]["summary"] == "People who can sign in."
    assert "(id, total)" in graph.nodes["db/001.sql:orders"]["summary"]
    assert graph.nodes["db/001.sql:orders"]["lineRange"] == [3, 6]


def test_a_migration_keeps_to_its_own_database(tmp_path):
    files = dict.fromkeys(["mysql.sql", "postgres.sql"], "CREATE TABLE t (x int);")
    graph = build_repo(tmp_path, files | {"postgres/2.sql": "CREATE INDEX i ON t (x);"})
    assert graph.targets("postgres/2.sql", "migrates") == {"postgres.sql:t"}


def test_interface_descriptions(tmp_path):
    graph = build_repo(tmp_path, INTERFACES)
    cart = "proto/shop/v1/cart.proto"
    assert graph.edges("depends_on") == pairs(f"""
        {cart}:Cart -> {cart}:Cart.Item
        {cart}:Cart -> proto/shop/base.proto:Id
        {cart}:Carts.Get -> {cart}:Cart
        {cart}:Carts.Get -> proto/shop/base.proto:Item
        gql/schema.graphql:Query.user -> gql/schema.graphql:User
        gql/more.graphql:Query -> gql/schema.graphql:Query
        gql/more.graphql:Query.nodes -> gql/schema.graphql:Node
        gql/more.graphql:F -> gql/schema.graphql:User
        gql/page.graphql:Page -> gql/schema.graphql:Query.user
        gql/page.graphql:Page -> gql/more.graphql:F
        api/openapi.yaml:GET /pets/{{id}} -> api/openapi.yaml:Pet
        api/openapi.yaml:Pet -> api/tags.json:Tag
    """)
    assert graph.edges("imports") == pairs(f"""
        {cart} -> proto/shop/all.proto
        proto/shop/all.proto -> proto/shop/base.proto
        gql/page.graphql -> gql/more.graphql
        api/openapi.yaml -> api/tags.json
    """)
    assert graph.edges("implements") == {("gql/schema.graphql:User", "gql/schema.graphql:Node")}
    assert graph.targets(cart, "defines_schema") == {
        f"{cart}:Cart",
        f"{cart}:Cart.Item",
        "proto/shop/v1/cart_pb2.py",
    }
    for name in (f"{cart}:Carts.Get", "gql/more.graphql:Query.nodes"):
        assert graph.nodes[name]["type"] == "endpoint"
    assert graph.nodes[f"{cart}:Cart"]["summary"] == "What a customer means to buy."
    assert graph.nodes["gql/schema.graphql:User"]["summary"] == "Someone who shops."
    assert graph.nodes["api/openapi.yaml:GET /pets/{id}"]["summary"] == "Fetches one pet."


def test_saved_on_windows_gives_the_same_and_no_value_is_copied(tmp_path):
    def windows(text):
        return b"\xef\xbb\xbf" + dedent(text).lstrip("\n").replace("\n", "\r\n").encode()

    clean = build_repo(tmp_path / "a", EVERYTHING)
    other = build_repo(tmp_path / "b", {path: windows(text) for path, text in EVERYTHING.items()})
    assert (clean.json["nodes"], clean.json["edges"]) == (other.json["nodes"], other.json["edges"])
    assert b"hunter2" not in b"".join(saved_bytes(clean.root).values())


def test_an_update_equals_a_rebuild(tmp_path):
    build_repo(tmp_path, EVERYTHING)
    write(tmp_path, {"docs/x.md": "", "net/v.tf": 'variable "size" {}', "db/001.sql": None})
    graph = rebuild(tmp_path)
    assert ("docs/index.md", "docs/x.md") in graph.edges("documents")
    assert graph.targets("net/main.tf:output.subnet", "depends_on") == {"net/v.tf:var.size"}
    assert graph.json["edges"] == rebuild(tmp_path, full=True).json["edges"]


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (ALIASES + "services: {web: *a60}", "aliases stand for"),
        ("services:\n" + "- " * 100_000, "nested over"),
        ("services:\n  a: b: c\n", "syntax error at line 2"),
    ],
    ids=["aliases", "depth", "syntax"],
)
def test_yaml_that_cannot_be_read_says_why(text, problem):
    assert problem in LANGUAGE.extract(text, "compose.yaml").problems[0]


def test_other_yaml_and_json_is_not_parsed():
    for path in ("settings.yml", "data.json"):
        facts = LANGUAGE.extract("name: [ not valid", path)
        assert (facts.definitions, facts.sites, facts.problems) == ([], [], [])


@pytest.mark.parametrize("group", [PAGES, CONTAINERS, TERRAFORM, PIPELINES, TABLES, INTERFACES])
@given(cuts=st.lists(st.tuples(st.integers(0, 500), st.integers(0, 12)), max_size=6))
def test_broken_files_never_raise(group, cuts):
    for path, text in group.items():
        text = dedent(text)
        for start, length in cuts:
            text = text[:start] + text[start + length :]
        for each in LANGUAGE.extract(text, path).definitions:
            assert each.name
            assert all(1 <= first <= last for first, last in each.spans)
