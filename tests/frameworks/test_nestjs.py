"""NestJS's routes, guards and providers."""

import pytest

from support.building import build_repo

FILES = {
    "main.ts": """
        import { NestFactory } from "@nestjs/core";
        import { ConfigService } from "@nestjs/config";
        import { App } from "./app";
        import { Keys } from "./rooms";
        async function start() {
          const app = await NestFactory.create(App);
          app.setGlobalPrefix(app.get(ConfigService).get("web.prefix"), { exclude: ["health"] });
          app.enableVersioning({ defaultVersion: "1" });
          app.get(Keys).cut();
        }
    """,
    "app.ts": """
        import { Controller, Get, MiddlewareConsumer, Module, VERSION_NEUTRAL } from "@nestjs/common";
        import { APP_GUARD, RouterModule } from "@nestjs/core";
        import { ConfigModule, registerAs } from "@nestjs/config";
        import { Rooms, RoomsModule } from "./rooms";
        class Throttle { canActivate() {} }
        class Log { use() {} }
        const web = registerAs("web", () => ({ prefix: process.env.PREFIX ?? "api" }));
        @Controller({ version: VERSION_NEUTRAL })
        class Health { @Get("health") check() {} }
        @Module({
          imports: [
            ConfigModule.forRoot({ load: [web] }),
            RoomsModule.register(),
            RouterModule.register([{ path: "inn", module: RoomsModule }]),
          ],
          controllers: [Health],
          providers: [{ provide: APP_GUARD, useClass: Throttle }],
        })
        export class App {
          configure(consumer: MiddlewareConsumer) { consumer.apply(Log).forRoutes(Health); }
        }
    """,
    "rooms.ts": """
        import { applyDecorators, Controller, DynamicModule, Get, Inject, Module, Post, UseGuards,
          Version } from "@nestjs/common";
        import { ModuleRef } from "@nestjs/core";
        class Staff { canActivate() {} }
        function StaffOnly() { return applyDecorators(UseGuards(Staff)); }
        export class Keys { cut() {} }
        const LOCK = Symbol("lock");
        class Latch {}
        enum Paths { Rooms = "rooms" }
        class Listing { @Get() list() {} }
        @Controller(Paths.Rooms)
        export class Rooms extends Listing {
          constructor(private modules: ModuleRef, @Inject(LOCK) lock) { super(); }
          @StaffOnly() @Version("2") @Post(":id") book() { this.modules.get(Keys).cut(); }
        }
        @Module({ providers: [{ provide: LOCK, useClass: Latch }] })
        export class RoomsModule {
          static register(): DynamicModule { return { module: RoomsModule, controllers: [Rooms] }; }
        }
    """,
    "other.ts": "import { Controller, Get } from 'x'; @Controller() class No { @Get() no() {} }",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("nest"), FILES)


def test_routes_have_the_prefix_the_version_and_the_module_path(graph):
    assert graph.routes == {
        "GET /health": "Health.check",
        "GET /api/v1/inn/rooms": "Listing.list",
        "POST /api/v2/inn/rooms/:id": "Rooms.book",
    }


def test_guards_and_middleware(graph):
    assert graph.links("middleware") == {
        *((route, "Throttle.canActivate") for route in graph.routes),
        ("GET /health", "Log.use"),
        ("POST /api/v2/inn/rooms/:id", "Staff.canActivate"),
    }


def test_tokens_and_look_ups_reach_their_providers(graph):
    assert ("Rooms", "Latch") in graph.links("depends_on")
    assert {("start", "Keys.cut"), ("Rooms.book", "Keys.cut")} <= graph.links("calls")
