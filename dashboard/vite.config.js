export default {
  // `insight serve` shows each project under a path of its own.
  base: "./",
  // The server and the wheel take the bundle as one flat folder.
  build: { assetsDir: "", emptyOutDir: true, license: { fileName: "licenses.txt" } },
  worker: { format: "es" },
};
