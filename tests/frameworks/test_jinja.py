"""Jinja and Django templates."""

import pytest

from support.building import build_repo, run_cli

FILES = {
    "site.py": """
        from django import template
        from django.shortcuts import render
        from django.urls import path
        from django.views.generic import TemplateView
        from flask import Flask, render_template
        class Pen:
            def headcount(self): ...
        def page(request, name): return render(request, f"zoo/{name}.html")
        def pens(request): return page(request, "pens")
        class Base(TemplateView):
            template_name = "base.html"
        urlpatterns = [path("pens/", pens, name="pens")]
        app = Flask(__name__)
        def shout(text): ...
        app.jinja_env.filters["loud"] = shout
        @app.template_global()
        def today(): ...
        @app.get("/mail")
        def mail(): return render_template("mail.j2")
    """,
    "zoo/templatetags/extras.py": """
        from django import template
        register = template.Library()
        @register.filter(name="age")
        def format_age(value): ...
        @register.inclusion_tag("zoo/badge.txt")
        def badge(): ...
        @register.simple_tag
        def unused(): ...
    """,
    "templates/base.html": "<p>No tags.</p>",
    "zoo/templates/zoo/badge.txt": "{{ name }}",
    "zoo/templates/zoo/pens.html": """
        {% extends "base.html" %}{% load extras %}
        <a href="{% url 'pens' %}">{{ pen.headcount|age:"a|unused" }}</a>{% badge %}
        {# {% unused %} #}{% comment %}{% unused %}{% endcomment %}
    """,
    "letters/mail.j2": "{%- import 'base.html' as b %}{{ url_for('mail') | loud }} {{ today() }}",
}
PENS = "zoo/templates/zoo/pens.html"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("jinja"), FILES)


def test_templates_are_rendered_and_included(graph):
    assert graph.links("depends_on") == {
        ("pens", PENS),
        ("Base", "templates/base.html"),
        ("mail", "letters/mail.j2"),
        ("badge", "zoo/templates/zoo/badge.txt"),
        (PENS, "templates/base.html"),
        (PENS, "zoo/templatetags/extras.py"),
        ("letters/mail.j2", "templates/base.html"),
    }


def test_a_template_calls_routes_tags_and_filters(graph):
    called = {end for start, end in graph.links("calls") if start == PENS}
    assert called == {"ANY /pens/", "format_age", "badge"}
    called = {end for start, end in graph.links("calls") if start == "letters/mail.j2"}
    assert called == {"GET /mail", "shout", "today"}


def test_an_attribute_is_a_possible_use(graph):
    assert PENS in run_cli("references", "Pen.headcount", cwd=graph.root).stdout
