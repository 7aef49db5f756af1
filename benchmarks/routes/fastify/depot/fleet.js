const ok = async () => "ok";
const repairs = { method: "POST", url: "/:id/repairs", handler: ok };

export const trams = async (app) => {
  app.get("/", ok).post("/", { handler: ok });
  app.route({ method: ["PUT", "PATCH"], url: "/:id", async handler() {} });
  app.route(repairs);
  app.register(
    (doors, options, done) => {
      doors.delete("/:door", ok);
      done();
    },
    { prefix: "/:id/doors" },
  );
};

function shifts(app) {
  app.get("/shifts", ok);
}

export function drivers(app, options, done) {
  app.get("/:name", ok);
  shifts(app);
  done();
}
