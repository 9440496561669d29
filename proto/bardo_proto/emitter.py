"""How an agent sends its events. Watching must never hurt the agent."""

import atexit
import contextlib
import json
import os
import sys
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from bardo_proto.backlog import Backlog
from bardo_proto.destinations import destination, open_outbox
from bardo_proto.events.parse import MAX_EVENT_BYTES, TOO_LONG
from bardo_proto.text import safe_text


@dataclass(frozen=True)
class EmitterStats:
    stored: int
    pending: int
    refused: int
    dropped: int
    last_error: str | None


class Emitter:
    """Sends events to the daemon, or to a `nats://` address, from a background thread.

    `emit` never blocks or raises. While the daemon is away, up to `max_events` and `max_bytes`
    wait in memory; past that the oldest are dropped, and counted. Closing, and the interpreter's
    exit, give a listening daemon up to `exit_grace_s` to take the last events, and an absent one
    no time at all.
    """

    def __init__(
        self,
        golem: str | None = None,
        *,
        connect: str | os.PathLike[str] | None = None,
        max_events: int = 10_000,
        max_bytes: int = 16 << 20,
        exit_grace_s: float = 0.1,
    ) -> None:
        name = None if golem is None else safe_text(str(golem))
        self._settings = (destination(connect), name, max_events, max_bytes)
        self._exit_grace_s = exit_grace_s
        self._open()

    def emit(self, event: Mapping[str, Any] | msgspec.Struct | str | bytes) -> None:
        """Queue one event: a mapping, a typed event, or JSON text."""
        try:
            self._own_outbox().put(_to_json(event))
        except Exception as error:
            with contextlib.suppress(Exception):
                self._own_outbox().count_dropped(f"not sent: {error}")

    def flush(self, timeout_s: float = 5.0) -> bool:
        """Wait until the daemon has answered for every queued event. False if time ran out."""
        return self._own_outbox().flush(timeout_s)

    @property
    def stats(self) -> EmitterStats:
        box = self._own_outbox()
        return EmitterStats(box.stored, box.pending, box.refused, box.dropped, box.last_error)

    def close(self) -> None:
        _finish(self._outbox, self._pid, self._exit_grace_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _own_outbox(self) -> Backlog:
        # A forked child has no thread, and what was queued is its parent's to send.
        if self._pid != os.getpid():
            self._open()
        return self._outbox

    def _open(self) -> None:
        self._pid, self._outbox = os.getpid(), open_outbox(*self._settings)
        # Neither of these holds the Emitter, so one that is thrown away gives its thread back.
        weakref.finalize(self, _retire, self._outbox, self._pid)
        _LAST_WORDS.add(self._outbox, self._exit_grace_s)


class _LastWords:
    """One exit hook for all outboxes: a hook for each would keep every one for good."""

    def __init__(self) -> None:
        self._outboxes: weakref.WeakKeyDictionary[Backlog, tuple[int, float]]
        self._outboxes = weakref.WeakKeyDictionary()
        self._in_children: Any = None
        atexit.register(self._send)

    def add(self, outbox: Backlog, grace_s: float) -> None:
        self._outboxes[outbox] = os.getpid(), grace_s
        multiprocessing = sys.modules.get("multiprocessing.util")  # its children skip atexit
        if multiprocessing and not (self._in_children and self._in_children.still_active()):
            self._in_children = multiprocessing.Finalize(None, self._send, exitpriority=0)

    def _send(self) -> None:
        for reference in self._outboxes.keyrefs():
            if outbox := reference():
                _finish(outbox, *self._outboxes[outbox])


_LAST_WORDS = _LastWords()


def _retire(outbox: Backlog, pid: int) -> None:
    if pid == os.getpid():  # after a fork, its lock may be held by a thread that is not there
        outbox.retire()


def _finish(outbox: Backlog, pid: int, grace_s: float) -> None:
    if pid != os.getpid():
        return
    with contextlib.suppress(OSError):
        outbox.flush_if_heard(grace_s)
    outbox.close()


def _to_json(event: object) -> bytes:
    if isinstance(event, bytes):
        raw = event
    elif isinstance(event, str):
        raw = event.encode(errors="backslashreplace")
    else:
        try:
            raw = msgspec.json.encode(event, enc_hook=_plain)
        except UnicodeEncodeError:  # half an emoji, which only the standard encoder will escape
            raw = json.dumps(event, default=_plain, separators=(",", ":")).encode()
    if len(raw) > MAX_EVENT_BYTES:
        raise ValueError(TOO_LONG)
    return raw


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, msgspec.Struct):
        return msgspec.to_builtins(value, enc_hook=_plain)
    if hasattr(value, "tolist"):  # numpy's and torch's scalars and arrays
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")
