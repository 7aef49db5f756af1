"""Keep secrets out of graphs, prompts and answers: whole files by name, values by shape."""

import re
from functools import lru_cache

REDACTED = "[REDACTED]"

_SECRET_NAMES = frozenset({
    ".dockercfg", ".envrc", ".flaskenv", ".git-credentials", ".htpasswd", ".my.cnf", ".netrc",
    ".npmrc", ".pgpass", ".pypirc", ".s3cfg", ".secrets", ".vault-token", "_netrc", "credentials",
    "kubeconfig",
})  # fmt: skip
_SECRET_ENDINGS = (
    ".env", ".jks", ".kdbx", ".key", ".keystore", ".keytab", ".p12", ".p8", ".pem", ".pfx", ".ppk",
    ".secret", ".tfstate", ".tfstate.backup", "/.docker/config.json", "/.kube/config",
)  # fmt: skip
_SECRET_NAME_SHAPES = re.compile(
    r"\.env[._-].*"
    r"|.*\.env\.(?:local|dev|development|prod|production|staging|test|bak)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?"
    r"|\.?(?:secrets?|credentials|client_secret|service[_-]?account[_-]?key)(?:[._-].*)?"
    r"\.(?:json|ya?ml|toml|ini|cfg|conf|properties|txt|csv|xml|enc)"
    r"|service[_-]?account.*\.json",
    re.DOTALL,
)
_TEMPLATE_WORDS = frozenset({"dist", "example", "examples", "sample", "schema", "template", "tpl"})

# Every pattern starts at a fixed word and never re-reads a run, so time is linear in the text.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # A block may have lost its end to an excerpt; a lone header, as in a parser, is no secret.
    r"(?=[\s\S]{0,200}?[A-Za-z0-9+/]{20})"
    r"[\s\S]*?(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|\Z)"
)
# How each kind of key may start, and what follows.
_KEY_SHAPES = {
    "AKIA ASIA": r"[A-Z0-9]{16}\b",
    "ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ shpat_ dop_v1_": r"[A-Za-z0-9]{30,}",
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"[A-Za-z0-9]{16,}",
    "sk- github_pat_ glpat- xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- pypi-AgE ya29.": (
        r"(?=[\w-]{0,80}[0-9A-Z])[\w-]{20,}"
    ),
    "AIza": r"[\w-]{35,}",
    "SG.": r"[\w-]{20,}+\.[\w-]{20,}",
    "eyJ": r"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*",
}
_KEY = re.compile(
    "(?<![\\w-])(?:{})".format(
        "|".join(
            f"(?:{'|'.join(map(re.escape, starts.split()))}){rest}"
            for starts, rest in _KEY_SHAPES.items()
        )
    ),
    re.ASCII,
)
# Looking for these is several times quicker than trying `_KEY` at each character.
_KEY_STARTS = " ".join(_KEY_SHAPES).split()
# In these the group `value` is the secret, and what surrounds it stays.
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,256}+:(?P<value>[^\s/\"'`]{1,256})@")
_WEBHOOK = re.compile(r"hooks\.slack\.com/services/(?P<value>[A-Za-z0-9/]{20,})")
_AUTHORIZATION = re.compile(r"Bearer (?=[\w.~+/-]{0,64}\d)(?P<value>[\w.~+/-]{20,}=*)")
_CONNECTION = re.compile(r"; ?(?:Password|Pwd)=(?P<value>[^\s;\"'`]{1,256})")
_SQL_PASSWORD = re.compile(r" '(?:(?<=PASSWORD ')|(?<=IDENTIFIED BY '))(?P<value>[^'\s]{1,256})'")
_NAME = (
    r"(?P<name>passw(?:or)?d|passphrase|[_.]pass|pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|auth)[_-]?key(?:_base)?)"
)
_QUOTED = (
    r"[bru]?(?P<quote>\"\"\"|'''|[\"'`])(?P<value>(?:\\.|(?!(?P=quote))[^\\\n]){1,4096}+)(?P=quote)"
)
_ASSIGNMENT = re.compile(
    _NAME + r"[\"']?\]?[ \t]{0,40}+(?::[ \t]?[\w\[\]|. ]{1,40}+=|:=|=>|[:=])[ \t]{0,40}+" + _QUOTED,
    re.IGNORECASE,
)
_DEFAULT = re.compile(
    rf"(?:env|ENV|Env)[\w.]{{0,12}}\([\"']\w{{0,60}}?(?i:{_NAME})[\"'], ?(?:default=)?{_QUOTED}"
)
# It starts at the `=`, which `re` can skip to.
_ENVIRONMENT = re.compile(
    r"=(?:(?<=PASSWORD=)|(?<=PASSWD=|SECRET=)|(?<=TOKEN=)|(?<=API_KEY=)|(?<=(?:ACCESS|SECRET)_KEY=))"
    r"(?=[\w+/!@#%^&*-]{0,64}\d)(?P<value>[\w+/=!@#%^&*-]{8,}+)(?![.(\[])"
)
# In code an unquoted value is a variable or a type. In these files it is the value itself.
_SETTINGS_FILE = re.compile(
    r"(?:\.(?:ya?ml|properties|ini|cfg|cnf|conf|config|xml|env|sh|bash|zsh)"
    r"|(?:^|/)(?:dockerfile|containerfile|makefile))(?:\.(?!md$|[jt]s$|py$)\w+)?$",
    re.IGNORECASE,
)
_BARE = r"(?P<value>[^\s\"'`$%{\[(<>|&*!#~=][^\s\"'`<]{0,4096}+)"
_SETTINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_NAME}(?:[\"']?[ \t]{{0,40}}+[:=][ \t]{{0,40}}+|>){_BARE}",
        rf"\bENV \w{{0,60}}?{_NAME} {_BARE}",
        # A name and a value side by side, as in Kubernetes and in XML attributes.
        rf"{_NAME}[\"']?\s{{1,80}}+value(?:: |=)[\"']?{_BARE}",
    )
]
_SWITCHES = frozenset({"false", "inherit", "no", "none", "null", "off", "on", "true", "yes"})
_SECRET_OBJECT = re.compile(r"^kind: [\"']?Secret\b", re.MULTILINE)
_SECRET_DATA = re.compile(r"^(?:data|stringData):.*+(?:\n(?:[ \t].*+)?+$)++", re.MULTILINE)
_DATA_ENTRY = re.compile(r"^[ \t]++(?:[\w.-]++:(?: ++|$))?+(?P<value>[^\s|>#].*)", re.MULTILINE)
_PLACEHOLDER = re.compile(
    r"\[REDACTED\]|\$\{.*\}|\$[A-Z_]+|\{\{.*\}\}|\{[\w.]*\}|<.*>|%s|%\(\w+\)s|[*.x ]+"
)
# Lexers and parsers assign words and punctuation to `token`; credentials are longer and mixed.
_TOKEN_VALUE = re.compile(r"(?=.*\d)\S{8,}|(?=.*[a-z])(?=.*[A-Z])[A-Za-z]{24,}")
# Whatever `_NAME` matches holds one of these words, at a place where its pattern matches.
_NAME_PARTS = dict.fromkeys(("pwd", "secret", "token", "credential"), re.compile("")) | {
    "pass": re.compile("pass[wp]|(?<=[_.])"),
    "key": re.compile(r"(?<=pi|ss|et|te|ng|on|th)|(?<=(?:pi|ss|et|te|ng|on|th)[_-])"),
}
_MIGHT_HOLD_SECRET = re.compile(r"[=:'\"]|[\w.~+/-]{20}")


