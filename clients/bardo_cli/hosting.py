"""Running a viewer, with a daemon beside it in the same process if it needs one of its own.

As threads, they cannot outlive the command. They still talk only through their sockets.
"""

import contextlib
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from bardo_cli.output import say
from bardo_proto.home import Address, Home
from bardo_viewer.link import Link, Replay
from bardo_viewer.narrator import narrate
from bardo_viewer.preferences import Preferences
from bardo_viewer.stage import Stage
from bardo_viewer.terminal.app import Viewer


@contextlib.contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="bardo-") as path:
        yield Home.at(path)


@contextlib.contextmanager
def in_background(work: Callable[[], None], stop: Callable[[], None]) -> Iterator[None]:
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        try:
            yield
        finally:
            stop()
        running.result()


def run_viewer(
    address: Address,
    golem: str | None,
    preferences: Preferences,
    replay: Replay | None = None,
    ends_at_death: bool = False,
) -> None:
    stage = Stage(preferences)
    with contextlib.closing(Link(stage, address, golem, replay)) as link:
        if sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
            Viewer(stage, link, preferences).run()
        else:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that all is cleaned up
            narrate(stage, link, _say_now, until_the_end=replay is not None or ends_at_death)


def _say_now(line: str) -> None:
    say(line)
    sys.stdout.buffer.flush()
