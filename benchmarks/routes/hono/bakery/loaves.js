import { Hono } from "hono/tiny";
import { createRouter, ok, signedIn } from "./make.js";

export const loaves = createRouter().get("/", ok).post(signedIn, ok).get("/:id{[0-9]+}", ok);
export const buns = createRouter();
buns.on(["PUT", "PATCH"], "/:id", ok);
buns.on("GET", ["/hot", "/cross"], ok);

export const ovens = new Hono().basePath("/ovens");
ovens.get("/:oven/heat", ok);
ovens.all("/:oven/door", ok);
