const { Router } = require("express");
const { ok } = require("../handlers");

exports.crud = () => Router().get("/", ok).post("/", ok).get("/:id", ok).delete("/:id", ok);
