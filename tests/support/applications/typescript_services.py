"""Routers, modules, clients and a schema in TypeScript that change in one file and matter in another."""

EXPRESS = "const app = require('express')(), conf = require('./conf');\n"
NEST = "import { Controller, Get, Module } from '@nestjs/common';\n"
START = "import { NestFactory } from '@nestjs/core'; import { Inn } from './inn';\n"

VERSIONS = {
    "conf.js": ["exports.BASE = '/v1';", "exports.BASE = '/v2';", None],
    "app.js": [
        f"{EXPRESS}app.use(conf.BASE, require('./teas')); require('./more')(app);",
        f"{EXPRESS}app.use(require('./teas')); require('./more')(new Map());",
    ],
    "teas.js": [
        "const r = require('express').Router(); r.get('/teas/:id', f); module.exports = r;",
        "f(); const r = require('express').Router(); r.put('/teas/:id', f); module.exports = r;",
    ],
    "more.js": ["module.exports = (app) => app.get('/more', f);", "module.exports = () => {};"],
    "main.ts": [f"{START}NestFactory.create(Inn).setGlobalPrefix('v1');", None],
    "inn.ts": [
        f"{NEST}import {{ Rooms }} from './rooms'; @Module({{ controllers: [Rooms] }}) export class Inn {{}}",
        f"{NEST}@Module({{}}) export class Inn {{}}",
    ],
    "rooms.ts": [
        f"{NEST}@Controller('rooms') export class Rooms {{ @Get() all() {{}} }}",
        f"{NEST}@Controller('beds') export class Rooms {{ @Get() all() {{}} }}",
    ],
    "send.ts": [
        "export const send = ({ path }) => fetch('/v1' + path);",
        "export const send = ({ path }) => fetch('/v2' + path, { method: 'PUT' });",
    ],
    "Page.vue": [
        "<script setup>import { send } from './send'</script>\n"
        "<template><a @click=\"send({ path: '/teas/1' })\" /></template>",
    ],
    "schema.prisma": ["model Tea {\n}\n", 'model Tea {\n@@map("teas")\n}\n', None],
    "db.ts": ["import { PrismaClient } from '@prisma/client'; new PrismaClient().tea.count();"],
}
