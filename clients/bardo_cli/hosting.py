"""Running a viewer, with a daemon beside it in the same process if it needs one of its own.

As threads, they cannot outlive the command. They still talk only through their sockets.
"""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from bardo_cli.options import require_screen
from bardo_proto.home import Address, Home
from bardo_viewer.link import Link, Replay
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
    address: Address, golem: str | None, preferences: Preferences, replay: Replay | None = None
) -> None:
    require_screen(preferences.screen)
    stage = Stage(preferences)
    with contextlib.closing(Link(stage, address, golem, replay)) as link:
        Viewer(stage, link, preferences).run()
