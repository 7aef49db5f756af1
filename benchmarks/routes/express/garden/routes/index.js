const { Router } = require("express");
const { paths } = require("../config");
const { crud } = require("./crud");
const plots = require("./plots");

const router = Router();
const table = [
  { path: paths.plots, routes: plots },
  { path: paths.tools, routes: require("./tools").router },
];
for (const { path, routes } of table) router.use(path, routes);
router.use("/seeds", crud());
router.use("/bulbs", crud());
router.use(require("./weather")({ units: "metric" }));

module.exports = router;
