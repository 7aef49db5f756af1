const { Router } = require("express");

class Sheds {
  path = "/keys";

  constructor() {
    this.router = Router();
    this.addRoutes();
  }

  addRoutes() {
    this.router.get(this.path, this.list.bind(this));
    this.router.put(`${this.path}/:key`, (request, response) => this.list(request, response));
  }

  list(request, response) {
    response.end();
  }
}

module.exports = { Sheds };
