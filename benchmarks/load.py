"""What the daemon's benchmarks share: simulated events, a fleet, and the cost of a process."""

import contextlib
import itertools
import tempfile
from pathlib import Path

import msgspec

from bardo_daemon.core.fold import fold
from bardo_daemon.core.state import newborn
from bardo_daemon.store import database
from bardo_daemon.store.base_state import freeze
from bardo_daemon.store.log import Log
from bardo_daemon.store.recorder import Recorder
from bardo_proto.events import decode
from bardo_sim.run import Simulation
from tests.support.processes import Bardo

# After this many events, the windows in a Golem's state are full.
GROWN_AFTER = 10_000


def life(count):
    """The first events of one long simulated life."""
    return list(itertools.islice(Simulation(duration_s=count / 4).events(), count))


def spoken_by(golems, events):
    """As JSON. The Golems take turns, a tick each, as if they all lived at once."""
    for _, tick in itertools.groupby(events, lambda event: event.tick):
        for golem, event in itertools.product(golems, list(tick)):
            yield msgspec.json.encode(msgspec.structs.replace(event, golem_id=golem))


def settle(log, golems, events):
    """Open a log with Golems that have each lived through these events."""
    state = newborn("", events[0].timestamp / 1000)
    for position, decoded in enumerate(map(decode, spoken_by([""], events)), 1):
        fold(state, position, max(decoded.time, state.time), decoded)
    recorder = Recorder(Log(database.open_for_writing(log), log.name))
    with recorder.transaction():
        for state.golem in golems:
            recorder.restore(freeze(state))
    database.close_for_writing(recorder.archive.log.database)


@contextlib.contextmanager
def new_home():
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Bardo(folder)) as bardo:
        yield bardo


def cpu_s(process):
    """Of all its threads. Linux only."""
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def judge(what, figure, target, is_met):
    print(f"{what}: {figure} (target: {target}){'' if is_met else '  MISSED'}")
    return is_met
