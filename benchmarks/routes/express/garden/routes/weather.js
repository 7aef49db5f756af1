const express = require("express");

module.exports = function ({ units }) {
  const router = express.Router();
  router.get("/weather/today", (request, response) => response.json({ units }));
  return router;
};
