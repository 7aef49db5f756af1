"""Print the routes that Django's resolver lists, with the methods that each view allows."""

import logging
import os

from django.contrib.admindocs.utils import replace_named_groups
from django.test import RequestFactory
from django.urls import get_resolver
from django.urls.resolvers import RegexPattern

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "zoo.settings"
django.setup()
logging.disable()


def methods(view):
    if actions := getattr(view, "actions", None):
        return [each for each in actions if each in view.cls.http_method_names]
    if cls := getattr(view, "view_class", None):
        return [each for each in cls.http_method_names if hasattr(cls, each)]
    refusal = view(RequestFactory().trace("/"))  # A function says what it allows only by refusing.
    return refusal["Allow"].split(", ") if refusal else ["ANY"]


def show(patterns, prefix):
    for each in patterns:
        path = str(each.pattern)
        if isinstance(each.pattern, RegexPattern):
            path = replace_named_groups(path).strip("^$").replace("\\", "")
        if hasattr(each, "url_patterns"):
            show(each.url_patterns, prefix + path)
        elif "format>" not in path:  # The REST framework repeats each route with `.json`.
            for method in methods(each.callback):
                print(method.upper(), prefix + path)


show(get_resolver().url_patterns, "/")
