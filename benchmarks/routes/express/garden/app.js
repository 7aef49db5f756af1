const express = require("express");
const config = require("./config");
const { ok, signedIn } = require("./handlers");
const { Sheds } = require("./routes/sheds");

function admin() {
  const inner = express();
  inner.get("/", ok).post("/frost", ok);
  return inner;
}

exports.createApp = function () {
  const app = express();
  app.set("title", "Garden").disable("etag");
  app.get("title");
  app.get(["/health", "/ready"], ok);
  app.use(config.api.prefix, signedIn, require("./routes"));
  app.use(["/sheds", "/huts"], new Sheds().router);
  app.use("/admin", admin());
  require("./routes/legacy")(app);
  require("./routes/warm")(new Map());
  for (const page of ["about", "contact"]) app.get(`/${page}`, ok);
  app.all("/{*rest}", ok);
  return app;
};
