import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.redaction import find_secrets, redact, redact_home

NOISE = "q7Lm2" + "Xv9Rt" + "4Kp8Z" + "w3Hn6" + "Jd5Bc" + "1Fy7G" + "s2Ue9V"
KEY_HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("gh auth login --with {}", "ghp" + "_" + NOISE),
        ("id = '{}'", "AK" + "IA" + NOISE[:16].upper()),
        ("use {} here", "sk-" + "ant-api03-" + NOISE),
        ("stripe.configure('{}')", "sk" + "_live_" + NOISE),
        ("url: postgres://shop:{}@db.example.com/shop", NOISE[:16]),
        ('curl -H "Authorization: Bearer {}" localhost', NOISE),
        ("curl -u admin:{} localhost", NOISE[:12]),
        ("mysql -u root -p{} shop", NOISE[:12]),
        ("sshpass -p {} ssh box", NOISE[:12]),
        ("docker login -u ci -p '{}' registry.example.com", NOISE[:12]),
        ("echo {} | docker login --password-stdin", NOISE[:12]),
        ("redis-cli -h cache -a {} ping", NOISE[:12]),
        ("sqlcmd -U sa -P {}", NOISE[:12]),
        ("Log in with the password {}.", NOISE[:12]),
        ("deploy --api-token {}", NOISE),
        ("export DB_PASSWORD={}", NOISE[:12]),
        ('const API_KEY: &str = "{}";', NOISE),
        ('apiKey := "{}"', NOISE),
        ('{{"client_secret": "{}"}}', NOISE),
        ('os.environ.get("API_TOKEN", "{}")', NOISE),
        ("process.env.API_TOKEN || '{}'", NOISE),
        (KEY_HEADER + "{}-----END", "\n" + NOISE * 2 + "\n"),
    ],
)
def test_a_credential_is_found_and_hidden(template, value):
    text = template.format(value)
    assert [text[secret.start : secret.end] for secret in find_secrets(text)] == [value]
    assert redact(text) == template.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "postgres://user:password@localhost/shop",
        "key = '" + "AK" + "IAIOSFODNN7EXAMPLE'",
        "token = '" + "ghp" + "_" + "x" * 36 + "'",
        "api_key: your-api-key-here",
        "token = lexer.next_token2()",
        "password = settings.db2.password",
        "secret: my-app-tls-v2",
        "token: utf8EncodedString",
        f"if line == '{KEY_HEADER}':",
    ],
)
def test_placeholders_and_code_are_not_secrets(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize("template", ["curl -H 'Cookie: {}' localhost", "curl -b '{}' localhost", "Set-Cookie: {}"])
def test_cookies_are_hidden(template):
    assert redact(template.format("sid=abc; theme=dark")) == template.format("[redacted]")


@pytest.mark.parametrize(
    "text", ["docker run -p 80:80 web", "ssh -p 2222 box", "redis-cli -p 6379", "The password field is hidden."]
)
def test_other_options_and_words_are_left_alone(text):
    assert redact(text) == text


def test_a_weak_password_is_hidden_but_a_reference_is_not():
    assert redact("PASSWORD=hunter2 TOKEN=$TOKEN run") == "PASSWORD=[redacted] TOKEN=$TOKEN run"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("cd /home/kim/app && ls /Users/kim", "cd ~/app && ls ~"),
        (r"C:\Users\Kim Lee\app", r"~\app"),
        (r'"C:\\Users\\kim\\app"', r'"~\\app"'),
        ("/mnt/c/Users/kim/app /root/app", "~/app ~/app"),
        ("src/home/page.ts /rooted", "src/home/page.ts /rooted"),
    ],
)
def test_home_folders(text, shown):
    assert redact_home(text) == shown


@given(st.text(), st.text())
def test_a_token_never_survives(before, after):
    assert NOISE not in redact(f"{before} ghp" + f"_{NOISE} {after}")
