"""A Spring application's settings, its Thymeleaf templates and its MyBatis mappers."""

from ..._application.code import Annotation, File
from ..._application.findings import HOLE, Prefix, Provision, Relation, Request, Unread, key
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnFile
from ..._languages.formats.mybatis import MAPS, STATEMENT
from ..._languages.formats.spring_settings import BASE_PATH, SETTING
from ..._languages.formats.thymeleaf import FRAGMENT, LINK
from ..keys import renders, template
from ..spring import application, reads_setting, sets_setting, view_name, with_defaults
from ..sql import sql_uses

_DEFAULT_PROFILE = ("application", "bootstrap")


def _setting(note: Annotation) -> Findings:
    name, *references = (each.text for each in note.arguments)
    yield from sets_setting(note.source, name, note.at)
    for each in references:
        yield from reads_setting(note.source, each, note.at)


def _base_path(note: Annotation) -> Findings:
    path = note.at.path
    if path.rpartition("/")[2].partition(".")[0] in _DEFAULT_PROFILE and "src/test/" not in path:
        prefix = joined(*(with_defaults(each.text) for each in note.arguments))
        yield Prefix(application(path), prefix.rstrip("/"))


def _view_of(path: str) -> str:
    return view_name(f"/{path}".rpartition("/resources/")[2].partition("/")[2])


def _template(file: File) -> Findings:
    yield template(_view_of(file.path), file.end, file.at)


def _fragment(note: Annotation) -> Findings:
    if "{}" in (name := note[0].text):
        return [Unread("the template of a fragment is not known", note.at)]
    return renders(note.source, view_name(name), note.at)


def _link(note: Annotation) -> Findings:
    at = note.at
    if note[1]:
        url = note[1].text.replace("{}", HOLE)
        yield Request(note.source, note[0].text, url, at, application(at.path))
    else:  # Only the controller that shows the form knows its URL.
        yield Provision(key("form", _view_of(at.path)), note.source, at)


def _mapper(note: Annotation) -> Findings:
    yield Relation("implements", note.source, key("mapper", note[0].text), note.at, True)


def _statement(note: Annotation) -> Findings:
    """The tables are used by the file, and by the method that the statement is named after."""
    for source in (note.source, key("statement", note[0].text)):
        yield from sql_uses(source, with_defaults(note[1].text), note.at)


FRAMEWORKS = (
    Framework(
        "Spring Boot's settings",
        "settings, base path",
        (OnAnnotation("", SETTING, _setting), OnAnnotation("", BASE_PATH, _base_path)),
    ),
    Framework(
        "Thymeleaf",
        "templates, requests",
        (
            OnFile(r"(?:^|/)resources/templates/.*\.html$", _template),
            OnAnnotation("", FRAGMENT, _fragment),
            OnAnnotation("", LINK, _link),
        ),
    ),
    Framework(
        "MyBatis's XML",
        "tables",
        (OnAnnotation("", MAPS, _mapper), OnAnnotation("", STATEMENT, _statement)),
    ),
)
