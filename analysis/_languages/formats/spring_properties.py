"""Spring Boot's `application.properties`, which says what its YAML does in another syntax."""

import re

from .outline import Outline
from .spring_settings import Setting, note_settings

_PROPERTY = re.compile(r"[ \t]*([\w.-]+)(?:\[[^=:]*)?[ \t]*[=:](.*)")


def read(outline: Outline, text: str) -> None:
    documents: list[list[Setting]] = [[]]
    is_continued = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.rstrip() in ("#---", "!---"):
            documents.append([])
        elif not is_continued and (found := _PROPERTY.match(line)):
            documents[-1].append((found[1], found[2].strip(), number))
        is_continued = line.rstrip("\r").endswith("\\")
    for each in documents:
        note_settings(outline, each)
