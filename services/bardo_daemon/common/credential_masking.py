"""Finding and masking credentials of well-known shapes.

The time taken is linear in the text: a repetition is bounded, or nothing has to follow it, or it
cannot begin again inside itself.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

MARK = "[redacted]"

Span = tuple[int, int]

_ALNUM = "[A-Za-z0-9]"
_WORD = "[A-Za-z0-9_-]"
_DOTTED = rf"(?:{_WORD}|\.(?={_WORD}))"
_BASE64 = "[A-Za-z0-9+/=_-]"
_HEX = "[0-9a-f]"
# Each has its issuer's prefix, the characters that follow, and the fewest of them that count.
_ISSUED = (
    ("sk-(?:proj|svcacct|admin|None|ant|or-v1|lf)-", _WORD, 12),  # OpenAI, Anthropic and others
    (rf"sk-(?=(?:[a-z0-9]{{1,10}}[-_]){{0,3}}{_ALNUM}{{16}}|{_ALNUM}{{6,16}}…)", _WORD, 16),
    ("(?:gsk_|xai-|pplx-|r8_|hf_|api_org_)", _ALNUM, 24),  # other hosts of models
    (f"(?:nvapi-|tvly-|lsv2_(?:pt|sk)_|pcsk_)(?={_WORD}{{0,64}}[0-9A-Z])", _WORD, 24),
    ("(?:gh[pousr]_|github_pat_)", "[A-Za-z0-9_]", 20),
    ("gl(?:pat|ptt|rt|dt|ft|cbt|oas|soat|imt|agent)-", _DOTTED, 20),  # GitLab
    (f"(?:AKIA|ASIA|ABIA|ACCA)(?=[A-Z0-9]{{16}}(?!{_ALNUM})|[A-Z0-9]{{4,15}}…)", "[A-Z0-9]", 16),
    ("(?:ABSK|bedrock-api-key-)", _BASE64, 60),
    ("(?:AIza|GOCSPX-)", _WORD, 24),  # Google
    (r"ya29\.", _DOTTED, 20),
    (r"(?:xoxe\.)?(?:xox[abeoprs]|xapp)-(?=[0-9])", _WORD, 10),  # Slack
    ("(?:[sr]k_(?:live|test|prod)_|whsec_)", _ALNUM, 10),  # Stripe
    (rf"SG\.(?={_WORD}{{16,32}}[.…])", _DOTTED, 40),  # SendGrid
    ("(?:npm_|ntn_|lin_api_|pnu_)", _ALNUM, 30),  # npm, Notion, Linear and Prefect
    ("pypi-AgE", _WORD, 30),
    ("(?:dckr_pat_|glsa_|sq0atp-|sq0csp-|PMAK-|HRKU-|xkeysib-|sb_secret_)", _WORD, 20),
    ("(?:glc_|sntry[su]_|ops_eyJ|ATATT3)", _BASE64, 40),  # Grafana, Sentry, 1Password and Atlassian
    ("(?:do[opr]_v1_|shp(?:at|ca|pa|ss)_|rubygems_|dapi|sbp_|pul-)", _HEX, 32),
    (r"(?:hv[sbr]\.|dp\.(?:pt|st|sa|ct)\.)", _DOTTED, 24),  # Vault and Doppler
    ("AGE-SECRET-KEY-1", _ALNUM, 40),
    ("[xyz]prv", _ALNUM, 100),  # a wallet's extended private key
)
# A prefix may follow an escape, such as `\n`, `%3D` or a colour, but no other letter or digit.
_WORD_START = (
    rf"(?:(?<!{_ALNUM})|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}})|(?<=\\u[0-9a-f]{{4}})|(?<=[0-9\[]m))"
)
# These find the secret by what surrounds it. Their group is the secret.
_SURROUNDED = (
    # A private key that has lost its end runs to the end of the text.
    r"(-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
    r"(?=(?s:.){0,200}?(?:[A-Za-z0-9+/]{16}|-----END|…))"
    r"(?:[^-]++|-(?!----))*+(?:-----END [A-Z0-9 ]{0,60}-----)?)",
    # A JSON Web Token.
    rf"(eyJ(?<![_-]eyJ)(?:(?<!{_ALNUM}eyJ)|(?<=\\[nrt]eyJ)|(?<=%[0-9A-F]{{2}}eyJ))"
    rf"{_WORD}{{8,}}+(?:\.{_WORD}*+\.{_DOTTED}*+|(?:\.{_WORD}*+)?(?=…)))",
    # A password in a URL, as opposed to a port.
    r":\\?/\\?/[^\s/:@\"\[]{0,128}+:(?![0-9]{1,5}(?:[/?#,;)'…]|\\/))"
    r"([^\s\"@…]{1,256}+(?:@[^\s\"/@,]{1,64}+){0,4})(?=[@…])",
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{20,})",
    rf"discord(?:app)?\.com/api/webhooks/[0-9]{{1,24}}/({_WORD}{{20,}})",
    rf":(?<=[0-9]{{6}}:)(AA{_WORD}{{33}})(?!{_WORD})",  # a Telegram bot's
    rf"[Bb]earer (?=[a-z-]{{0,64}}[A-Z0-9_]|[a-z]{{24}})((?:{_BASE64}|[.~](?={_BASE64})){{16,}})",
    rf"[?&](?:token|key|sig|signature|X-(?:Amz|Goog)-Signature)=(?!0x)((?:{_DOTTED}|%){{16,}})",
    rf"_TOKEN=[\"']?(?!0x)((?:{_BASE64}|\.(?={_WORD})){{16,}})",
    r"curl [^\n]{0,200}?(?:-u|--user)[ =]?[\"']?[^\s:]{1,64}:([^\s\"']++)",
    # Without its name, a wallet's key cannot be told from the hash of a transaction.
    rf"(?i:private key(?: is)?[ :=\"'`]{{1,4}}((?:0x)?{_HEX}{{64}}))",
)
# Each of those needs one of these.
_SURROUNDINGS = r"-BEGIN|eyJ|:\\?/|slack|discord|:AA|bearer|[?&](?:token|key|sig|X-)|_TOKEN|curl"
# A bare `token` is not among these: it is as often a model's token, or a coin.
_SECRET_NAME = (
    "(?:pass(?:word|wd|phrase)|secret|authorization|mnemonic|seed[ _-]?phrase"
    "|(?:api|access|secret|private|account|signing|encryption|subscription)[ _-]?key"
    "|(?:access|auth|refresh|session|security|api|bot|bearer|private)[_-]?token)"
)
_IS_SECRET_NAME = re.compile(rf"{_SECRET_NAME}\Z", re.IGNORECASE)
_LONGEST_NAME = 20
_ASSIGNMENT = re.compile(
    rf"{_SECRET_NAME}\\{{0,7}}[\"']?[ \t]{{0,4}}(?P<sign>=>|:=|=(?!=)|:)[ \t]{{0,4}}"
    r"(?:\\{0,7}(?P<quote>[\"'])(?P<quoted>(?:(?!\\{0,7}(?P=quote)).){1,4096}+)"
    r"|(?:(?P<scheme>Bearer|Basic|Token|Bot) )?(?P<bare>[^\s\"'`\\,;&]++))",
    re.IGNORECASE,
)
# What stands in for a secret: a variable, a call, a blank, or an earlier mask.
_STAND_IN = re.compile(
    r"(?i:(?:bearer |basic )?\[redacted)|\$[{(]|\$[A-Z_]+\Z|[<{\[]|[A-Za-z_.]{1,64}[(\[](?:\Z|\))"
    r"|(?i:none|null|true|false|required|str|string|\*+|\.+|…)\W{0,2}\Z"
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z-]{0,19}\W{0,2}")
_SHORTEST_VALUE = 4
# Text that was cut short ends in this. What is left of a credential there counts too.
_CUT = "…"


def mask_text(text: str) -> tuple[str, int]:
    """Return the text with each credential replaced by `MARK`, and how many there were."""
    spans = find_credentials(text)
    parts = []
    done = 0
    for start, end in spans:
        parts += [text[done:start], MARK]
        done = end
    return "".join([*parts, text[done:]]), len(spans)


def mask_json(value: Any) -> tuple[Any, int]:
    """Return a masked copy of a decoded JSON value, and how many credentials it held."""
    count = 0

    def masked(inner: Any, name: str = "") -> Any:
        nonlocal count
        if isinstance(inner, dict):
            return {masked(key): masked(one, str(key)) for key, one in inner.items()}
        if isinstance(inner, list | tuple):
            return [masked(one, name) for one in inner]
        if not isinstance(inner, str):
            return inner
        if is_named_secret(name, inner):
            count += 1
            return MARK
        if (nested := _escaped_json(inner)) is not None and (new := masked(nested)) != nested:
            return json.dumps(new, ensure_ascii=False)
        text, found = mask_text(inner)
        count += found
        return text

    return masked(value), count


def is_named_secret(name: str, value: str) -> bool:
    """Say whether a field is a credential by its name alone, as `db_password` is."""
    return _IS_SECRET_NAME.search(name[-_LONGEST_NAME:]) is not None and _is_value(value)


def find_credentials(text: str, unfinished: bool = False, any_case: bool = False) -> list[Span]:
    """Return their places, in order and apart. An `unfinished` text may end inside one."""
    if not _hints().search(text.encode(errors="replace")):
        return []
    searched = text + _CUT if unfinished else text
    found = [*_assigned(searched)]
    for pattern in _patterns(any_case):
        found += (one.span(1) for one in pattern.finditer(searched) if not _STAND_IN.match(one[1]))
    spans: list[Span] = []
    for start, end in sorted(found):
        end = min(end, len(text))
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        elif start < end:
            spans.append((start, end))
    return spans


@cache
def _hints() -> Any:
    """Every credential shows one of these, which RE2 looks for at once. Most text has none."""
    prefixes = (prefix.partition("(?=")[0] for prefix, *_ in _ISSUED)
    return re2.compile(f"(?i){'|'.join([*prefixes, _SURROUNDINGS, _SECRET_NAME])}".encode())


@cache
def _patterns(any_case: bool) -> list[re.Pattern[str]]:
    shapes = "|".join(
        f"{prefix}(?:{chars}{{{fewest},}}+|{chars}{{4,}}+(?={_CUT}))"
        for prefix, chars, fewest in _ISSUED
    )
    flags = re.IGNORECASE if any_case else re.NOFLAG
    return [re.compile(one, flags) for one in (f"{_WORD_START}({shapes})", *_SURROUNDED)]


def _assigned(text: str) -> Iterator[Span]:
    for found in _ASSIGNMENT.finditer(text):
        group = "quoted" if found["quote"] else "bare"
        # In "the secret: patience", the colon is only punctuation.
        may_be_prose = group == "bare" and found["sign"] == ":"
        if _is_value(found[group]) and not (may_be_prose and _PLAIN_WORD.fullmatch(found[group])):
            yield found.span(group)


def _is_value(text: str) -> bool:
    return len(text) >= _SHORTEST_VALUE and not _STAND_IN.match(text)


def _escaped_json(text: str) -> Any:
    """Decode JSON held in a string, if it has escapes behind which a credential could hide."""
    if "\\" not in text or not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
