"""A runtime's URL, checked, and a name for it that holds no secret."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from bardo_proto.errors import BardoError
from bardo_proto.text import safe_text

_PORTS = {"ws": 80, "wss": 443, "http": 80, "https": 443}
_PUBLIC_KEYS = ("golem", "categories")
_SSE_MAX_CATEGORIES = 5
# A request each. The runtime has several vocabularies and may refuse another's, so none is mixed:
# the names that all share, the catalogue's, the older subscriptions', and our own.
_SSE_BODY = [
    ["heartbeat", "daimon", "vitality", "dream", "grimoire"],
    ["inference", "lifecycle", "necrocracy", "coordination", "prediction"],
    ["llm", "mortality", "death", "clade", "tool"],
    ["decision", "magi", "consciousness", "market"],
]


@dataclass(frozen=True)
class Endpoint:
    """An endpoint is a runtime's URL that has been checked."""

    url: SplitResult = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "Endpoint":
        """The error does not quote the URL, which may hold a password."""
        try:
            url = urlsplit(text.strip())
            is_good = url.scheme in _PORTS and url.port != 0 and (url.hostname or "").encode("idna")
        except ValueError:
            is_good = False
        if not is_good or re.search(r"[\x00-\x20]", text.strip()):
            raise BardoError(
                "--ws takes a ws://, wss://, http:// or https:// URL with a host and a valid port, "
                "such as ws://localhost:8402/events"
            )
        return cls(url._replace(fragment=""))

    @property
    def query(self) -> list[tuple[str, str]]:
        return parse_qsl(self.url.query, keep_blank_values=True)

    @property
    def private_query(self) -> list[tuple[str, str]]:
        return [(key, value) for key, value in self.query if key not in _PUBLIC_KEYS]

    @property
    def name(self) -> str:
        query = urlencode([pair for pair in self.query if pair[0] in _PUBLIC_KEYS], safe=",")
        host = self.url.netloc.rpartition("@")[2]
        return safe_text(self.url._replace(netloc=host, query=query).geturl())

    @property
    def is_sse(self) -> bool:
        return self.url.scheme.startswith("http")

    @property
    def is_encrypted(self) -> bool:
        return self.url.scheme in ("wss", "https")

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.url.hostname or "").is_loopback
        except ValueError:
            return self.url.hostname == "localhost"

    @property
    def streams(self) -> list[list[str]]:
        """This is the categories to ask for, a list for each connection."""
        asked = ",".join(value for key, value in self.query if key == "categories")
        names = list(dict.fromkeys(filter(None, map(str.strip, asked.split(",")))))
        if not names:
            return _SSE_BODY if self.is_sse else [["all"]]
        if "all" in names:
            return [["all"]]
        size = _SSE_MAX_CATEGORIES if self.is_sse else len(names)
        return [names[start : start + size] for start in range(0, len(names), size)]

    def refuse_other_origin(self, location: str) -> None:
        """The token is for this scheme, host and port alone."""
        origins = {
            (url.scheme, url.hostname, url.port or _PORTS.get(url.scheme))
            for url in (self.url, urlsplit(location))
        }
        if len(origins) > 1:
            raise BardoError("redirected to another origin: if you trust it, give its URL to --ws")
