export default async function lines(app) {
  app.get("/", async () => []);
  app.get("/:line", async () => ({}));
}
