"""Who may connect, and what each may send."""

from collections.abc import Callable
from typing import Any

import msgspec
from structlog.typing import FilteringBoundLogger

from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.transport import sockets
from bardo_proto.transport.home import SocketName
from bardo_proto.transport.keys import Grant, Keyring
from bardo_proto.wire.tcp_messages import Rights, Subscribe, only_views, read_subscribe

ZAP_ENDPOINT = "inproc://zeromq.zap.01"
_FOR_INGEST = ("batch", "preview")
_MAX_STRANGERS_LOGGED = 100
_STRANGERS_FORGOTTEN_S = 3600.0


class Guard:
    """The guard admits the keys that its file lists at that moment."""

    def __init__(self, keyring: Keyring, logger: FilteringBoundLogger) -> None:
        self._keyring = keyring
        self._logger = logger
        self.grants = keyring.grants()
        self._trouble: str | None = None
        self._strangers: dict[str, float] = {}

    def reload(self) -> None:
        """A list that cannot be trusted admits nobody."""
        try:
            self.grants = self._keyring.grants()
            self._trouble = None
        except BardoError as error:
            if str(error) != self._trouble:
                self._logger.error("no remote key is allowed", cause=str(error))
            self.grants = {}
            self._trouble = str(error)

    def answer(self, zap: sockets.Socket, now: float) -> None:
        """Answer one request of ZeroMQ's authentication protocol. The key becomes the User-Id."""
        version, request, _, host, _, mechanism, *credentials = zap.recv_multipart()
        key = credentials[0].hex() if mechanism == b"CURVE" else ""
        self.reload()  # it may have been allowed, or revoked, a moment ago
        if key in self.grants:
            zap.send_multipart([version, request, b"200", b"", key.encode(), b""])
        else:
            zap.send_multipart([version, request, b"400", b"", b"", b""])
            self._note_stranger(key, host.decode(errors="replace"), now)

    def _note_stranger(self, key: str, host: str, now: float) -> None:
        """A refused viewer knocks every second, and must not fill the journal."""
        self._strangers = {
            known: at for known, at in self._strangers.items() if now - at < _STRANGERS_FORGOTTEN_S
        }
        if key not in self._strangers and len(self._strangers) < _MAX_STRANGERS_LOGGED:
            self._strangers[key] = now
            self._logger.warning("key refused", key=key, host=host)


class Forbidden(wire.BadMessage):
    """This key, or any remote one, may not send that message."""


class _Heading(msgspec.Struct):
    m: str
    id: int = 0
    origin: wire.Origin | None = None


_read_heading: Callable[[bytes], _Heading] = wire.Reader[Any](_Heading)


def route(message: bytes, grant: Grant) -> tuple[int, Subscribe | Rights | SocketName]:
    """Give the message's id, and a subscription, its answer, or the local socket that is to have
    it.

    A new kind of query that does more than read is closed to other machines until it is named here.
    """
    heading = _read_heading(message)
    if heading.m == "subscribe":
        return heading.id, read_subscribe(message)
    if heading.m == "get_rights":
        return heading.id, Rights(grant.name, grant.key, grant.may_emit, id=heading.id)
    if heading.m in _FOR_INGEST:
        _require_emit(grant, "emit", heading.id)
        # An origin moves the cursor of one of the daemon's own sources, and claims its events.
        if heading.origin:
            raise Forbidden("a batch from another machine cannot name an `origin`", heading.id)
        return heading.id, "ingest"
    # As the daemon will read it: a map that gives `m` twice must not be two things.
    kind = str(wire.read_query(message).__struct_config__.tag)
    if kind == "set_bookmark":
        _require_emit(grant, "change bookmarks", heading.id)
    elif kind not in ("play", "search", "find_tick") and not kind.startswith("get_"):
        raise Forbidden(f"`{kind}` is served only on the daemon's own machine", heading.id)
    return heading.id, "query"


def _require_emit(grant: Grant, deed: str, id: int) -> None:
    if not grant.may_emit:
        raise Forbidden(only_views(deed, grant.name, grant.key), id)
