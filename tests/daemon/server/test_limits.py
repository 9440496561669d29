"""Every bound that ingest enforces, and the counts of what fell outside."""

import contextlib
import itertools
import json
import random
import time
from functools import partial

import msgspec
import pytest
import structlog
import zmq

from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.state import newborn
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.server import ingest_socket
from bardo_daemon.server.feed_socket import FeedSocket
from bardo_daemon.store import database
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.events import decode
from bardo_proto.transport import sockets
from bardo_proto.transport.home import Home
from bardo_proto.transport.outbox import Outbox
from bardo_proto.transport.send_queue import Policy, new_run
from bardo_proto.wire.outage_previews import Unstored, read_answer, read_offer
from tests.support.logs import START, clocks, decision, jsonl, marker, mood, stamped, vote
from tests.support.processes import eventually


class Bench:
    """This is a watched daemon's ingest on real sockets, whose turns we take ourselves."""

    def __init__(self, context):
        self.log = Log(database.open_scratch(), "log")
        self.ingest = Ingest(Recorder(self.log), structlog.wrap_logger(structlog.ReturnLogger()))
        self.queries = QueryHandler(self.ingest.archive, live=(self.ingest, time.time))
        self._context, self._opened = context, []
        self._socket = self._open(zmq.ROUTER)
        self._socket.rcvhwm = 8
        self._socket.bind("inproc://ingest")
        self._publisher = self._open(zmq.XPUB)
        self._publisher.bind("inproc://feed")
        self._feed = feed = FeedSocket(self._publisher, self.queries)
        self.turn = ingest_socket.IngestSocket(self._socket, self.ingest, self.queries, feed).turn
        self._viewer = self._open(zmq.SUB)
        self._viewer.connect("inproc://feed")
        self.set_watched(True)

    def set_watched(self, is_watched):
        change = self._viewer.subscribe if is_watched else self._viewer.unsubscribe
        change(wire.topic("frame", wire.live_stream("golem")))
        assert self._publisher.poll(5000)
        self._feed.read_subscriptions()

    def _open(self, kind):
        self._opened.append(sockets.open_socket(self._context, kind))
        return self._opened[-1]

    def producer(self):
        socket = self._open(zmq.DEALER)
        socket.sndhwm = 2
        socket.connect("inproc://ingest")
        return socket

    def answer(self, socket):
        for _ in range(1000):
            self.turn()
            if socket.poll(0):
                return read_answer(socket.recv())
        pytest.fail("no answer")

    def exchange(self, message):
        socket = self.producer()
        socket.send(message)
        return self.answer(socket)

    @property
    def status(self):
        return self.queries.ask(wire.GetStatus())


@pytest.fixture
def bench():
    context = zmq.Context()
    yield Bench(context)
    context.destroy(linger=0)


def batch(events, first=1, run="run", **more):
    items = [(time.time(), msgspec.json.encode(event)) for event in events]
    return wire.pack(wire.Batch(run, first, time.time(), items, **more))


@pytest.mark.parametrize(
    ("flood", "most_in_a_turn"),
    [([mood(0, 0, 0)] * 2000, ingest_socket.TURN_WORK + 100), ([decision("x" * 900_000)] * 12, 1)],
)
def test_a_large_batch_is_stored_a_little_in_each_turn(bench, flood, most_in_a_turn):
    socket, counts = bench.producer(), [0]
    socket.send(batch([{"no": "type"}, *flood[2:], {"no": "type"}]))
    while not socket.poll(0):
        bench.turn()
        counts.append(bench.status.events)
    assert max(b - a for a, b in itertools.pairwise(counts)) <= most_in_a_turn
    ack = read_answer(socket.recv())
    assert (ack.through, [number for number, _ in ack.refused]) == (len(flood), [1, len(flood)])
    assert counts[-1] == len(flood) - 2


def test_with_no_frame_to_hold_up_a_turn_is_longer_but_still_ends(bench):
    bench.set_watched(False)
    bench.producer().send(batch([mood(0, 0, 0)] * 2000))
    bench.producer().send(batch([mood(0, 0, 0)] * 2000, run="other"))
    bench.turn()
    assert bench.status.events == 3000


def test_a_flood_does_not_keep_another_producer_waiting(bench):
    loud, quiet = bench.producer(), bench.producer()
    loud.send(batch([mood(0, 0, 0)] * 2000))
    bench.turn()
    quiet.send(batch([decision("Hold.")], run="quiet"))
    bench.turn()
    bench.turn()
    assert (bool(quiet.poll(0)), bool(loud.poll(0))) == (True, False)


