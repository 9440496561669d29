"""A moment has one state and one frame, however it is reached."""

import contextlib
import random

import msgspec
import numpy as np
import pytest
import structlog

from bardo_daemon.files.recording import Recording
from bardo_daemon.golem.snapshot_sampling import sample
from bardo_daemon.ingest import cache_writer
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.queries.player import Player
from bardo_daemon.store import row_export
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_viewer.frontends.single_frame import draw_still
from bardo_viewer.model.preferences import Preferences
from tests.support.lives import random_life
from tests.support.logs import START, Life

SCREENS = ("hearth", "mind", "mortality", "log")


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    monkeypatch.setattr(cache_writer, "CHECKPOINT_EVERY_EVENTS", 7)


def seen_by(queries, snapshot, screen):
    snapshot = msgspec.structs.replace(snapshot, playback=None)
    frame = draw_still(queries.ask, snapshot, (100, 34), Preferences(screen=screen))
    return snapshot, frame.planes


def asked(queries, time, screen):
    return seen_by(queries, queries.ask(wire.GetState("golem", time)).snapshot, screen)


def live(timed, time, screen, chance):
    """What a daemon shows at `time`, having taken the events so far in batches of any size."""
    logger = structlog.wrap_logger(structlog.ReturnLogger())
    ingest = Ingest(Recorder(Log(open_scratch(), "live")), logger)
    due = [(round(START + at, 6), msgspec.json.encode(e)) for at, e in timed]
    due, first = [event for event in due if event[0] <= time], 1
    while batch := due[first - 1 : first + chance.randrange(9)]:
        ingest.accept([wire.Batch("run", first, batch[-1][0], batch)], batch[-1][0])
        first += len(batch)
    archive = ingest.recorder.archive
    return seen_by(QueryHandler(archive), sample(archive.head("golem"), time), screen)


def played(life, time, screen, chance):
    """After a wander of seeks and steps, at speeds that keep changing."""
    player = Player(life.recorder.archive, "golem")
    player.seek(chance.uniform(START, time))
    player.step_event(backward=True)
    player.step_time(-0.5)
    while time - player.time > 1:
        player.speed = chance.choice([0.1, 1, 30, 1000, 1000])
        player.advance(chance.uniform(0.01, 0.5), edge=time - 0.5)
    player.advance(10, edge=time)
    return seen_by(life.queries, player.snapshot(life.queries.silence_s), screen)


def reopened(items, path):
    path.write_bytes(b"".join(row_export.write(item) + b"\n" for item in items))
    recording = Recording([path], None, pytest.fail)
    while not recording.done:
        recording.index(1)
    return contextlib.closing(recording)


@pytest.mark.parametrize("seed", range(12))
def test_every_way_to_a_moment_agrees(seed, tmp_path):
    timed, chance = random_life(seed), random.Random(seed)
    life, bare = Life(*timed), Life(*timed)
    bare.recorder.archive.log.database.execute("DELETE FROM checkpoints")
    log = life.recorder.archive.log
    with reopened(log.rows("golem", 0), tmp_path / "rows") as whole:
        for screen in SCREENS:
            time = round(START + chance.choice(timed[20:])[0] + chance.choice([0, 0.1, 2.5]), 6)
            ways = {
                "live": live(timed, time, screen, chance),
                "playing": played(life, time, screen, chance),
                "without checkpoints": asked(bare.queries, time, screen),
                "from an envelope": asked(QueryHandler(whole.archive), time, screen),
            }
            if screen != "log":  # which lists the very rows that a cut leaves out
                base = life.queries.ask(
                    wire.GetOpening("golem", time - chance.choice([0, 1, 9]))
                ).base
                with reopened([base, *log.rows("golem", base.position)], tmp_path / "cut") as cut:
                    ways["from a base state"] = asked(QueryHandler(cut.archive), time, screen)
            snapshot, frame = asked(life.queries, time, screen)
            for way, (other_snapshot, other_frame) in ways.items():
                assert other_snapshot == snapshot, way
                assert np.array_equal(other_frame, frame), (way, screen)


@pytest.mark.parametrize("seed", range(5))
def test_stepping_back_through_events_retraces_the_steps_forward(seed):
    life = Life(*random_life(seed, 60))
    player, forward = Player(life.recorder.archive, "golem"), []
    player.paused = True

    def moment():
        player.advance(1)
        return msgspec.structs.replace(player.snapshot(300), playback=None)

    while player.step_event(backward=False):
        forward.append(moment())
    assert [snapshot.position for snapshot in forward] == list(range(1, 61))
    for expected in reversed(forward[:-1]):
        assert player.step_event(backward=True)
        assert moment() == expected
    assert not player.step_event(backward=True)
