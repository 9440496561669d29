"""What LOG means: a file, or else the running daemon, or else the log at home."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bardo_cli.options import END, When
from bardo_cli.output import report_line, warn
from bardo_daemon.serve.desk import Desk
from bardo_daemon.sources.recording import open_recording
from bardo_proto import wire
from bardo_proto.client import Ask, Client, expect
from bardo_proto.errors import BardoError, DaemonAbsent
from bardo_proto.home import Address, Home
from bardo_proto.sockets import is_listening


@dataclass(frozen=True)
class OpenLog:
    ask: Ask
    is_live: bool

    def status(self) -> wire.Status:
        return expect(wire.Status, self.ask(wire.GetStatus()))

    def choose(self, name: str | None) -> wire.GolemSummary:
        """The named Golem, or else the one that was heard last."""
        golems = {golem.name: golem for golem in self.status().golems}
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

    def state(self, golem: wire.GolemSummary, at: When | None) -> wire.State:
        return expect(wire.State, self.ask(wire.GetState(golem.name, (at or END).on(golem))))


@contextlib.contextmanager
def open_desk(path: Path | None, golem: str | None) -> Iterator[Desk]:
    if path is None:
        path = Home.default().log
        if not path.exists():
            raise DaemonAbsent(f"no daemon is running, and there is no log at {path}")
    archive = open_recording(Path("/dev/stdin") if str(path) == "-" else path, golem, report_line)
    with contextlib.closing(archive.log.database):
        yield Desk(archive)


@contextlib.contextmanager
def open_log(path: Path | None, golem: str | None, connect: str | None) -> Iterator[OpenLog]:
    if path is not None and connect is not None:
        raise BardoError("give a LOG or --connect, not both")
    address = Address.parse(connect)
    if path is None and (connect is not None or is_listening(address, "query")):
        with Client(address) as client:
            yield OpenLog(client.ask, is_live=True)
    else:
        with open_desk(path, golem) as desk:
            yield OpenLog(desk.ask, is_live=False)
