"""The token, and keeping it and a URL's secrets out of all that is logged or stored."""

import base64
import json
import os
import re
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

from bardo_daemon.sources.runtime.endpoint import Endpoint
from bardo_proto.errors import BardoError, Refused
from bardo_proto.events.parse import parse
from bardo_proto.events.registry import squash
from bardo_proto.text import safe_text

TOKEN_VARIABLE = "BARDO_RUNTIME_TOKEN"

_TOKEN_KEYS = ("token", "jwt", "accesstoken", "authtoken", "sessiontoken", "idtoken", "auth")
_SECRET_KEY = re.compile(r"token|jwt|key|auth|secret|pass|sig|cred|^$", re.IGNORECASE)
_MAX_FILE_BYTES = 64 << 10
_MAX_SPELLINGS = 64
# Anything shorter would be found in innocent events, and spoil them.
_MIN_SECRET_IN_EVENT = 6
_MARK = "[redacted]"


class RuntimeAccess:
    """This holds the runtime's token, and keeps it out of what is logged or stored."""

    def __init__(self, endpoint: Endpoint, token_file: Path | None) -> None:
        self._file = token_file
        self.token: str | None = None
        user, password = (
            unquote(part or "") for part in (endpoint.url.username, endpoint.url.password)
        )
        self.basic = (
            base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        )
        # A query may be a bare secret, with no key.
        pairs = [(key, value) if value else ("", key) for key, value in endpoint.private_query]
        secrets = [value for key, value in pairs if _SECRET_KEY.search(key)]
        self._of_url = _spellings(self.basic, password or user, *secrets)
        self._maybe_secret = _spellings(*(value for _, value in pairs if len(value) > 3))
        self._of_tokens: list[str] = []
        self.refresh()

    def refresh(self) -> None:
        """Read the token again. After an error, the last one stands."""
        self.token = token_from(self._file, TOKEN_VARIABLE) or self.token
        # A replayed event may echo an earlier token.
        spellings = dict.fromkeys([*_spellings(self.token or ""), *self._of_tokens])
        self._of_tokens = list(spellings)[:_MAX_SPELLINGS]
        self._secrets = sorted([*self._of_tokens, *self._of_url], key=len, reverse=True)

    @property
    def has_secret(self) -> bool:
        return bool(self._secrets)

    def clean_event(self, raw: bytes) -> bytes:
        for secret in self._secrets:
            if len(secret) >= _MIN_SECRET_IN_EVENT:
                raw = raw.replace(secret.encode(), _MARK.encode())
        return raw

    def clean_message(self, text: str) -> str:
        for secret in (*self._secrets, *self._maybe_secret):
            text = text.replace(secret, _MARK)
        return safe_text(text, 300)


def token_from(file: Path | None, variable: str) -> str | None:
    if file:
        return _checked(_read(file.expanduser()), f"the token file {file}")
    written = os.environ.get(variable, "").strip()
    return _checked(written, variable) if written else None


def _spellings(*secrets: str) -> list[str]:
    found = []
    for secret in filter(None, secrets):
        in_json = json.dumps(secret)[1:-1]
        found += [secret, in_json, in_json.replace("/", r"\/"), quote(secret), quote_plus(secret)]
    return list(dict.fromkeys(found))


def _read(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():  # a pipe could not be read at the next dial
            raise BardoError(f"the token file {path} is not a regular file")
        with path.open("rb") as file:
            text = file.read(_MAX_FILE_BYTES).decode("utf-8-sig", "replace").strip()
    except OSError as error:
        raise BardoError(f"cannot read the token file {path}: {error.strerror}") from None
    if not text.startswith(("{", '"')):
        return text
    try:
        return _token_in(parse(text.encode())) or ""
    except Refused:
        raise BardoError(f"the token file {path} holds broken JSON") from None


def _token_in(value: object) -> str | None:
    """The runtime's documents do not name the keys of its auth.json."""
    if not isinstance(value, dict):
        return value if isinstance(value, str) else None
    named = {squash(key): item for key, item in value.items()}
    nested = [item for item in value.values() if isinstance(item, dict)]
    return next(filter(None, map(_token_in, [*map(named.get, _TOKEN_KEYS), *nested])), None)


def _checked(written: str, where: str) -> str:
    token = re.sub(r"(?i)^bearer\s+", "", written)
    if not re.fullmatch(r"[!-~]+", token):
        raise BardoError(
            f"{where} holds no token: expected one word of ASCII, or in a file JSON with a `token`"
        )
    return token
