module.exports = (cache) => cache.get("/plots", () => {});
