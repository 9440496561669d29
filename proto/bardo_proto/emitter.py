"""How an agent sends its events. Watching must never hurt the agent."""

import atexit
import contextlib
import json
import logging
import os
import sys
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import msgspec

from bardo_proto.errors import Refused
from bardo_proto.events import decode
from bardo_proto.events.parse import MAX_EVENT_BYTES, TOO_LONG
from bardo_proto.text import safe_text
from bardo_proto.transport import command_golems
from bardo_proto.transport.destinations import destination
from bardo_proto.transport.redelivery import open_spooling_outbox
from bardo_proto.transport.send_queue import Policy, SendQueue, new_run


@dataclass(frozen=True)
class EmitterStats:
    stored: int
    pending: int
    refused: int
    dropped: int
    last_error: str | None
    spooled: int = 0


class Emitter:
    """Sends events to the daemon, or to a `nats://` address, from a background thread.

    `emit` never blocks or raises. While the daemon is away, up to `max_events` and `max_bytes`
    wait in memory, and the rest in a spool on disk. Closing, and the interpreter's exit, give a
    listening daemon up to `exit_grace_s` to take the last events, and spool what is left.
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
        self._address = destination(connect)
        self._golem = name
        tell = _Warnings().tell
        self._policy = Policy(
            max_events, max_bytes, lambda _, cause: tell("refused", cause), partial(tell, "dropped")
        )
        self._exit_grace_s = exit_grace_s
        self._unstored = 0
        self._speakers = os.environ.get(command_golems.VARIABLE) if connect is None else None
        self._open()

    def emit(self, event: Mapping[str, Any] | msgspec.Struct | str | bytes) -> None:
        """Queue one event: a mapping, a typed event, or JSON text."""
        try:
            raw = _to_json(event)
            self._own_outbox().put(raw)
            if self._speakers:
                self._note_speaker(raw)
        except Exception as error:
            with contextlib.suppress(Exception):
                self._own_outbox().count_dropped(f"not sent: {error}")

    def flush(self, timeout_s: float = 5.0) -> bool:
        """Wait for every queued event, and say whether all since the last flush are stored."""
        box = self._own_outbox()
        if not box.flush(timeout_s):
            return False
        before = self._unstored
        self._unstored = box.refused + box.dropped + box.left
        return self._unstored == before

    @property
    def stats(self) -> EmitterStats:
        box = self._own_outbox()
        counts = box.stored, box.pending, box.refused, box.dropped
        return EmitterStats(*counts, box.last_error, box.spooled)

    def close(self) -> None:
        _finish(self._outbox, self._pid, self._exit_grace_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _note_speaker(self, first: bytes) -> None:
        with contextlib.suppress(Refused):
            command_golems.note(self._speakers or "", decode(first).golem or self._golem)
            self._speakers = None

    def _own_outbox(self) -> SendQueue:
        # A forked child has no thread, and what was queued is its parent's to send.
        if self._pid != os.getpid():
            self._open()
        return self._outbox

    def _open(self) -> None:
        self._outbox = open_spooling_outbox(self._address, new_run(self._golem), self._policy)
        self._pid = os.getpid()
        self._unstored = 0
        # Neither of these holds the Emitter, so one that is thrown away gives its thread back.
        weakref.finalize(self, _retire, self._outbox, self._pid)
        _LAST_WORDS.add(self._outbox, self._exit_grace_s)


class _Warnings:
    """Only the first refusal and the first drop are logged, so that a fault floods nothing."""

    def __init__(self) -> None:
        self._told: set[str] = set()

    def tell(self, fate: str, cause: str) -> None:
        if fate not in self._told:
            self._told.add(fate)
            with contextlib.suppress(Exception):  # the handlers are the agent's own
                message = "an event was %s: %s (Emitter.stats counts any more)"
                logging.getLogger("bardo").warning(message, fate, safe_text(cause, 300))


class _LastWords:
    """One exit hook for all outboxes: a hook for each would keep every one for good."""

    def __init__(self) -> None:
        self._outboxes: weakref.WeakKeyDictionary[SendQueue, tuple[int, float]]
        self._outboxes = weakref.WeakKeyDictionary()
        self._in_children: Any = None
        atexit.register(self._send)

    def add(self, outbox: SendQueue, grace_s: float) -> None:
        self._outboxes[outbox] = os.getpid(), grace_s
        multiprocessing = sys.modules.get("multiprocessing.util")  # its children skip atexit
        if multiprocessing and not (self._in_children and self._in_children.still_active()):
            self._in_children = multiprocessing.Finalize(None, self._send, exitpriority=0)

    def _send(self) -> None:
        for reference in self._outboxes.keyrefs():
            if outbox := reference():
                _finish(outbox, *self._outboxes[outbox])


_LAST_WORDS = _LastWords()


def _retire(outbox: SendQueue, pid: int) -> None:
    if pid == os.getpid():  # after a fork, its lock may be held by a thread that is not there
        outbox.retire()


def _finish(outbox: SendQueue, pid: int, grace_s: float) -> None:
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
