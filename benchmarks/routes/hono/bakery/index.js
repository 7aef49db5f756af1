import { Hono } from "hono";
import * as shelves from "./loaves.js";
import { createRouter, ok, signedIn } from "./make.js";

const app = new Hono();
const api = app.basePath("/api");
const v1 = createRouter().use(signedIn).route("/loaves", shelves.loaves);
v1.route("/buns", shelves.buns).route("/", shelves.ovens);
api.route("/v1", v1);
api.basePath("/staff").get("/rota", ok);

function addPages(site) {
  site.get("/", ok);
  site.get("/menu/:day?", ok);
}
addPages(app);

export default app;