def is_secret_file(path: str) -> bool:
    """Whether this `/`-separated path names a file that exists to hold secrets."""
    path = f"/{path.lower()}"
    name = path.rpartition("/")[2]
    if (
        name in _SECRET_NAMES
        or path.endswith(_SECRET_ENDINGS)
        or _SECRET_NAME_SHAPES.fullmatch(name)
    ):
        return _TEMPLATE_WORDS.isdisjoint(re.split(r"[._-]", name)) and not name.endswith(".d.ts")
    return False


def redact(text: str) -> tuple[str, int]:
    """The text with each secret value replaced, on the same lines, and how many there were."""
    return _redact(text, False) if _MIGHT_HOLD_SECRET.search(text) else (text, 0)


def redact_file(text: str, path: str = "") -> tuple[str, int]:
    """`redact`, for a whole file. With its `path`, a settings file loses unquoted secrets too.

    The last file is remembered, as extraction asks about it twice.
    """
    text, count = _redact_file(text, _SETTINGS_FILE.search(path) is not None)
    if not (path and "kind: " in text and _SECRET_OBJECT.search(text)):
        return text, count
    hide = _Hider()
    text = "\n---".join(
        _SECRET_DATA.sub(lambda data: _DATA_ENTRY.sub(hide, data[0]), document)
        if _SECRET_OBJECT.search(document)
        else document
        for document in text.split("\n---")
    )
    return text, count + hide.count


class _Hider:
    """Replaces the `value` of each match that is a secret, and counts those."""

    count = 0

    def __call__(self, match: re.Match[str]) -> str:
        if not _is_secret_value(match):
            return match[0]
        self.count += 1
        start, end = match.span("value")
        return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]


def _redact(text: str, is_settings: bool) -> tuple[str, int]:
    text, count = _PRIVATE_KEY.subn(lambda block: REDACTED + "\n" * block[0].count("\n"), text)
    if any(map(text.__contains__, _KEY_STARTS)):
        text, keys = _KEY.subn(REDACTED, text)
        count += keys
    hide = _Hider()
    for pattern in (_URL_PASSWORD, _WEBHOOK, _AUTHORIZATION, _CONNECTION, _SQL_PASSWORD):
        text = pattern.sub(hide, text)
    # The slowest patterns need a secret's name, so most files and lines are spared them.
    if numbers := _lines_naming_secrets(text):
        lines = text.split("\n")
        for n in numbers:
            lines[n] = _DEFAULT.sub(hide, _ASSIGNMENT.sub(hide, lines[n]))
        text = "\n".join(lines)
        for pattern in (*(_SETTINGS if is_settings else ()), _ENVIRONMENT):
            text = pattern.sub(hide, text)
    return text, count + hide.count


_redact_file = lru_cache(maxsize=1)(_redact)


def _lines_naming_secrets(text: str) -> set[int]:
    """The positions of the lines in which `_NAME` may match."""
    folded, numbers = text.casefold(), set[int]()
    for part, name in _NAME_PARTS.items():
        number = counted = 0
        at = folded.find(part)
        while at >= 0:
            if name.match(folded, at):
                number, counted = number + folded.count("\n", counted, at), at
                numbers.add(number)
            at = folded.find(part, at + 1)
    return numbers


def _is_secret_value(match: re.Match[str]) -> bool:
    value = match["value"]
    if _PLACEHOLDER.fullmatch(value) or (match.re in _SETTINGS and value.lower() in _SWITCHES):
        return False
    if match.groupdict().get("name", "").lower().startswith(("token", "credential")):
        return _TOKEN_VALUE.fullmatch(value) is not None
    return True
