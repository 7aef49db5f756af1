"""The routes and guards of Django and its REST framework."""

import pytest

from support.building import build_repo

FILES = {
    "zoo/__init__.py": "",
    "zoo/settings.py": """
        ROOT_URLCONF, STAFF_URL = "zoo.urls", "keepers/"
        REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": ["zoo.api.Badge"]}
    """,
    "zoo/urls.py": r"""
        from django.conf import settings
        from django.contrib import admin
        from django.contrib.auth.decorators import login_required
        from django.urls import include, path, re_path
        from . import api, views
        tickets = [path("<int:n>/", views.ticket, name="ticket")]
        urlpatterns = [
            re_path(r"^maps/(?P<year>[0-9]{4})\.pdf$", login_required(views.Map.as_view())),
            path("tickets/", include(tickets)),
            path("old/", include((tickets, "old"))),
            path("admin/", admin.site.urls),
            *[path("about/", views.about)],
        ]
        if views.DEBUG:
            urlpatterns += [path(settings.STAFF_URL, include("zoo.keepers", namespace="staff"))]
        urlpatterns.append(path("api/", include(api)))
    """,
    "zoo/keepers.py": """
        from django.urls import path
        from .views import Hire
        app_name = "keepers"
        urlpatterns = [path("hire/", Hire.as_view(), name="hire")]
    """,
    "zoo/views.py": """
        import os
        from django.shortcuts import redirect
        from django.urls import reverse
        from django.utils.decorators import method_decorator
        from django.views import View, generic
        from django.views.decorators.http import require_POST
        def staff_only(view): return view
        def path(route, view): ...
        @require_POST
        @staff_only
        def ticket(request, n): return redirect("staff:hire")
        def about(request): reverse("old:ticket"), path("not/", ticket)
        class Map(View):
            def get(self, request, year): ...
        @method_decorator(staff_only, name="post")
        class Hire(generic.CreateView):
            def form_valid(self, form): ...
    """,
    "zoo/api.py": """
        from django.urls import path
        from rest_framework import generics, mixins, routers, viewsets
        from rest_framework.decorators import action, api_view, permission_classes
        class IsKeeper: ...
        class Badge: ...
        class IsVet: ...
        class Pens(mixins.DestroyModelMixin, viewsets.GenericViewSet):
            permission_classes = [IsKeeper]
            lookup_field = "code"
            def list(self, request): ...
            @action(detail=True, methods=["post"], url_path="clean-up", permission_classes=[IsVet])
            def clean(self, request): ...
            @clean.mapping.delete
            def soil(self, request): ...
        class Feeds(generics.ListCreateAPIView):
            permission_classes = [IsKeeper | IsVet]
        @api_view(["PUT"])
        @permission_classes([IsVet])
        def weigh(request): ...
        router = routers.SimpleRouter()
        router.register("pens", Pens, basename="pen")
        urlpatterns = [path("feeds", Feeds.as_view()), path("weigh", weigh)] + router.urls
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("django"), FILES)


def test_routes_have_their_full_paths(graph):
    assert graph.routes == {
        "GET /maps/<year>.pdf": "Map.get",
        "POST /tickets/<int:n>/": "ticket",
        "POST /old/<int:n>/": "ticket",
        "ANY /admin/*": "",
        "ANY /about/": "about",
        "GET /keepers/hire/": "Hire",
        "POST /keepers/hire/": "Hire",
        "PUT /keepers/hire/": "Hire",
        "GET /api/feeds": "Feeds",
        "POST /api/feeds": "Feeds",
        "PUT /api/weigh": "weigh",
        "GET /api/pens/": "Pens.list",
        "DELETE /api/pens/<code>/": "Pens",
        "POST /api/pens/<code>/clean-up/": "Pens.clean",
        "DELETE /api/pens/<code>/clean-up/": "Pens.soil",
    }


@pytest.mark.parametrize(
    ("route", "guards"),
    [
        ("POST /tickets/<int:n>/", "staff_only"),
        ("GET /keepers/hire/", ""),
        ("POST /keepers/hire/", "staff_only"),
        ("GET /api/pens/", "Badge IsKeeper"),
        ("POST /api/pens/<code>/clean-up/", "Badge IsVet"),
        ("GET /api/feeds", "Badge IsKeeper IsVet"),
        ("PUT /api/weigh", "Badge IsVet"),
    ],
)
def test_decorators_and_permission_classes_are_guards(graph, route, guards):
    assert {end for start, end in graph.links("middleware") if start == route} == {*guards.split()}


def test_a_name_leads_to_its_route_through_namespaces(graph):
    assert graph.targets("zoo/views.py:about") >= {"zoo/urls.py:POST /old/<int:n>/"}
    assert ("about", "POST /tickets/<int:n>/") not in graph.links("calls")
    assert ("ticket", "GET /keepers/hire/") in graph.links("calls")


def test_a_generic_view_calls_the_hooks_of_its_verb(graph):
    callers = {start for start, end in graph.links("calls") if end == "Hire.form_valid"}
    assert callers == {"POST /keepers/hire/"}
