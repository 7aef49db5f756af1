export default async function (app) {
  app.get("/all", async () => []);
}
