import fp from "fastify-plugin";

async function health(server) {
  server.get("/health", { logLevel: "silent" }, async () => "ok");
}

export default fp(health, { name: "health" });
