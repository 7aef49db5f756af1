from django.urls import path

from .api import Feeds, Pens, Weight, census, extras

urlpatterns = [
    path("feeds/", Feeds.as_view()),
    path("<int:pk>/weight/", Weight.as_view()),
    path("census/", census),
    path("pens/", Pens.as_view({"get": "list", "post": "create"})),
]
urlpatterns += extras.urls
