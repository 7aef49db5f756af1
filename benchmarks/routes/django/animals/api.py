from rest_framework import generics, mixins, routers, views, viewsets
from rest_framework.decorators import action, api_view


class Archiving:
    @action(detail=True, methods=["post"])
    def archive(self, request, pk): ...


class Pens(Archiving, viewsets.ModelViewSet):
    @action(detail=False, url_path="needs-cleaning")
    def dirty(self, request): ...

    @action(["put"], True)
    def lock(self, request, pk): ...

    @lock.mapping.delete
    def unlock(self, request, pk): ...


class Species(viewsets.ReadOnlyModelViewSet):
    lookup_field = "slug"


class Visits(mixins.CreateModelMixin, viewsets.GenericViewSet):
    def retrieve(self, request, pk): ...


class Notes(viewsets.ModelViewSet):
    http_method_names = ["get", "patch"]


class Feeds(generics.ListCreateAPIView):
    pass


class Weight(mixins.UpdateModelMixin, views.APIView):
    def put(self, request, pk): ...


@api_view(["GET", "POST"])
def census(request): ...


router = routers.DefaultRouter()
router.register("pens", Pens, basename="pen")
router.register(r"species", Species, "species")
bare = routers.SimpleRouter(trailing_slash=False)
bare.register(r"pens/(?P<pen>\d+)/visits", Visits, basename="visit")
extras = routers.SimpleRouter()
extras.register(prefix="notes", viewset=Notes, basename="note")
