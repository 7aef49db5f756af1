// Express forgets where things are mounted, so this notes it as it happens.
const express = require("express");

const mounts = new Map();
for (const owner of [express.application, express.Router.prototype]) {
  const use = owner.use;
  owner.use = function (...given) {
    const hasPath = typeof [given[0]].flat()[0] === "string";
    const inner = given.flat(Infinity).filter((each) => each.stack || each.router);
    for (const prefix of hasPath ? [given[0]].flat() : [""]) {
      const self = this.router ?? this;
      mounts.set(self, [...(mounts.get(self) ?? []), ...inner.map((each) => [prefix, each])]);
    }
    return use.apply(this, given);
  };
}

function* routes(holder, prefix) {
  const router = holder.router ?? holder;
  for (const { route } of router.stack.filter((layer) => layer.route)) {
    const methods = Object.keys(route.methods);
    const isAny = route.methods._all || methods.length > 20;
    for (const path of [route.path].flat()) {
      const full = `${prefix}/${path}`.replace(/\/+/g, "/").replace(/(.)\/$/, "$1");
      for (const method of isAny ? ["any"] : methods) yield `${method.toUpperCase()} ${full}`;
    }
  }
  for (const [at, inner] of mounts.get(router) ?? []) yield* routes(inner, `${prefix}/${at}`);
}

console.log([...new Set(routes(require("./garden/app").createApp(), ""))].join("\n"));
