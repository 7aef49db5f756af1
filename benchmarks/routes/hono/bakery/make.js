import { Hono } from "hono";

export const createRouter = () => new Hono({ strict: false });
export const ok = (c) => c.text(c.get("/not-a-route"));
export const signedIn = (c, next) => next();
