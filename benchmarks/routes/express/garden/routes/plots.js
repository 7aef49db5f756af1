const express = require("express");
const { caught, ok, signedIn } = require("../handlers");

const plots = (module.exports = express.Router());
const beds = new express.Router({ mergeParams: true });

plots.route("/").get(ok).post(signedIn, caught(ok));
const one = plots.route("/:plot");
one.get(ok);
one.put([signedIn, ok]);
beds.get("/", ok).delete("/:bed", async (request, response) => {
  response.end(request.get("/not-a-route"));
});
plots.use("/:plot/beds", beds);
