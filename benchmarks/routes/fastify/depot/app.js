import path from "node:path";
import { fileURLToPath } from "node:url";
import AutoLoad from "@fastify/autoload";
import { fastify as createServer } from "fastify";
import { drivers, trams } from "./fleet.js";
import health from "./health.js";

const here = path.dirname(fileURLToPath(import.meta.url));
const API = { prefix: "/api/v2" };

export function build() {
  const app = createServer();
  app.get("/", async () => "depot");
  app.register(health, { prefix: "/never" });
  app.register(async (api) => {
    await api.register(trams, { prefix: "/trams" });
    api.register(drivers, { prefix: "/drivers" }).register(drivers, { prefix: "/crew" });
    api.register(import("./tickets.js"), { prefix: "tickets" });
  }, API);
  app.register(AutoLoad, { dir: path.join(here, "routes"), options: { prefix: "/auto" } });
  return app;
}
