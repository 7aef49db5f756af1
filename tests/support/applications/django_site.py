"""Django's settings, patterns, models and templates, each of which matters in other files."""

MODELS = "from django.db import models\n"
URLS = "from django.conf import settings\nfrom django.urls import include, path\nimport views\n"
PEN = "class Pen(models.Model):\n def lock(self): ...\n"

VERSIONS = {
    "settings.py": [
        "ROOT_URLCONF = 'urls'\nBASE = 'a/'\n",
        "ROOT_URLCONF = 'urls'\nBASE = 'b/'\n",
        "BASE = 'c/'\n",
        None,
    ],
    "urls.py": [
        f"{URLS}urlpatterns = [path(settings.BASE, include('zoo.urls'))]\n",
        f"{URLS}urlpatterns = []\nurlpatterns += [path('x/', include('zoo.urls'))]\n",
    ],
    "zoo/urls.py": [
        f"{URLS}urlpatterns = [path('pens/', views.pens, name='pens')]\n",
        f"{URLS}app_name = 'zoo'\nurlpatterns = [path('pens/', views.pens, name='pens')]\n",
        None,
    ],
    "zoo/models.py": [
        MODELS + PEN,
        f"{MODELS}{PEN} class Meta:\n  db_table = 'cages'\n",
        f"{MODELS}{PEN} class Meta:\n  abstract = True\n",
    ],
    "beasts/models.py": [
        f"{MODELS}from zoo.models import Pen\nclass Ape(models.Model):\n pen = models.ForeignKey(Pen)\n",
        f"{MODELS}class Ape(models.Model): ...\n",
        None,
    ],
    "views.py": [
        "from django.shortcuts import render\nfrom zoo.models import Pen\n"
        "def pens(request):\n Pen.objects.get().ape_set.all()\n return render(request, 'pens.html')\n",
        "from django.views.decorators.http import require_POST\n@require_POST\ndef pens(request): ...\n",
    ],
    "templates/pens.html": ["{% url 'pens' %}{{ pen.lock }}", "{% url 'zoo:pens' %}", None],
}
