"""Container images: the recipe that a build uses, and which recipe an image's name stands for."""

from ..._facts.expressions import UNKNOWN, Ref
from ..._paths import join
from .imports import Find
from .outline import Outline

_IMAGES = "images"


def recipe(outline: Outline, how: Find, context: str, file: str = "", stage: str = "") -> Ref:
    """A Dockerfile, or one of its stages."""
    names = [file] if file else ["Dockerfile", "Containerfile"]
    found = outline.first_of(*(outline.find(how, join(context or ".", name)) for name in names))
    return outline.first_of(outline.member(found, stage.lower()) if stage else UNKNOWN, found)


def declare_image(outline: Outline, image: str, built_from: Ref) -> None:
    if image:
        outline.share(_IMAGES, _repository(image), built_from)


def recipe_of(outline: Outline, image: str) -> Ref:
    """Known only where some file says that it builds the image."""
    return outline.shared(_IMAGES, _repository(image))


def _repository(image: str) -> str:
    """The name without its tag or digest. A colon before the last slash marks a registry's port."""
    registry, slash, name = image.partition("@")[0].rpartition("/")
    return registry + slash + name.partition(":")[0]