def test_a_flood_that_waits_for_no_answer_is_pushed_back_and_loses_nothing(bench, monkeypatch):
    monkeypatch.setattr(ingest_socket, "MAX_HELD_BATCHES", 4)
    loud, quiet, sent = bench.producer(), bench.producer(), 0
    for _ in range(10):
        with contextlib.suppress(zmq.Again):
            while True:
                loud.send(batch([mood(0, 0, 0)] * 300, sent + 1), zmq.NOBLOCK)
                sent += 300
        assert sent - bench.status.events <= 300 * (4 + 8 + 2 + 1)
        bench.turn()
    quiet.send(batch([decision("Hold.")], run="quiet"))
    assert bench.answer(quiet).through == 1
    assert bench.status.events < sent
    while not bench.turn():
        pass
    assert (bench.status.events, bench.status.missing) == (sent + 1, 0)


@pytest.mark.parametrize("dropped", [0, 7])
@pytest.mark.parametrize("crosses_its_ack", [False, True])
def test_a_resend_is_not_worked_through_again(bench, dropped, crosses_its_ack):
    socket, message = bench.producer(), batch([{"no": "type"}, *[mood(0, 0, 0)] * 1999])
    socket.send(message)
    while crosses_its_ack and not socket.poll(0):
        bench.turn()
    socket.send(wire.pack(msgspec.structs.replace(read_offer(message), dropped=dropped)))
    acks = [bench.answer(socket)]  # after one more turn, if the first is waiting already
    acks += [read_answer(message) for [message] in sockets.drain(socket, 9)]
    assert acks == [wire.Ack("run", 2000, acks[0].refused)] * (1 + crosses_its_ack)
    assert [number for number, _ in acks[0].refused] == [1]
    assert bench.turn() > 0
    assert (bench.status.events, bench.status.refused, bench.status.dropped) == (1999, 1, dropped)


def test_a_resend_is_told_how_much_is_stored_so_far(bench):
    socket, message = bench.producer(), batch([{"no": "type"}, *[mood(0, 0, 0)] * 1999])
    socket.send(message)
    bench.turn()
    stored = bench.status.events
    socket.send(message)
    so_far, whole = bench.answer(socket), bench.answer(socket)
    assert 1 < so_far.through == stored + 1 < whole.through == 2000
    assert so_far.refused == whole.refused and len(whole.refused) == 1


def test_a_producer_sees_progress_within_one_slow_batch(tmp_path, monkeypatch):
    """`bardo run`, `bardo emit` and the trace receiver give up when they see none."""
    monkeypatch.setattr("bardo_proto.transport.outbox._RESEND_AFTER_S", 0.1)
    (address := Home.at(tmp_path).address).make_private()
    with (
        contextlib.closing(Outbox(address, new_run(None), Policy(2000, 1 << 30))) as outbox,
        zmq.Context() as context,
        sockets.open_socket(context, zmq.ROUTER) as daemon,
    ):
        for _ in range(2000):
            outbox.put(msgspec.json.encode(mood(0, 0, 0)))
        daemon.bind(address.endpoint("ingest"))

        def progresses(most, beyond):
            for sender, message in sockets.drain(daemon, 1):
                through = min(len(read_offer(message).events), most)
                daemon.send_multipart([sender, wire.pack(wire.Ack("run", through, []))])
            return outbox.progress > beyond

        for most, stored in ((100, 0), (200, 0), (2000, 2000)):
            eventually(partial(progresses, most, outbox.progress))
            assert outbox.stored == stored


def test_a_disk_that_recovers_within_a_batch_does_not_bury_its_start(bench, monkeypatch):
    monkeypatch.setattr("bardo_daemon.ingest.ingest.PROBE_EVERY_S", 0)
    socket, message = bench.producer(), batch([mood(0, 0, 0, n=n) for n in range(2000)])
    socket.send(message)
    for is_full in (False, True, False):
        bench.log.database.execute(f"PRAGMA query_only = {is_full}")
        bench.turn()
    assert isinstance(bench.answer(socket), Unstored)
    assert bench.exchange(message) == wire.Ack("run", 2000, [])
    assert [json.loads(row.raw)["n"] for row in bench.log.rows("golem", 0)] == [*range(2000)]


@pytest.mark.parametrize(
    "origin",
    [
        wire.Origin("file", "x" * 5000, [wire.Tag()]),
        wire.Origin("file", "x", [wire.Tag(key="x" * 5000)]),
        wire.Origin("file", "x", [wire.Tag(cursor="x" * 5000)]),
        wire.Origin("file", "x", []),
        wire.Origin("derived", "x", [wire.Tag()]),
    ],
)
def test_an_origin_out_of_bounds_is_turned_away(bench, origin):
    assert isinstance(bench.exchange(batch([decision("x")], origin=origin)), wire.Failure)
    assert bench.status.events == 0


