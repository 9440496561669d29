"""`bardo run` records how its command ended, for each Golem and run that spoke for it."""

import contextlib
import os
import secrets
import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from bardo_proto.errors import Refused
from bardo_proto.events import decode
from bardo_proto.events.runs import RunEnded
from bardo_proto.transport import command_golems

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_MOST_ENDINGS = 1000


class CommandEnding:
    """This gathers who spoke for one command, and makes the events that end their runs."""

    def __init__(self, command: Sequence[str], golem: str | None) -> None:
        self.id = f"run-{secrets.token_hex(4)}"
        self._started = time.time()
        self._golem = golem
        # Any other argument may hold a secret.
        scripts = (word for word in command[1:2] if os.path.isfile(word))  # noqa: PTH113
        self._title = " ".join(Path(word).name for word in (command[0], *scripts))
        self._printed: dict[str | None, None] = {}
        self.path: Path | None = None
        with contextlib.suppress(OSError):  # the command runs even on a full disk
            descriptor, name = tempfile.mkstemp(prefix="bardo-speakers-")
            os.close(descriptor)
            self.path = Path(name)

    def note_printed(self, raw: bytes) -> None:
        if len(self._printed) < _MOST_ENDINGS:
            with contextlib.suppress(Refused):
                self._printed[decode(raw).golem] = None

    def events(self, returncode: int) -> Iterator[bytes]:
        spoke: list[command_golems.Speaker] = [(golem, None) for golem in self._printed]
        with contextlib.suppress(OSError):
            spoke += command_golems.noted(self.path) if self.path else []
        named = [(golem or self._golem, run) for golem, run in spoke] or [(self._golem, None)]
        traced = {golem for golem, run in named if run}
        for golem, run in [*dict.fromkeys(named)][-_MOST_ENDINGS:]:
            if run or golem not in traced:
                ending = RunEnded(run=run or self.id, process=True, golem_id=golem)
                ending.title = self._title.encode(errors="replace").decode()
                ending.started = round(self._started, 3)
                yield msgspec.json.encode(_with_outcome(ending, returncode))

    def close(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)


def _with_outcome(ending: RunEnded, returncode: int) -> RunEnded:
    if returncode == 0:
        ending.outcome = "done"
    elif -returncode in _STOPS or returncode - 128 in _STOPS:
        ending.outcome = "interrupted"
    else:
        ending.outcome = "failed"
        ending.error = f"the command exited with {returncode}"
        if returncode < 0:
            ending.error = (
                f"the command was killed by signal {-returncode} ({signal.strsignal(-returncode)})"
            )
    return ending
