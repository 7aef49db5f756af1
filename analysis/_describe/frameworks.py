"""The well-known frameworks among a project's dependencies."""

from collections.abc import Iterable

from .wording import by_word

_BY_PACKAGE = by_word({
    "aiohttp": "aiohttp", "Celery": "celery", "Click": "click", "Django": "django",
    "Django REST framework": "djangorestframework", "FastAPI": "fastapi", "Flask": "flask",
    "Jinja": "jinja2", "NumPy": "numpy", "pandas": "pandas", "Prefect": "prefect",
    "Pydantic": "pydantic", "pytest": "pytest", "PyTorch": "torch", "scikit-learn": "scikit-learn",
    "SQLAlchemy": "sqlalchemy flask-sqlalchemy", "Starlette": "starlette", "Streamlit": "streamlit",
    "TensorFlow": "tensorflow", "Tornado": "tornado", "Typer": "typer", "Werkzeug": "werkzeug",
    "Angular": "@angular/core", "Astro": "astro", "Electron": "electron", "Express": "express",
    "Fastify": "fastify", "Hono": "hono", "Jest": "jest", "Koa": "koa", "Mocha": "mocha",
    "NestJS": "@nestjs/core", "Next.js": "next", "Nuxt": "nuxt", "Playwright": "@playwright/test",
    "Prisma": "prisma @prisma/client", "React": "react", "React Native": "react-native",
    "Redux": "redux @reduxjs/toolkit", "RxJS": "rxjs", "Solid": "solid-js", "Svelte": "svelte",
    "Tailwind CSS": "tailwindcss", "Vite": "vite", "Vitest": "vitest", "Vue": "vue",
    "chi": "github.com/go-chi/chi", "Cobra": "github.com/spf13/cobra",
    "Echo": "github.com/labstack/echo", "Fiber": "github.com/gofiber/fiber",
    "Gin": "github.com/gin-gonic/gin", "GORM": "gorm.io/gorm",
    "gRPC": "google.golang.org/grpc grpcio io.grpc tonic @grpc/grpc-js",
    "Actix Web": "actix-web", "Axum": "axum", "Bevy": "bevy", "clap": "clap", "Diesel": "diesel",
    "Rocket": "rocket", "Serde": "serde", "Tauri": "tauri", "Tokio": "tokio",
    "Android": "com.android.application com.android.library", "Hibernate": "org.hibernate",
    "JUnit": "junit org.junit org.junit.jupiter", "Ktor": "io.ktor", "Quarkus": "io.quarkus",
    "Spring": "org.springframework", "Spring Boot": "org.springframework.boot",
    "Laravel": "laravel/framework", "PHPUnit": "phpunit/phpunit", "Slim": "slim/slim",
    "Symfony": "symfony/framework-bundle", "Rails": "rails railties", "RSpec": "rspec rspec-rails",
    "Sinatra": "sinatra", "ASP.NET Core": "microsoft.net.sdk.web", "NUnit": "nunit",
    "Entity Framework Core": "microsoft.entityframeworkcore", "xUnit": "xunit",
    "SwiftNIO": "swift-nio", "Vapor": "vapor",
    "Bottle": "bottle", "Django Ninja": "django-ninja", "Dramatiq": "dramatiq", "Falcon": "falcon",
    "Huey": "huey", "Litestar": "litestar", "Peewee": "peewee", "Pyramid": "pyramid",
    "Quart": "quart", "RQ": "rq", "Sanic": "sanic", "Tortoise ORM": "tortoise-orm",
    "AdonisJS": "@adonisjs/core", "Drizzle": "drizzle-orm", "Elysia": "elysia",
    "hapi": "@hapi/hapi", "Knex": "knex", "Kysely": "kysely", "MikroORM": "@mikro-orm/core",
    "Mongoose": "mongoose", "Remix": "@remix-run/react", "Sequelize": "sequelize",
    "SvelteKit": "@sveltejs/kit", "tRPC": "@trpc/server", "TypeORM": "typeorm",
    "Asynq": "github.com/hibiken/asynq", "Beego": "github.com/beego/beego", "ent": "entgo.io/ent",
    "Poem": "poem", "SeaORM": "sea-orm", "warp": "warp",
    "Dropwizard": "io.dropwizard", "Exposed": "org.jetbrains.exposed", "Javalin": "io.javalin",
    "jOOQ": "org.jooq", "Micronaut": "io.micronaut", "Vert.x": "io.vertx",
    "CakePHP": "cakephp/cakephp", "Doctrine": "doctrine/orm", "Yii": "yiisoft/yii2",
    "Grape": "grape", "Hanami": "hanami", "Resque": "resque", "Sequel": "sequel",
    "Hangfire": "hangfire hangfire.core hangfire.aspnetcore", "MassTransit": "masstransit",
})  # fmt: skip


def frameworks_among(dependencies: Iterable[str]) -> list[str]:
    names = (each.lower().replace("_", "-") for each in dependencies)
    return sorted({_BY_PACKAGE[name] for name in names if name in _BY_PACKAGE}, key=str.lower)
