const VERSION = "v1";
module.exports = Object.freeze({
  api: { prefix: process.env.API_PREFIX || `/api/${VERSION}` },
  paths: { plots: "/plots", tools: "/tools" },
});
