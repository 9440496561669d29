"""A real daemon with a simulated Golem, and real viewers of it."""

import contextlib
import subprocess
import tempfile
import time

from tests.support.processes import BARDO, Bardo, eventually
from tests.support.screen import Watched
from tests.support.terminal import Pty


def next_tick():
    time.sleep(-time.monotonic() % (1 / 60))


@contextlib.contextmanager
def live_home(*options):
    with tempfile.TemporaryDirectory() as home, contextlib.closing(Bardo(home)) as bardo:
        bardo.served_by = bardo.daemon(*options)
        yield bardo


@contextlib.contextmanager
def live_golem(scenario, *options):
    """Gives the commands of its home, and the time of its birth."""
    with live_home() as bardo:
        be_born(bardo, scenario, *options)
        eventually(lambda: bardo.json("status", "--json")["golems"], "the Golem's birth")
        yield bardo, time.monotonic()


def be_born(bardo, scenario, *options):
    simulate = "simulate", "--scenario", scenario, "--speed", 1, *options
    with bardo.start(*simulate, stdout=subprocess.PIPE).stdout as events:
        bardo.start("emit", stdin=events)


@contextlib.contextmanager
def viewer_of(bardo, size, *flags, **terminal):
    with contextlib.closing(Pty([*BARDO, "watch", *flags], bardo.env, size, **terminal)) as pty:
        Watched(pty).shows("LIVE")
        yield pty
