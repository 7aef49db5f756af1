import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight.analysis._secrets import is_secret_file, redact, redact_file
from insight.analysis._text import decode_text

BODY = "aB3d" * 10
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("data", "encoding", "text"),
    [
        (b"\xef\xbb\xbf\xc3\xa9\r\nb\rc", "latin-1", "é\nb\nc"),
        ("é\r\n".encode("utf-16"), "utf-8", "é\n"),
        (b"\xe9\x80", "latin_1", "é\x80"),
        ("語".encode("cp932"), "cp932", "語"),
        (b"a\xe9", "utf-8", "a\ufffd"),
    ],
)
def test_decoding(data, encoding, text):
    assert decode_text(data, encoding) == text


def test_secret_files():
    secret = """.env a/.ENV.local .env-prod prod.env app.env.local .envrc .ssh/id_ed25519 tls.key
        a.PEM a.p12 .npmrc .aws/credentials secrets.yaml credentials.json .docker/config.json
        client_secret_1.json service-account.json terraform.tfstate"""
    ordinary = """.env.example .env.local.sample example.env secrets.example.yml tokens.py env.py
        secrets.ts credentials.py id_rsa.pub id_rsa.py key.go config.json docs/secrets.md
        credentials/index.js .environment.js .env.d.ts service_account.py"""
    assert [path for path in secret.split() if not is_secret_file(path)] == []
    assert [path for path in ordinary.split() if is_secret_file(path)] == []


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("Use {}.", "sk-" + "ant-api03-" + BODY),
        ("({})", "ghp" + "_" + BODY),
        ("id {}", "AKIA" + "A1B2" * 4),
        ("{}", "xoxb" + "-" + BODY),
        ("{}", "AIza" + BODY),
        ("{}", ".".join(["eyJ" + BODY] * 3)),
        ("Authorization: Bearer {}", BODY),
        ("postgres://app:{}@db/x", "p@ss:word"),
        ("redis://:{}@db", "hunter"),
        ('DB_PASSWORD = "{}"', "two words"),
        ("def connect(password: str = '{}'):", "hunter"),
        ('{{"apiKey": "{}", "n": "1"}}', 'a\\"b'),
        ("config['SECRET_KEY'] = b'{}'", "hunter"),
        ('token = "{}"', "ghp" + "_" + BODY),
        ("const authToken = `{}`", "abc123def456"),
        ("export API_KEY={} && run", "abc123def456"),
        ('"Server=db;User Id=sa;Password={};"', "hunter"),
        ("CREATE USER app WITH PASSWORD '{}';", "hunter"),
        ('os.environ.get("DB_PASSWORD", "{}")', "hunter"),
    ],
    ids=range(19),
)
def test_secret_values_are_replaced(template, secret):
    assert redact(template.format(secret)) == (template.format("[REDACTED]"), 1)


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("compose.yaml", "environment:\n  POSTGRES_PASSWORD: {} # local\n"),
        ("config/database.YML.sample", "password: {}"),
        ("pod.yml", "- name: DB_PASSWORD\n  value: {}\n"),
        ("db.yml", "kind: Secret\ndata:\n  url: {}\nmetadata:\n  name: db\n"),
        ("db.yml", "stringData:\n  url: |\n    {}\nkind: Secret\n---\ndata:\n  a: b"),
        ("app.properties", "spring.datasource.password={}"),
        ("app.ini", "api_key = {}"),
        ("docker/Dockerfile.dev", "ENV API_KEY {}"),
        ("settings.xml", "<password>{}</password>"),
        ("Web.config", '<add key="SmtpPassword" value="{}"/>'),
    ],
)
def test_settings_lose_their_unquoted_secrets(path, template):
    assert redact_file(template.format("hunter"), path) == (template.format("[REDACTED]"), 1)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("user.ts", "password: string"),
        ("vite.config.ts", "password: chosen"),
        ("ci.yml", "id-token: write\npassword: ${{ secrets.PW }}\nsecret:\n  use_password: true"),
        ("pom.xml", "<password>${env.PW}</password>"),
    ],
)
def test_types_variables_and_switches_are_not_secrets(path, text):
    assert redact_file(text, path) == (text, 0)


def test_private_keys_go_but_their_lines_stay():
    assert redact(f"a\n{BEGIN}\n{BODY}\n{END}\nb") == ("a\n[REDACTED]\n\n\nb", 1)
    assert redact(f"{BEGIN}\n{BODY}\naB") == ("[REDACTED]\n\n", 1)


@pytest.mark.parametrize(
    "text",
    [
        "Return the next token: a word or a number.",
        "token = lexer.next_token()",
        'if token == "identifier": eof_token = "<eof>"; token = "identifier"',
        'password = request.form["password"]',
        'def login(password: str = "", name="x"):',
        'password = "${DB_PASSWORD}"',
        'fetch(url, {credentials: "same-origin"})',
        'token_type = "Bearer"; password_field = "password"',
        "https://example.com:8080/a@b and git@example.com:a/b",
        "task-runner-with-a-very-long-name-2 and sk-learn-compatible-estimators",
        "TOKEN=make_token2(user)",
        f'if line == "{BEGIN}": pass',
    ],
)
def test_ordinary_code_is_untouched(text):
    assert redact(text) == (text, 0)


@given(st.lists(st.sampled_from([BEGIN, END, BODY, "password", "sk-", "://a:", *'="\n@ \\'])))
def test_redaction_keeps_lines_and_counts_its_changes(parts):
    text = "".join(parts)
    clean, count = redact(text)
    assert clean.count("\n") == text.count("\n")
    assert (count == 0) == (clean == text)
