from flask_restful import Api, Resource

from flask import Blueprint

blueprint = Blueprint("rest", __name__)
api = Api(blueprint)


class Order(Resource):
    def get(self, id=None): ...

    def put(self, id=None): ...


api.add_resource(Order, "/orders", "/orders/<id>")
