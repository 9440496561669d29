"""A daemon on a recording, which serves while it is still reading.

Beside a viewer it is a process of its own: as a thread, its indexing and searching would starve
the viewer's frames of the interpreter.
"""

import contextlib
import math
import os
import signal
import sqlite3
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NamedTuple

from bardo_cli.arguments.logs import OpenLog, recording_of
from bardo_cli.hosting.scratch_home import scratch_home
from bardo_cli.output.printing import warn
from bardo_cli.output.progress import progress
from bardo_daemon.files.recording import Recording
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.server.loop import Server
from bardo_daemon.signals.deriver import Deriver
from bardo_daemon.store.bookmarks import BookmarksBeside
from bardo_proto.errors import BardoError
from bardo_proto.transport.home import Address
from bardo_proto.wire.typed_times import When

# A small file is read whole before anything shows, so that its last Golem can be the default.
_HEAD_START_S = 0.3
_SLICE_S = 0.005
_LONGEST_SLICE_S = 0.04
_IDLE_S = 0.02
_PROGRESS_EVERY_S = 0.25


@dataclass(frozen=True)
class ReplayRequest:
    """A request names the files to replay, and where to start."""

    paths: Sequence[Path]
    golem: str | None
    at: When | None


class OpenedReplay(NamedTuple):
    """This says where a replay is served, and where it starts."""

    address: Address
    golem: str
    at: float | None


class ReplayServer:
    """The server serves a recording while it is still reading it."""

    def __init__(self, recording: Recording, request: ReplayRequest, address: Address) -> None:
        bookmarks = BookmarksBeside(recording.archive.log, recording.path)
        self.queries = QueryHandler(
            recording.archive, bookmarks=bookmarks, deriver=Deriver(apart=True)
        )
        self._recording = recording
        self.queries.files = recording.files
        # Why the rest of the recording could not be read.
        self.fault: BardoError | None = None
        self._progress_due = 0.0
        self._read_up_to(request)
        log = OpenLog(self.queries.ask, is_live=False)
        chosen = log.choose(request.golem)
        self.opened = OpenedReplay(
            address, chosen.name, request.at and log.time_of(request.at, chosen)
        )
        self.server = Server(address, self.queries, ingest=None)
        self.server.add_chore(self._read_on)
        self._read_on()

    def _read_up_to(self, request: ReplayRequest) -> None:
        recording = self._recording
        began = time.monotonic()
        with progress("Reading", 1.0) as advance_to:
            while not recording.done and (
                time.monotonic() - began < _HEAD_START_S or not self._has(request)
            ):
                recording.index(0.05)
                advance_to(recording.share)

    def _has(self, request: ReplayRequest) -> bool:
        log = OpenLog(self.queries.ask, is_live=False)
        at = request.at or When("start")
        golems = [golem for golem in log.status().golems if request.golem in (None, golem.name)]
        if not golems or at.counted_from in ("end", "midnight"):
            return False
        try:
            return log.time_of(at, golems[0]) <= golems[0].end
        except BardoError:  # that tick is yet to come
            return False

    def _read_on(self) -> float:
        recording = self._recording
        queries = self.queries
        # Each slice ends in a commit, so it is as long as the next frame allows.
        slice_s = min(
            max(self.server.feed.next_due() - time.monotonic(), _SLICE_S), _LONGEST_SLICE_S
        )
        try:
            queries.behind = not (recording.done or self.fault) and recording.index(slice_s)
        except (BardoError, OSError, sqlite3.Error) as error:
            self.fault = BardoError(f"the rest could not be read: {error}")
            queries.behind = False
        queries.reading = None if recording.done or self.fault else recording.share or 0.0
        if not queries.behind or time.monotonic() >= self._progress_due:
            self._progress_due = time.monotonic() + _PROGRESS_EVERY_S
            queries.read_on.set_result(None)
            queries.read_on = Future()
        return 0.0 if queries.behind else _IDLE_S if queries.reading is not None else 60.0


@contextlib.contextmanager
def serving_replay(
    request: ReplayRequest, address: Address, on_warning: Callable[[str], None] = warn
) -> Iterator[ReplayServer]:
    with contextlib.closing(recording_of(request.paths, request.golem, on_warning)) as recording:
        replay = ReplayServer(recording, request, address)
        with contextlib.closing(replay.server):
            yield replay
        if replay.fault:
            raise replay.fault


@contextlib.contextmanager
def serving_replay_beside(request: ReplayRequest, hold_warnings: bool) -> Iterator[OpenedReplay]:
    """Call before any thread or socket exists. The process ends with ours, however that ends."""
    ours, theirs = Pipe()
    if (child := os.fork()) == 0:
        try:
            ours.close()
            _serve_replay(request, theirs, hold_warnings)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    theirs.close()
    try:
        yield _outcome(ours)
        ours.send("stop")
        _outcome(ours)
    except (EOFError, ConnectionError):
        raise BardoError("the process that reads the recording has ended") from None
    finally:
        os.kill(child, signal.SIGTERM)
        ours.close()
        os.waitpid(child, 0)


def _outcome(pipe: Connection) -> OpenedReplay:
    found: OpenedReplay | Exception = pipe.recv()
    if isinstance(found, Exception):
        raise found
    return found


def _serve_replay(request: ReplayRequest, parent: Connection, hold_warnings: bool) -> None:
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):  # the viewer decides
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    held: list[str] = []
    outcome: OpenedReplay | Exception

    def watch_parent() -> float:
        if parent.poll():
            replay.server.stop()
        return math.inf

    try:
        on_warning = held.append if hold_warnings else warn
        with scratch_home() as home, serving_replay(request, home.address, on_warning) as replay:
            parent.send(outcome := replay.opened)
            replay.server.add_chore(watch_parent, woken_by=parent.fileno())
            replay.server.run()
    except (BardoError, OSError, sqlite3.Error) as error:
        outcome = error
    with contextlib.suppress(OSError):
        for warning in held:  # they would have been drawn over
            warn(warning)
        parent.send(outcome)
