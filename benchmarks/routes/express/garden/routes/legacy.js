const { ok } = require("../handlers");

function feeds(server) {
  server.get("/feed.xml", ok);
}

module.exports = (app) => {
  app.get("/old/plots", ok);
  app.route("/old/tools").get(ok).post(ok);
  feeds(app);
};
