import app from "./bakery/index.js";

// Middleware is listed too, and takes a second parameter.
for (const { method, path, handler } of app.routes) {
  if (handler.length < 2) console.log(method === "ALL" ? "ANY" : method, path);
}
