"""Credentials are masked whole, and ordinary text is left alone."""

import json

import pytest

from bardo_daemon.common.credential_masking import find_credentials, mask_json, mask_text

# Each is put together here, so that no scanner takes this file for a leak.
BODY = "T3stOnly" * 12
HEX = "0123456789abcdef" * 4
KEY = "sk-" + "proj-" + BODY[:20] + "_-" + BODY[:40]
PEM = (
    "-----BEGIN RSA "
    + f"PRIVATE KEY-----\n{BODY[:64]}\n{BODY[:30]}==\n-----END RSA PRIVATE KEY-----"
)
ISSUED = [
    KEY,
    PEM,
    "sk-" + BODY[:48],
    "sk-" + "ant-api03-" + BODY[:93] + "AA",
    "ghp" + "_" + BODY[:36],
    "github" + "_pat_" + BODY[:22] + "_" + BODY[:59],
    "glpat" + "-" + BODY[:27] + ".01abcdefg",
    "AKIA" + BODY[:16].upper(),
    "AIza" + BODY[:35],
    "xoxb" + "-1234567890-1234567890-" + BODY[:24],
    "sk" + "_live_" + BODY[:24],
    "hf" + "_" + BODY[:34],
    "npm" + "_" + BODY[:36],
    "SG" + "." + BODY[:22] + "." + BODY[:43],
    "dop" + "_v1_" + HEX,
    "eyJ" + BODY[:17] + ".eyJ" + BODY[:30] + "." + BODY[:43],
]


@pytest.mark.parametrize("secret", ISSUED, ids=range(len(ISSUED)))
def test_an_issued_credential_is_masked_whole_wherever_it_stands(secret):
    for around in ("{}", "Use {}.", "('{}')", "K={}&b", r"one\n{}\n", "a%3D{}", "鍵は{}です"):
        assert mask_text(around.format(secret)) == (around.format("[redacted]"), 1)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("postgres://ann:{}@db.example:5432/app?cc=a@b", "hunter2"),
        ("redis://:{}@cache", "p@ss%2Fw#rd"),
        ("amqp://ann:{}@queue", "12ab/cd"),
        ("Authorization: Bearer {}", BODY[:30]),
        ("-H 'authorization: Basic {}'", "YW5uOmh1bnRlcjI="),
        ("AWS_SECRET_ACCESS_KEY={} aws s3 ls", BODY[:20] + "/" + BODY[:19]),
        ('{{"db_password": "{}", "n": 1}}', "correct horse"),
        (r"{{\"apiKey\":\"{}\"}}", HEX[:32]),
        ("Server=db;Password={};", "swordfish"),
        ("password: {}", "hunter2"),
        ("https://a.example/v1?token={}&page=2", HEX[:32]),
        ("https://hooks.slack.com/" + "services/{}", "T0000000/B0000000/" + BODY[:24]),
        ("curl -s -u ann:{} https://a.example", "hunter2"),
        ("the private key is {}", "0x" + HEX),
    ],
    ids=range(14),
)
def test_a_credential_is_known_by_what_surrounds_it(around, secret):
    masked = around.format("[redacted]")
    assert mask_text(around.format(secret)) == (masked, 1)
    assert mask_text(masked) == (masked, 0)


@pytest.mark.parametrize(
    "text",
    [
        f"the task-force, risk-{HEX[:32]} and task-proj-2026-migration-plan",
        "sk-learn-compatible-estimators-for-everyone, hf_hub_download, npm_config_cache",
        f"tx 0x{HEX} from 0x{HEX[:40]}, commit {HEX[:40]}, sha256:{HEX}",
        "123e4567-e89b-12d3-a456-426614174000 at 2026-01-02T03:04:05Z",
        "http://localhost:8080/@ann ssh://git@host:22/a http://[::1]:80/a@b mailto:ann@a.example",
        f"token: 0x{HEX[:40]} ?token=0x{HEX[:40]} max_tokens=4096",
        "The secret: patience. Password: required. A bearer of-good-and-bad-news in ASIA.",
        'password=$DB_PASSWORD api_key=os.environ["KEY"] secret=None postgres://a:${PW}@db',
        "-----BEGIN PUBLIC KEY-----\n" + BODY,
    ],
    ids=range(9),
)
def test_ordinary_text_is_left_alone(text):
    assert mask_text(text) == (text, 0)


def test_what_is_left_of_a_credential_that_was_cut_is_masked():
    assert mask_text(f"Use {KEY[:14]}…") == ("Use [redacted]…", 1)
    assert mask_text(f"Use {PEM[:70]}") == ("Use [redacted]", 1)
    assert find_credentials(f"Use {KEY[:14]}", unfinished=True) == [(4, 18)]


def test_json_is_masked_in_keys_in_named_fields_and_behind_escapes():
    nested = json.dumps({"note": KEY}).replace("sk-", r"\u0073k-")
    value = {KEY: [1, None, f"a {KEY}"], "db.Password": "swordfish", "arguments": nested}
    assert mask_json(value | {"token": "word"}) == (
        {
            "[redacted]": [1, None, "a [redacted]"],
            "db.Password": "[redacted]",
            "arguments": '{"note": "[redacted]"}',
            "token": "word",
        },
        4,
    )
    assert value["db.Password"] == "swordfish"
