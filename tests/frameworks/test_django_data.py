"""Django's models, queries, signals and settings."""

import pytest

from support.building import build_repo, run_cli

FILES = {
    "site/settings.py": "INSTALLED_APPS = []\nAUTH_USER_MODEL = 'zoo.Keeper'\nGATE_CODE = 'open-sesame'\n",
    "zoo/__init__.py": "",
    "zoo/models.py": """
        from django.db import models
        class Stamped(models.Model):
            class Meta:
                abstract = True
        class PenManager(models.Manager):
            def empty(self): ...
        class Pen(Stamped):
            objects = PenManager()
            def lock(self): self.save()
        class Keeper(models.Model):
            pens = models.ManyToManyField("Pen")
            class Meta:
                db_table = "staff"
        class Night(Keeper):
            class Meta:
                proxy = True
    """,
    "beasts/__init__.py": "",
    "beasts/apps.py": "class Config:\n    label = 'fauna'\n",
    "beasts/models/__init__.py": """
        from django.db import models
        from zoo.models import Pen
        class Animal(models.Model):
            pen = models.ForeignKey(Pen, models.CASCADE)
            def feed(self): ...
    """,
    "work.py": """
        from django.apps import apps
        from django.contrib.auth import get_user_model
        from django.conf import settings
        from django.contrib.auth.models import User
        from django.db import connection
        from django.db.models.signals import post_save
        from django.dispatch import Signal, receiver
        from django.shortcuts import get_object_or_404
        from beasts.models import Animal
        from zoo.models import Keeper, Night, Pen
        def backwards(pen: Pen):
            for each in pen.animal_set.filter(hungry=True).order_by("age"):
                each.feed()
        def forwards(): get_object_or_404(Animal, pk=1).pen.lock()
        def custom(): Pen.objects.empty(), Pen.objects.count()
        def proxied(): Night.objects.filter().delete()
        def many(keeper: Keeper): keeper.pens.all()
        def users(): User.objects.get(pk=1).profile.save()
        def swapped(): get_user_model().objects.filter()
        def labelled(): apps.get_model("fauna", "Animal").objects.count()
        def raw(): connection.cursor().execute("UPDATE staff SET paid = %s", [1])
        def no_query(pen: Pen, things): things.filter().delete(), pen.label.count("a")
        closed = Signal()
        @receiver(post_save, sender=Pen)
        def on_pen(): ...
        def on_closed(): return settings.GATE_CODE
        closed.connect(on_closed)
        def close(): closed.send(None)
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("django"), FILES)


def test_models_have_the_tables_that_django_names(graph):
    expected = {("Pen", "zoo_pen"), ("Keeper", "staff"), ("Animal", "fauna_animal")}
    assert graph.links("defines_schema") == expected


def test_queries_read_and_write_tables(graph):
    assert graph.links("reads_from") == {
        ("backwards", "fauna_animal"),
        ("forwards", "fauna_animal"),
        ("custom", "zoo_pen"),
        ("proxied", "staff"),
        ("many", "zoo_pen"),
        ("users", "auth_user"),
        ("swapped", "staff"),
        ("labelled", "fauna_animal"),
    }
    expected = {("Pen.lock", "zoo_pen"), ("proxied", "staff"), ("raw", "staff")}
    assert graph.links("writes_to") == expected


def test_rows_have_their_models_types(graph):
    expected = {("backwards", "Animal.feed"), ("forwards", "Pen.lock")}
    assert expected | {("custom", "PenManager.empty")} <= graph.links("calls")


def test_signals_reach_their_receivers(graph):
    assert graph.links("publishes") == {("Pen.lock", "on_pen"), ("close", "on_closed")}


def test_a_setting_is_the_variable_in_the_module_of_settings(graph):
    answer = run_cli("references", "GATE_CODE", cwd=graph.root).stdout
    assert "on_closed" in answer
    assert "possible" not in answer.lower()
    assert "open-sesame" not in str(graph.json)
