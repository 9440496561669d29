"""`--ws URL` records the runtime's WebSocket, or its Server-Sent Events."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from bardo_daemon.common import setting_values as values
from bardo_daemon.server.config import Config
from bardo_daemon.server.option import Option, anywhere, optional_path
from bardo_daemon.sources.declaration import Attached, SourceDeclaration

if TYPE_CHECKING:
    from bardo_daemon.server.feature_context import FeatureContext


def _origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


_URLS = Option[tuple[str, ...]](
    "ws",
    "URL",
    "Record a runtime: ws(s):// for its WebSocket, http(s):// for SSE. May be repeated.",
    anywhere(values.several(values.url("ws", "wss", "http", "https"))),
    (),
    show=_origin_of,
)
_TOKEN_FILE = Option[Path | None](
    "token_file",
    "FILE",
    "The runtime's token; otherwise $BARDO_RUNTIME_TOKEN.",
    optional_path,
    None,
)


def _attach(context: "FeatureContext") -> Attached:
    from bardo_daemon.sources.runtime.start import attach

    return attach(context, context.config[_URLS], context.config[_TOKEN_FILE])


def _check(config: Config) -> None:
    from bardo_daemon.sources.runtime.endpoint import Endpoint
    from bardo_daemon.sources.runtime.token import RuntimeAccess

    if token_file := config[_TOKEN_FILE]:
        token_file.open("rb").close()
    for url in config[_URLS]:
        RuntimeAccess(Endpoint.parse(url), token_file)


SOURCE = SourceDeclaration((_URLS, _TOKEN_FILE), _attach, _check)
