const { ok } = require("../handlers");

const router = require("express").Router();
const BASE = "/loans";

function lend(path, handler) {
  router.post(BASE + path, handler);
}

router.get(BASE, ok);
router.patch(BASE + "/:id", ok);
lend("/start", ok);
lend("/end", ok);

module.exports = { router };