def test_a_batch_that_is_too_long_is_turned_away_whole(bench):
    assert "at most 2000" in bench.exchange(batch([mood(0, 0, 0)] * 2001)).message
    assert bench.status.events == 0


def test_each_kind_of_loss_is_counted_once(bench):
    events = stamped((10, decision("x")), (9, decision("late")), (10, decision("same time")))
    # An event can take back only itself.
    tags = [wire.Tag(missing=3), wire.Tag(missing=-9), wire.Tag(), wire.Tag()]
    origin = wire.Origin("runtime", "ws", tags)
    for _ in range(2):
        bench.exchange(batch([*events, {}], dropped=2, relayed=True, origin=origin))
    status = bench.status
    assert (status.late, status.refused, status.missing, status.dropped) == (1, 1, 2, 2)


def test_a_gap_is_missing_only_where_nothing_else_explains_it(bench):
    for run, first, dropped in [("a", 1, 0), ("a", 5, 0), ("b", 1, 0), ("b", 5, 3), ("c", 9, 0)]:
        event = decision("x", sequence=100 * first)
        bench.exchange(batch([event], first, run, dropped=dropped))
    assert (bench.status.missing, bench.status.dropped) == (3, 3)


def test_an_absurd_count_does_not_overflow_the_log(bench):
    origin = wire.Origin("runtime", "ws", [wire.Tag(missing=2**64 - 1)] * 3)
    assert bench.exchange(batch([decision("x")] * 3, origin=origin)).through == 3
    assert bench.status.missing == 2**62


def test_a_producer_that_only_says_hello_leaves_no_row(bench):
    assert bench.exchange(batch([])) == wire.Ack("run", 0, [])
    assert bench.log.database.execute("SELECT count(*) FROM sources").fetchall() == [(0,)]


def test_frames_go_out_in_the_middle_of_a_batch(bardo):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(mood(0, 0, 0)))
    with (
        zmq.Context() as context,
        sockets.connect(context, zmq.SUB, bardo.home.address, "feed") as feed,
        sockets.connect(context, zmq.DEALER, bardo.home.address, "ingest") as producer,
    ):
        feed.subscribe(wire.topic("frame", "live/golem"))
        frames = (wire.read_feed(feed.recv_multipart()[1]) for _ in itertools.count())
        next(frames)
        for first in range(1, 10_000, 2000):
            producer.send(batch([mood(0, 0, 0)] * 2000, first))
        counts = (frame.snapshot.events - 1 for frame in frames)
        assert any(count % 2000 for count in itertools.takewhile(lambda n: n < 10_000, counts))


def test_an_event_over_the_sockets_limit_is_refused_and_those_behind_it_arrive(bardo):
    bardo.daemon()
    with contextlib.closing(
        Outbox(bardo.home.address, new_run(None), Policy(10, 64 << 20))
    ) as outbox:
        outbox.put(jsonl(decision("x" * (17 << 20))))
        outbox.put(jsonl(decision("behind")))
        assert outbox.flush(30)
    assert (outbox.refused, outbox.stored) == (1, 1)
    assert "longer than" in outbox.last_error


def hostile_event(chance, n):
    """Every word is new and long, and most things that are opened are never closed."""
    word = f"{n} " + "語" * 300
    ids = {"id": word, "marker_id": f"never {word}", "tier": word}
    return chance.choice(
        [
            marker(id=word, situation=word),
            decision(word * 30, verdict=word, **ids),
            {"type": "decision.token", "text": word * 30, **ids},
            {"type": "decision.token", "text": word},
            {"type": "decision.reply", "text": word * 30},
            {"type": "decision.outcome", "decision_id": word, "value": -1},
            vote(chance.choice(["melchior", "balthasar", "casper", word]), word, word),
            {"type": "heartbeat.tier_selected", "tier": "T3"},
            mood(*(chance.uniform(-1, 1) for _ in range(3)), emotion=word),
            clocks(chance.random(), chance.random(), 1, phase=word),
            {"type": "grimoire.warning", "summary": word, "is_bloodstain": True},
            {"type": "heartbeat.market_observation", "regime": word},
            {"type": "market.observation", "values": {word: 1.0}},
            {"type": word},
        ]
    )


@pytest.mark.parametrize("step_s", [0, 0.7])
def test_a_hostile_stream_leaves_the_state_bounded(step_s):
    chance, state, sizes = random.Random(1), newborn("golem", START), []
    for n in range(1, 15_001):  # the Grimoire is full within the first third
        fold(state, n, START + n * step_s, decode(msgspec.json.encode(hostile_event(chance, n))))
        if n % 20 == 0:
            sizes.append(len(msgspec.msgpack.encode(state)))
    third = len(sizes) // 3
    assert max(sizes[-third:]) < 1.1 * max(sizes[:third])
    assert max(sizes) < 768 << 10
