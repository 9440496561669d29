"""Steering a playback, on a virtual clock."""

import itertools
import sqlite3

import pytest

from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.store import database
from bardo_daemon.store.bookmarks import BookmarksBeside
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.events import decode
from bardo_proto.transport.client import expect
from tests.support.logs import START, Life, clocks, decision, marker, mood


class Steered:
    def __init__(self, life, **settings):
        self._queries = life.queries
        self._stream = life.queries.ask(wire.Play("golem", **settings)).stream
        self.player = life.queries.player(self._stream)

    def __call__(self, **steering):
        reply = self._queries.ask(wire.Play("golem", self._stream, **steering))
        return reply.message if isinstance(reply, wire.Failure) else reply.snapshot.time - START

    def run(self, seconds):
        return [a.cue for _ in range(round(seconds * 60)) for a in self.player.advance(1 / 60)]


@pytest.fixture
def life():
    return Life(
        (0, clocks(1, 1, 1, phase="stable")),
        (10, marker()),
        (11, decision("One.")),
        (20, clocks(1, 1, 1, phase="declining")),
        (30, mood(0, 0, 0)),
        (5000, {"type": "consciousness.flow_state_entered"}),
        (5010, marker(0.5)),
        (5020, decision("Two.")),
    )


@pytest.mark.parametrize(
    ("move", "stops"), [("notable", [10, 20, 25, 30, 5000, 5010]), ("turn", [20, 25, 30, 5000])]
)
def test_next_and_previous_visit_markers_phases_bookmarks_gaps_and_consciousness(
    life, tmp_path, move, stops
):
    life.queries = QueryHandler(
        life.queries.archive, bookmarks=BookmarksBeside(life.queries.archive.log, tmp_path / "log")
    )
    life.queries.ask(wire.SetBookmark("golem", 4, START + 25, ""))
    steer = Steered(life, paused=True)
    assert [steer(move=move) for _ in stops] == stops
    assert "no later" in steer(move=move)
    steer(at=START + 6000)
    assert [steer(move=move, by=-1) for _ in stops] == stops[::-1]
    assert "no earlier" in steer(move=move, by=-1)


def test_previous_gets_past_a_moment_that_has_only_just_played(life):
    steer = Steered(life, at=START + 22)
    assert steer(move="notable", by=-1) == 20
    steer.run(0.2)
    assert steer(move="notable", by=-1) == 10


def test_a_frame_is_a_sixtieth_of_a_second_at_the_present_speed(life):
    steer = Steered(life, at=START + 9.99, paused=True)
    assert steer(move="frame") == pytest.approx(9.99 + 1 / 60, abs=1e-5)
    assert [type(cue).__name__ for cue in steer.run(1)] == ["Marker"]
    assert steer(move="frame", by=-1) == pytest.approx(9.99, abs=1e-5)
    assert steer(speed=300, move="frame") == pytest.approx(14.99, abs=1e-5)


def test_skipping_idle_gaps_loses_no_cue_and_leaves_time_to_read(life):
    steer, times = Steered(life, skip_idle=True), {}
    for frame in range(20 * 60):
        times |= {cue.position: frame / 60 for cue in steer.run(1 / 60)}
    assert [*times] == [cue.position for cue in life.cues()]
    gaps = [b - a for a, b in itertools.pairwise(times.values())]
    assert gaps == pytest.approx([1, 2.5, 5, 2.5, 2.5], abs=0.1)


@pytest.mark.parametrize("start", [0, 10])
def test_a_loop_performs_its_first_moment_each_time(life, start):
    steer = Steered(life, at=START + 9, speed=10, loop=[START + start, START + 12])
    assert [cue.position for cue in steer.run(9)][:6] == [2, 3] * 3
    steer(loop=[])
    assert steer.run(4)[-1].position == 4


def test_a_playback_waits_at_the_edge_of_what_has_been_read(life):
    steer = Steered(life, speed=1000)
    steer.player.advance(60, edge=START + 30)
    assert steer.player.time == START + 30


@pytest.mark.parametrize(
    "steering",
    [{"speed": 0}, {"loop": [2.0, 1.0]}, {"loop": [1.0]}, {"move": "seconds", "by": float("nan")}],
)
def test_bad_steering_is_refused_and_changes_nothing(life, steering):
    steer = Steered(life, at=START + 5)
    assert isinstance(steer(at=START + 9, **steering), str)
    assert steer() == 5


def test_a_paused_replay_holds_no_read_transaction(tmp_path):
    recorder = Recorder(Log(writer := database.open_for_writing(tmp_path / "log"), "log"))

    def write(count):
        with recorder.transaction():
            for _ in range(count):
                raw, time = b'{"type":"decision.made","text":"x"}', START + recorder.position
                recorder.append(recorder.source("file", "x"), "golem", time, 0, raw, decode(raw))

    def is_blocked():
        write(1)
        return writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    write(3000)
    writer.execute("PRAGMA busy_timeout = 0")
    queries = QueryHandler(Archive(Log(database.open_for_reading(tmp_path / "log"), "log")))
    stream = queries.ask(wire.Play("golem", at=START + 1500, paused=True, move="event")).stream
    queries.player(stream).advance(1)
    expect(wire.Lines, queries.ask(wire.GetLines("golem", 1500, kind="decision")))
    expect(wire.Found, queries.ask(wire.Search("golem", "x", 1500)))
    next(under_way := queries.work_on(wire.Search("golem", "absent")))
    assert not is_blocked()
    under_way.close()
    # The check can fail: a reader that does hold on is seen.
    held = sqlite3.connect(tmp_path / "log").execute("SELECT * FROM rows")
    assert held.fetchone()
    assert is_blocked()
