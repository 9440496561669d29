"""What the daemon's benchmarks share: simulated events, a fleet, and the cost of a process."""

import contextlib
import itertools
import multiprocessing
import os
import tempfile
import time
from pathlib import Path

import msgspec

from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.state import newborn
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.store import database
from bardo_daemon.store.base_state import freeze
from bardo_daemon.store.log_reader import Log
from bardo_proto import Emitter
from bardo_proto.events import decode
from bardo_sim.life_stream import Simulation
from tests.support.processes import Bardo

# After this many events, the windows in a Golem's state are full.
GROWN_AFTER = 10_000
# These bring no marker and no text, which would be taken for the ones being timed.
_WORDLESS = ("market.", "heartbeat.market", "daimon.appraisal", "grimoire.", "permit.")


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


@contextlib.contextmanager
def flooded(bardo, per_s, watched):
    """From another process: half to a second Golem, and half, wordless, to the watched one."""
    context = multiprocessing.get_context("spawn")
    begun = context.Event()
    sender = context.Process(target=_flood, args=(bardo.home.path, per_s, watched, begun))
    sender.start()
    try:
        assert begun.wait(60), "the flood did not begin"
        yield
    finally:
        sender.kill()
        sender.join()


def _flood(home, per_s, watched, begun):
    os.setsid()
    events = [msgspec.structs.replace(event, timestamp=None) for event in life(GROWN_AFTER)]
    wordless = [event for event in events if event.__struct_config__.tag.startswith(_WORDLESS)]
    pairs = zip(spoken_by(["other"], events), itertools.cycle(spoken_by([watched], wordless)))
    raws = itertools.cycle(list(itertools.chain.from_iterable(pairs)))
    with Emitter(connect=home) as emitter:
        began, sent = time.monotonic(), 0
        begun.set()
        while multiprocessing.parent_process().is_alive():
            due = int((time.monotonic() - began) * per_s)
            for raw in itertools.islice(raws, due - sent):
                emitter.emit(raw)
            sent = due
            time.sleep(0.002 if per_s else 1)


def memory_mb_of(pid, *kinds):
    """Give the sum of these lines of a process's status, such as `VmRSS`. Linux only."""
    lines = (line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return sum(int(size.split()[0]) for kind, size, *_ in lines if kind in kinds) * 1024 / 1e6


def memory_mb(process, *kinds):
    assert process.poll() is None, f"{process.args} has ended"
    return memory_mb_of(process.pid, *kinds)


def family_of(pid):
    """Give a process and all that descend from it. Linux only."""
    listed = (file.read_text().split() for file in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid, *(one for pids in listed for child in pids for one in family_of(int(child)))]


def _cpu_s(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def cpu_s(process):
    """Of all its threads. Linux only."""
    return _cpu_s(process.pid)


def family_cpu_s(process):
    return sum(map(_cpu_s, family_of(process.pid)))
