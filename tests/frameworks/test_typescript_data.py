"""Tables, jobs, events, RPCs, resolvers and environment variables in TypeScript."""

import pytest

from support.building import build_repo

FILES = {
    "schema.prisma": """
        /// A pot of tea.
        model Pot {
          id   Int   @id
          cups TeaCup[]
          @@map("pots")
        }
        model TeaCup {
          id Int @id
        }
    """,
    "prisma.ts": """
        import { PrismaClient } from "@prisma/client";
        class Db extends PrismaClient {}
        export function pots(db: Db) { db.pot.findMany(); }
        export function pour(db: Db) { db.$transaction(async (tx) => tx.teaCup.create({})); }
        export function raw(db: Db, id) { db.$executeRaw`DELETE FROM pots WHERE id = ${id}`; }
        export function unrelated(store) { store.pot.create({}); }
    """,
    "typeorm.ts": """
        import { BaseEntity, DataSource, Entity, Repository } from "typeorm";
        @Entity() class TeaLeaf extends BaseEntity {}
        @Entity({ name: "tins" }) class Tin {}
        class Tins extends Repository<Tin> { stock() { this.save({}); } }
        export function leaves(all: Repository<TeaLeaf>) { all.find(); }
        export function active() { TeaLeaf.delete(1); }
        export function built(db: DataSource) { db.createQueryBuilder().delete().from(Tin); }
        export function fetched(db: DataSource) { db.getRepository(Tin).count(); }
        export function managed(db: DataSource) { db.transaction((m) => m.findOne(Tin, {})); }
    """,
    "sql.js": """
        const pool = new (require("pg").Pool)();
        const run = (text) => pool.query(text);
        function sales() { run("SELECT * FROM sales WHERE id = $1"); }
        function words(log) { log.info("select one from these"); }
    """,
    "jobs.ts": """
        import { Queue, Worker } from "bullmq";
        import { InjectQueue, Processor } from "@nestjs/bullmq";
        import { EventEmitter2, OnEvent } from "@nestjs/event-emitter";
        import { EventEmitter } from "node:events";
        import { Kafka } from "kafkajs";
        const BREW = "brew", queue = new Queue(BREW);
        function brew() {}
        new Worker(BREW, brew);
        function order() { queue.add("green", {}); }
        @Processor("wash") class Washer { process() {} }
        class Shop {
          constructor(@InjectQueue("wash") private sink: Queue, private events: EventEmitter2) {}
          clear() { this.sink.add("cup", {}); }
          sell() { this.events.emit("sold"); }
          @OnEvent("sold") count() {}
        }
        const bell = new EventEmitter(), other = new EventEmitter();
        function answer() {}
        bell.on("ring", () => answer());
        function ring() { bell.emit("ring"); }
        function ringOther() { other.emit("ring"); }
        const kafka = new Kafka({}), consumer = kafka.consumer({});
        function paid() {}
        consumer.subscribe({ topics: ["paid"] });
        consumer.run({ eachMessage: paid });
        function pay() { kafka.producer().send({ topic: "paid" }); }
    """,
    "shop.proto": "syntax = 'proto3'; message M {} service Till { rpc RingUp(M) returns (M); }",
    "rpc.js": """
        const grpc = require("@grpc/grpc-js");
        const { TillClient } = require("./shop_grpc_pb");
        const shop = grpc.loadPackageDefinition(definition).shop;
        function ringUp() {}
        new grpc.Server().addService(shop.Till.service, { ringUp });
        function loaded() { new shop.Till(address).ringUp({}); }
        function compiled() { new TillClient(address, grpc.credentials.createInsecure()).ringUp({}); }
    """,
    "schema.graphql": "type Query { teas: [String] }",
    "resolvers.ts": """
        import { Mutation } from "@nestjs/graphql";
        export const resolvers = { Query: { teas() {} } };
        class Teas { @Mutation(() => String, { name: "addTea" }) add() {} }
    """,
    "env.ts": """
        export function dotted() { return process.env.TEA_URL + import.meta.env.VITE_CUP; }
        export function picked() { const { TEA_PORT } = process.env; process.env["TEA_HOST"]; }
        export function shadowed(process) { return process.env.NOT_ONE; }
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("data"), FILES)


def test_models_have_tables(graph):
    tables = {("Pot", "pots"), ("TeaCup", "TeaCup"), ("TeaLeaf", "tea_leaf"), ("Tin", "tins")}
    assert tables <= graph.links("defines_schema")
    assert ("Pot", "TeaCup") in graph.links("depends_on")


def test_reads_and_writes(graph):
    assert graph.links("reads_from") == {
        ("pots", "pots"),
        ("leaves", "tea_leaf"),
        ("fetched", "tins"),
        ("managed", "tins"),
        ("sales", "sales"),
    }
    assert graph.links("writes_to") == {
        ("pour", "TeaCup"),
        ("raw", "pots"),
        ("Tins.stock", "tins"),
        ("active", "tea_leaf"),
        ("built", "tins"),
    }


def test_jobs_events_and_topics(graph):
    assert graph.links("publishes") == {
        ("order", "brew"),
        ("Shop.clear", "Washer.process"),
        ("Shop.sell", "Shop.count"),
        ("ring", "answer"),
        ("pay", "paid"),
    }


def test_rpcs_and_resolvers(graph):
    assert {("loaded", "Till.RingUp"), ("compiled", "Till.RingUp")} <= graph.links("calls")
    assert {handler for _, handler in graph.links("routes")} == {
        "ringUp",
        "resolvers.Query.teas",
        "Teas.add",
    }


def test_environment_variables(graph):
    assert {link for link in graph.links("depends_on") if "_" in link[1]} == {
        ("dotted", "TEA_URL"),
        ("dotted", "VITE_CUP"),
        ("picked", "TEA_PORT"),
        ("picked", "TEA_HOST"),
    }
