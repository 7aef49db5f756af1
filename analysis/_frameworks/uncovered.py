"""Which of the frameworks that a project depends on have no rules."""

import re
from collections.abc import Collection

from . import frameworks_for

# The frameworks without whose rules routes, tables or jobs are missing, by their rules' language.
_WEB = {
    "python": "aiohttp, Bottle, Django, Django Ninja, Falcon, FastAPI, Flask, Litestar, Pyramid, "
    "Quart, Sanic, Starlette, Tornado",
    "typescript": "AdonisJS, Astro, Elysia, Express, Fastify, hapi, Hono, Koa, NestJS, Next.js, "
    "Nuxt, Remix, SvelteKit, tRPC",
    "go": "Beego, chi, Echo, Fiber, Gin",
    "rust": "Actix Web, Axum, Poem, Rocket, warp",
    "java": "Dropwizard, Javalin, Micronaut, Quarkus, Vert.x",
    "kotlin": "Ktor",
    "php": "CakePHP, Laravel, Slim, Symfony, Yii",
    "ruby": "Grape, Hanami, Rails, Sinatra",
    "swift": "Vapor",
}
_DATA_AND_JOBS = {
    "python": "Celery, Dramatiq, Huey, Peewee, RQ, SQLAlchemy, Tortoise ORM",
    "typescript": "Drizzle, Knex, Kysely, MikroORM, Mongoose, Prisma, Sequelize, TypeORM",
    "go": "Asynq, ent, GORM",
    "rust": "Diesel, SeaORM",
    "java": "jOOQ",
    "kotlin": "Exposed",
    "php": "Doctrine",
    "ruby": "Resque, Sequel",
    "csharp": "Hangfire, MassTransit",
}


def lacking_rules(frameworks: Collection[str]) -> list[str]:
    """The web, data and job frameworks among these that no rules read."""
    return sorted(
        name
        for table, needed in ((_WEB, "route"), (_DATA_AND_JOBS, ""))
        for language, listed in table.items()
        for name in listed.split(", ")
        if name in frameworks and not _has_rules(name, language, needed)
    )


def _has_rules(name: str, language: str, needed: str) -> bool:
    named = re.compile(rf"\b{re.escape(name)}\b", re.IGNORECASE)
    return any(named.search(e.name) and needed in e.covers for e in frameworks_for(language))
