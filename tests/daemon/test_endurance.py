"""Quick versions of the long benchmarks, and the pitfalls of ZeroMQ, msgpack and SQLite."""

import contextlib
import gc
import json
import math
import sys
import time

import msgpack
import pytest
import structlog
import zmq
import zmq.asyncio

from bardo_cli.hosting.viewer import in_background
from bardo_daemon.daemon import open_daemon
from bardo_daemon.ingest import state_rollback
from bardo_daemon.signals.refresher import SignalRefresher
from bardo_daemon.store import database, world_checkpoints
from bardo_proto import Emitter, wire
from bardo_proto.transport import sockets
from bardo_viewer.atlas.selection import selection_of
from bardo_viewer.link.daemon_link import Link
from bardo_viewer.model.history import KEPT
from bardo_viewer.state import ViewerState
from benchmarks import faults, kills, soak
from tests.support.forked import ForkedBardo
from tests.support.ledger import varied_event
from tests.support.logs import START, Life, decision, jsonl, mood
from tests.support.processes import eventually

QUIET = structlog.wrap_logger(structlog.ReturnLogger())


def test_after_faults_of_every_kind_viewer_daemon_and_log_agree(monkeypatch):
    monkeypatch.setattr(faults, "Bardo", ForkedBardo)
    assert len([kind for kind, count in faults.simulate(1, blows=7).items() if count]) == 9


def test_kills_under_load_lose_and_repeat_nothing(monkeypatch):
    monkeypatch.setattr(kills, "Bardo", ForkedBardo)
    assert kills.survive(cycles=3, seed=1) > 0


@contextlib.contextmanager
def daemon_and_viewer(home):
    stage = ViewerState()
    with (
        open_daemon(home, QUIET) as server,
        in_background(server.run, server.stop),
        contextlib.closing(Link(stage, home.address, None)) as link,
    ):
        yield stage, link


def test_a_long_stream_leaves_no_objects_behind_in_daemon_or_viewer(bardo, monkeypatch):
    # What the signals hold at a moment varies by more than a leak would show; it has its own test.
    monkeypatch.setattr(SignalRefresher, "turn", lambda self, now: 60.0)
    # So do the rows kept for a rollback, and those that wait for the world's fold.
    monkeypatch.setattr(state_rollback, "MAX_TRAIL_BYTES", 0)
    monkeypatch.setattr(world_checkpoints, "_MOST_WAITING", 1)

    def watch():
        link.poll(time.monotonic())
        stage.lead.step(time.monotonic())

    def objects_after(start, end):
        soak.pour(bardo.home.address, start, end - 1, watch, events_per_run=5000)
        # The daemon still holds its last batch, and chance would decide how large that is.
        soak.pour(bardo.home.address, end - 1, end, watch)
        eventually(lambda: watch() or (stage.snapshot and stage.snapshot.events == end))
        eventually(lambda: watch() or not stage.lead.waiting)
        # How much of the history is in hand varies, by more than a leak would show.
        assert len(stage.history.below(math.inf)) < 4 * KEPT
        stage.history.cut_after(0)
        selection_of.cache_clear()  # it keeps the last two scenes, and so their history
        gc.collect()
        return sys.getallocatedblocks()

    with daemon_and_viewer(bardo.home) as (stage, link):
        early, late = objects_after(0, 10_000), objects_after(10_000, 60_000)
    # One event in twenty is a decision: keeping anything of each would be twice this.
    assert late - early < 50_000 / 20 / 2


def test_no_socket_has_a_heartbeat_conflates_or_lingers_and_none_is_asyncios(bardo):
    def sockets_now():
        # isinstance raises on a weak proxy whose object has gone.
        return {each for each in gc.get_objects() if issubclass(type(each), zmq.Socket)}

    before = sockets_now()
    with daemon_and_viewer(bardo.home), Emitter(connect=bardo.home.path) as emitter:
        emitter.emit(decision("x"))
        assert emitter.flush(30)
        opened = [socket for socket in sockets_now() - before if not socket.closed]
        assert {socket.type for socket in opened} == {zmq.XPUB, zmq.ROUTER, zmq.SUB, zmq.DEALER}
        found = {
            (isinstance(s, zmq.asyncio.Socket), s.heartbeat_ivl, s.conflate, s.linger)
            for s in opened
        }
    assert found == {(False, 0, 0, 0)}


def test_one_unreadable_message_costs_only_itself(bardo):
    bardo.daemon()
    good = wire.pack(wire.Batch("run", 1, time.time(), [(time.time(), jsonl(decision("x")))]))
    bad = [good[:-3], good + b"\x00", b"\xdd\xff\xff\xff\xff", b"\x91" * 100_000, b"", b"\xa1\xff"]
    with (
        zmq.Context() as context,
        sockets.connect(context, zmq.DEALER, bardo.home.address, "ingest") as socket,
    ):
        socket.rcvtimeo = 30_000
        for message in (*bad, good):
            socket.send(message)
        kinds = [msgpack.unpackb(socket.recv())["m"] for _ in range(len(bad) + 1)]
    assert kinds == ["failure"] * len(bad) + ["ack"]


def test_all_that_is_packed_has_string_keys_and_no_integer_too_large():
    awkward = [decision("x", id=20 * 10**18, tick=10**30), mood(0, 0, 0, emotion="x")]
    life = Life(*enumerate([*map(varied_event, range(1200)), *awkward]))
    queries = wire.GetStatus(), wire.GetState("golem", START + 1300), wire.GetHistory("golem")
    packed = [wire.pack(life.queries.ask(query)) for query in (*queries, wire.GetChart("golem"))]
    assert [msgpack.unpackb(each)["m"] for each in packed] == [
        "status",
        "state",
        "history",
        "chart",
    ]
    [*_, (checkpoint,)] = life.recorder.archive.log.database.execute(
        "SELECT state FROM checkpoints"
    )
    assert msgpack.unpackb(checkpoint, strict_map_key=True)["events"] == 1000


@pytest.mark.parametrize("written", ["NaN", "Infinity", "-Infinity", "1e999"])
def test_a_number_that_is_not_finite_never_reaches_the_log(bardo, written):
    with daemon_and_viewer(bardo.home), Emitter(connect=bardo.home.path) as emitter:
        emitter.emit(json.dumps(mood(0.25, 0, 0)).replace("0.25", written))
        assert not emitter.flush(30)
        assert (emitter.stats.refused, emitter.stats.stored) == (1, 0)


def test_a_commit_is_synced(tmp_path):
    with contextlib.closing(database.open_for_writing(tmp_path / "log")) as log:
        asked = ("journal_mode", "synchronous", "fullfsync")
        assert [log.execute(f"PRAGMA {name}").fetchone()[0] for name in asked] == ["wal", 2, 1]
