"""What languages and frameworks find by convention, with nothing in the project that names it.

`insight unused` takes all of this as used. A pattern that is too wide only hides some dead code,
while one that is too narrow accuses live code, so these err on the wide side. Tables are keyed by
a language's usual file extension.
"""

import re

from .._describe.wording import word_set

HARMLESS_MARKS = word_set(
    "abstractmethod allow cache cached_property classmethod contextmanager dataclass Deprecated "
    "deprecated derive final inline JvmStatic lru_cache must_use Nullable Obsolete overload "
    "property staticmethod SuppressWarnings"
)
"""Decorators and annotations that hand their target to no framework."""

INJECTABLE_MARKS = word_set(
    "AllArgsConstructor Component Injectable Repository RequiredArgsConstructor Service Singleton "
    "Slf4j Transactional"
)
"""These have a container make a class, but call none of its unmarked methods."""

_LOADED_FILES = {
    "js": r"(?:^|/)(?:pages|routes|__mocks__)/|(?:^|/)(?:public|static|assets|wwwroot)/.*\.js$"
    r"|(?:^|/)app/(?:.*/)?(?:\w*[-_]?(?:page|layout|route|error|image|icon)\d?|loading|template"
    r"|default|not-found|forbidden|unauthorized|sitemap|robots|manifest|root|_\w+)\.\w+$"
    r"|(?:^|/)(?:\+|gatsby-|entry[.-]|hooks\.(?:server|client)|instrumentation|middleware\.|proxy\."
    r"|mdx-components|service-worker|sw\.|setup(?:Tests|Proxy)|(?:app|error)\.vue)[^/]*$"
    r"|\.(?:stories|story|ios|android|native|web|worker|prod|server|client)\.\w+$",
    "py": r"(?:^|/)(?:migrations|versions|management/commands|templatetags|settings|locale|dags)/"
    r"|(?:^|/)(?:\w*settings\w*|[\w.]*conf|\w*config|wsgi|asgi|urls|apps|env|\w*hooks|formats"
    r"|lambda_function|handler|sitecustomize|locustfile)\.py$",
    "php": r"(?:^|/)(?:Policies|Listeners|Observers|Controllers?|Providers|Livewire|Components"
    r"|database|migrations)/",
    "rb": r"(?:^|/)(?:config|db|controllers|policies|serializers|decorators|generators|mailers)/",
}
_SCANNED_JS_FOLDERS = re.compile(
    r"(?:^|/)(?:api|layouts|middleware|plugins|functions|migrations|seed\w*|controllers"
    r"|initializers|commands|bin|theme)/"
)
"""Some frameworks load all of these, and in other projects they are folders like any other."""
_STARTED_FILES = re.compile(
    r"(?i)(?:^|/)(?:__init__|__main__|main|index|app|server|cli|manage|run|admin|models|tasks)\.\w+$"
)
_CALLED_NAMES = {
    "c": r"main|w?WinMain|DllMain|setup|loop|begin|end|swap|to_json|from_json|\w+_Handler"
    r"|(?:LLVMFuzzer|PyInit_|Java_|JNI_|luaopen_)\w*",
    "cs": r"Main|Program|Startup\w*|Configure\w*|Create\w*Builder|(?:Invoke|Handle|Dispose|Bind)"
    r"(?:Async)?|TryParse|Deconstruct|Get(?:Async)?Enumerator|GetAwaiter|Add|ShouldSerialize\w+"
    r"|On[A-Z]\w+|Awake|Start|(?:Fixed|Late)?Update|\w+(?:Controller|ViewComponent)",
    "go": r"main|init|_",
    "java": r"main|premain|serialVersionUID|serialPersistentFields|(?:read|write)(?:Object|Resolve"
    r"|Replace)|toString|equals|hashCode|finalize|clone|close|shutdown|valueOf|fromString|CREATOR"
    r"|init|destroy",
    "js": r"toJSON|toString|valueOf|then|next|handleEvent|render|handler|\w+Callback|ng[A-Z]\w+"
    r"|(?:on|before)(?:Module|Application)\w+|getS(?:tatic|erverSide)\w+|observedAttributes"
    r"|can[A-Z]\w+|intercept|transform|use|catch|resolve|validate|create\w+Options|GET|POST",
    "php": r"(?:boot|initialize|scope)\w*|handle|failed|middleware|\w+Attribute|to[A-Z]\w+",
    "py": r"main|handler|lambda_handler|application|read\w*|write|flush|close|seek|tell|fileno|keys"
    r"|(?:pytest|process|visit|do|on|_repr|_ipython)_\w+|filter|Meta|Config|Media",
    "rb": r"initialize\w*|method_missing|respond_to_missing\?|included|extended|inherited|prepended"
    r"|call|each|perform|inspect|hash|eql\?|coerce|(?:to|as|marshal|deconstruct)_\w+|ClassMethods"
    r"|persisted\?|model_name|cache_key|VERSION",
    "rs": r"main",
}
_ACCESSOR = re.compile(r"(?:get|set|is|has)[A-Z]\w*")


def is_loaded_file(family: str, path: str, *, is_imported: bool) -> bool:
    """Whether a framework may load a file for its place or name, and use what it exports."""
    if family == "js" and not is_imported and _SCANNED_JS_FOLDERS.search(path):
        return True
    return family in _LOADED_FILES and bool(re.search(_LOADED_FILES[family], path))


def is_started_file(path: str) -> bool:
    """Whether a file has a name that is run or loaded with no import, for its effects."""
    return bool(_STARTED_FILES.search(path))


def is_called_name(family: str, name: str, *, is_member: bool) -> bool:
    """Whether a runtime, a serialiser or a library that takes any object may look this name up."""
    if is_member and family in ("java", "php") and _ACCESSOR.fullmatch(name):
        return True
    return bool(re.fullmatch(rf"__\w+|{_CALLED_NAMES.get(family, 'main')}", name))
