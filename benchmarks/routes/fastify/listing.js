import { subscribe } from "node:diagnostics_channel";
import { build } from "./depot/app.js";

subscribe("fastify.initialization", ({ fastify }) => {
  fastify.addHook("onRoute", ({ method, url }) => {
    for (const each of [method].flat()) console.log(each, url.replace(/(.)\/$/, "$1"));
  });
});
await build().ready();
