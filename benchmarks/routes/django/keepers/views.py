from django.views import View, generic
from django.views.decorators import http


def page(request): ...


@http.require_POST
def clock_in(request): ...


@http.require_http_methods(["GET", "PUT"])
def swap(request): ...


class Posting:
    def post(self, request): ...


class Roster(Posting, View):
    def get(self, request): ...


class Hire(generic.CreateView):
    pass


class Fire(generic.DeleteView):
    http_method_names = ["post"]
