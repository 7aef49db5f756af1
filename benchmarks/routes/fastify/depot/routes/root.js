export default async (app) => {
  app.get("/map", async () => "map");
};
