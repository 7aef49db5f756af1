from django.contrib.auth.decorators import login_required
from django.urls import include, path
from django.views.decorators.http import require_GET

from . import views

app_name = "keepers"
shifts = [path("in/", views.clock_in), path("swap/", view=views.swap)]
urlpatterns = [
    path("", login_required(views.Roster.as_view())),
    path("hire/", views.Hire.as_view()),
    path("<slug:name>/shifts/", include(shifts)),
    path("night/", include(shifts)),
    path("rules/", require_GET(views.page)),
    path("<int:pk>/fire/", views.Fire.as_view()),
]
