from animals import api
from animals import urls as animal_urls
from django.conf import settings
from django.contrib.auth import views as auth
from django.urls import include, path, re_path
from django.views.generic import RedirectView, TemplateView
from keepers import views

from django import urls

API = "api/"


def pages():
    return [path(f"{name}/", views.page) for name in ("about", "hours")]


account = [
    path("in/", auth.LoginView.as_view()),
    path("out/", auth.LogoutView.as_view()),
]
urlpatterns = [
    path("", TemplateView.as_view(template_name="home.html")),
    urls.path("home/", RedirectView.as_view(url="/")),
    re_path(r"^maps/(?P<year>[0-9]{4})\.pdf$", views.page),
    path("account/", include((account, "account"))),
    path("animals/", include(animal_urls)),
    path(settings.STAFF_URL, include("keepers.urls", namespace="staff")),
    path(API + "v1/", include(api.router.urls)),
    path(f"{API}v2/", include([path("bare/", include(api.bare.urls))])),
    *pages(),
]
if settings.DEBUG:
    urlpatterns += [path("debug/", views.page)]
urlpatterns.extend([path("last/", views.clock_in)])
