"""What LOG means: a file, or else the running daemon, or else the log at home."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bardo_cli.output.printing import warn
from bardo_cli.output.progress import progress
from bardo_proto import wire
from bardo_proto.errors import BardoError, DaemonAbsent
from bardo_proto.transport.client import Ask, Client, expect
from bardo_proto.transport.home import Address, Home
from bardo_proto.transport.sockets import is_listening
from bardo_proto.wire.typed_times import END, When

if TYPE_CHECKING:  # asking a running daemon takes less time than importing these
    from bardo_daemon.files.recording import Recording
    from bardo_daemon.queries.handler import QueryHandler


@dataclass(frozen=True)
class OpenLog:
    """An open log answers queries, whether it is a file or a running daemon."""

    ask: Ask
    is_live: bool

    def status(self) -> wire.Status:
        return expect(wire.Status, self.ask(wire.GetStatus()))

    def choose(self, name: str | None) -> wire.GolemSummary:
        """Give the named Golem, or else the one that was heard last."""
        status = expect(wire.Status, self.ask(wire.GetStatus(20, (name,) if name else ())))
        golems = {golem.name: golem for golem in status.golems}
        if not golems:
            raise BardoError("the log has no events yet")
        known = ", ".join(list(golems)[:20])
        if name is None:
            name = next(iter(golems))
            if len(golems) > 1:
                warn(f"showing {name}; choose with --golem among {known}")
        if name not in golems:
            raise BardoError(f"no Golem named {name} (known: {known})")
        return golems[name]

    def time_of(self, when: When, golem: wire.GolemSummary) -> float:
        if when.counted_from != "tick":
            return when.on(golem)
        found = expect(wire.Found, self.ask(wire.FindTick(golem.name, int(when.amount), golem.now)))
        assert found.place
        return found.place.time

    def state(self, golem: wire.GolemSummary, at: When | None) -> wire.State:
        query = wire.GetState(golem.name, self.time_of(at or END, golem), signals=True)
        return expect(wire.State, self.ask(query))


def has_log() -> bool:
    return Home.default().log.exists() or is_listening(Home.default().address, "query")


def recording_of(
    paths: Sequence[Path],
    golem: str | None,
    on_warning: Callable[[str], None] = warn,
    needs_body: bool = True,
) -> "Recording":
    """Open these files or, with none, the log at home."""
    from bardo_cli.settings.traces import translation_for
    from bardo_daemon.files.recording import Recording

    if not paths and not (home_log := Home.default().log).exists():
        raise DaemonAbsent(f"no daemon is running, and there is no log at {home_log}")
    return Recording(
        paths or [Home.default().log], golem, on_warning, translation_for(golem), needs_body
    )


@contextlib.contextmanager
def open_handler(
    paths: Sequence[Path], golem: str | None, needs_body: bool = True
) -> Iterator["QueryHandler"]:
    from bardo_daemon.queries.handler import QueryHandler
    from bardo_daemon.store.bookmarks import BookmarksBeside

    with contextlib.closing(recording_of(paths, golem, warn, needs_body)) as recording:
        with progress("Reading", 1.0) as advance_to:
            while not recording.done:
                recording.index(0.1)
                advance_to(recording.share)
        queries = QueryHandler(
            recording.archive, bookmarks=BookmarksBeside(recording.archive.log, recording.path)
        )
        queries.files = recording.files
        yield queries


@contextlib.contextmanager
def open_log(
    paths: Sequence[Path],
    golem: str | None,
    connect: str | None,
    timeout_s: float = 30.0,
    needs_body: bool = True,
) -> Iterator[OpenLog]:
    if paths and connect is not None:
        raise BardoError("give a LOG or --connect, not both")
    address = Address.parse(connect)
    if not paths and (connect is not None or is_listening(address, "query")):
        with Client(address, timeout_s) as client:
            yield OpenLog(client.ask, is_live=True)
    else:
        with open_handler(paths, golem, needs_body) as queries:
            yield OpenLog(queries.ask, is_live=False)
