const ok = async () => "ok";
const routes = [
  { method: "GET", url: "/prices", handler: ok },
  { method: "POST", url: "/buy", handler: ok },
];

export default async function (app) {
  routes.forEach((route) => app.route(route));
  new Map().get("/prices", ok);
}
