"""Running a viewer, with a daemon beside it in the same process if it needs one of its own.

As a thread, it cannot outlive the command. The two still talk only through sockets.
"""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from bardo_cli.output.printing import say
from bardo_proto.transport.home import Address
from bardo_viewer.frontends.narrator import narrate
from bardo_viewer.frontends.terminal.app import Viewer
from bardo_viewer.link.daemon_link import Link, Replay
from bardo_viewer.link.several_daemons import Links
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.state import ViewerState


@contextlib.contextmanager
def in_background(work: Callable[[], None], stop: Callable[[], None]) -> Iterator[None]:
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        try:
            yield
        finally:
            stop()
        running.result()


def has_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def run_viewer(
    daemons: Address | Mapping[str, Address],
    golem: str | None,
    preferences: Preferences,
    replay: Replay | None = None,
    ends_at_death: bool = False,
    opens_on_roster: bool = False,
) -> None:
    state = ViewerState(preferences)
    state.opens_on_roster = opens_on_roster
    link = (
        Link(state, daemons, golem, replay)
        if isinstance(daemons, Address)
        else Links(state, daemons, golem)
    )
    with contextlib.closing(link):
        if has_screen():
            Viewer(state, link, preferences).run()
        else:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that all is cleaned up
            narrate(state, link, _say_now, until_the_end=replay is not None or ends_at_death)


def _say_now(line: str) -> None:
    say(line)
    sys.stdout.buffer.flush()
