"""A wrong time harms only its own event."""

import random
from itertools import pairwise

import pytest

from bardo_daemon.common.steady_clock import DOUBT_S, SteadyClock
from bardo_daemon.files.recording import Recording
from bardo_daemon.ingest import cache_writer
from bardo_daemon.store import world_checkpoints
from bardo_proto import wire
from tests.support.live import Live, assert_caches_follow_from_rows
from tests.support.lives import random_life
from tests.support.logs import START, decision, jsonl

DAY, YEAR = 86_400, 365 * 86_400


def at(seconds, **more):
    return decision("x", timestamp=START + seconds, **more)


def opened(tmp_path, events):
    (tmp_path / "file").write_bytes(jsonl(*events))
    recording = Recording([tmp_path / "file"], None, lambda _: None)
    while recording.index(60):
        pass
    return recording.archive


def times_in(archive, golem="golem"):
    return [row.time - START for row in archive.log.rows(golem, 0)]


@pytest.mark.parametrize("error_s", [120, 1800, 10 * YEAR, -1800, -10 * YEAR])
@pytest.mark.parametrize("wrong", [[0], [5], [5, 6, 7], [3, 12], [16]])
@pytest.mark.parametrize("way", ["file", "emit", "emit, one by one"])
def test_wrong_rows_in_a_file_leave_the_others_their_times(tmp_path, way, wrong, error_s):
    events = [at(10 * n + error_s * (n in wrong)) for n in range(20)]
    if way == "file":
        archive = opened(tmp_path, events)
    else:
        live = Live()
        live.now, archive = START + 30 * DAY, live.archive
        for batch in [events] if way == "emit" else zip(events):
            live.send(*batch, relayed=True)
    right = [n for n in range(20) if n not in wrong]
    assert [times_in(archive)[n] for n in right] == [10 * n for n in right]
    assert_caches_follow_from_rows(archive)


@pytest.mark.parametrize("seed", range(4))
def test_caches_stay_true_through_redating_and_failed_writes(seed, monkeypatch):
    monkeypatch.setattr(cache_writer, "CHECKPOINT_EVERY_EVENTS", 25)
    monkeypatch.setattr(world_checkpoints, "_LEAST_ROWS_APART", 40)
    monkeypatch.setattr(world_checkpoints, "_LEAST_WAITING", 8)
    chance, live = random.Random(seed), Live(most_awake=2)
    live.now = START + 30 * DAY
    for seconds, event in random_life(seed, 400):
        error_s = chance.choice([0] * 12 + [20, 5000, DAY, -DAY])
        event |= {"timestamp": START + seconds + error_s, "golem_id": chance.choice("aaab")}
        if chance.random() < 0.1:
            live.log.database.execute("PRAGMA max_page_count = 1")
            live.send(event, decision("x" * 300_000, golem_id="large"), relayed=True)
            live.log.database.execute("PRAGMA max_page_count = 1000000")
            live.now += 5
            live.ingest.tend(live.now)
        else:
            live.send(event, relayed=True)
    assert live.recorder.redatings > 5
    assert all(a <= b for golem in "ab" for a, b in pairwise(live.times(golem)))
    assert_caches_follow_from_rows(live.archive)


def test_rows_that_came_on_time_are_never_moved_by_an_old_file():
    live = Live()
    live.send(at(0), relayed=True)
    live.send(*(at(n - DAY) for n in range(50)), relayed=True)
    assert set(live.times()) == {0}


def test_a_clock_that_is_set_back_for_good_moves_no_earlier_row_of_a_file(tmp_path):
    seconds = [*range(0, 4000, 100), *range(400, 9000, 100)]
    assert times_in(opened(tmp_path, map(at, seconds)))[:40] == seconds[:40]


@pytest.mark.parametrize("relayed", [False, True])
def test_one_old_event_does_not_backdate_the_undated_ones(relayed):
    live = Live()
    for event in (at(-DAY), decision("x"), decision("x")):
        live.send(event, relayed=relayed)
        live.now += 1
    assert live.times() == [-DAY, 1, 2]


@pytest.mark.parametrize("wrong", [[0], [1], [1, 2], [0, 2, 4], [1, 3, 5]])
def test_undated_events_in_a_pipe_do_not_follow_a_row_that_is_dated_ahead(wrong):
    live = Live()
    for second in range(7):
        live.send(at(second + 1800) if second in wrong else decision("x"), relayed=True)
        live.now += 1
    assert live.times() == list(range(7))
    assert live.queries.now("golem") == live.now
    assert live.recorder.redatings == 1
    assert_caches_follow_from_rows(live.archive)


@pytest.mark.parametrize("blip_s", [30, 3600, YEAR])
@pytest.mark.parametrize("lasts_s", [1, 100])
def test_rows_from_a_blip_ahead_get_their_true_times(blip_s, lasts_s):
    live = Live()
    for second in range(lasts_s + 6):
        is_ahead = 3 <= second < 3 + lasts_s
        live.now = START + second + blip_s * is_ahead
        live.send(decision("x"), *[decision("y", golem_id="brief")] * is_ahead)
    # The second between the last reading and the return cannot be told from the step.
    assert live.times() == pytest.approx(range(lasts_s + 6), abs=1)
    assert live.times()[-3:] == [lasts_s + 3, lasts_s + 4, lasts_s + 5]
    assert live.queries.now("brief") == live.now
    assert world_checkpoints.refold(live.log, world_checkpoints.LAST).clock == live.now
    assert_caches_follow_from_rows(live.archive)


def test_a_blip_that_ended_while_the_daemon_was_down_is_mended_by_the_next_event():
    live = Live()
    for live.now in (START, START + YEAR, START + YEAR + 1):
        live.send(decision("x"))
    live.restart()
    live.now = START + 10
    live.send(decision("x"), run="next")
    assert live.times() == [0, 9, 10, 10]
    assert_caches_follow_from_rows(live.archive)


@pytest.mark.parametrize("blip_s", [YEAR, -YEAR, 600, -600])
def test_a_blip_of_the_producers_clock_changes_nothing(blip_s):
    live = Live()
    for second in range(6):
        live.now, theirs = START + second, second + blip_s * (second == 2)
        live.send(at(theirs), clock=START + theirs)
    assert live.times() == [0, 1, 2, 3, 4, 5]


def test_under_a_clock_that_is_far_behind_no_row_moves_and_time_runs_on():
    live = Live()
    live.send(decision("x"))
    live.restart()
    for live.now in (1000, 1001, 1002):
        live.send(decision("x"), run="next")
    assert live.times() == [0, 0, 1, 2]
    assert world_checkpoints.refold(live.log, world_checkpoints.LAST).clock == START + 2


def test_silence_is_noticed_though_the_last_row_lies_in_the_future():
    live = Live()
    live.send(decision("x"))
    live.now -= DAY
    live.queries.now("golem")
    live.now += 400
    assert live.queries.ask(wire.GetState("golem", live.queries.now("golem"))).snapshot.silent


def test_the_world_runs_on_after_a_golem_whose_only_row_is_far_ahead(tmp_path):
    events = [at(0), at(10 * YEAR, golem_id="lost"), at(10), at(20), at(30)]
    clocks = [
        world_checkpoints.refold(opened(tmp_path, events).log, row).clock for row in (3, 4, 5)
    ]
    assert [later - earlier for earlier, later in pairwise(clocks)] == [10, 10]


def test_the_daemons_clock_doubts_a_step_back_unless_it_is_a_return():
    elapsed, error = 0.0, 0.0
    clock = SteadyClock(lambda: START + elapsed + error, lambda: elapsed)
    readings = []
    for elapsed, error in enumerate([0, -YEAR, 0, YEAR, 0, -60]):  # noqa: B007 (the clock reads them)
        readings.append(clock() - START - elapsed)
    assert readings == [0, 0, 0, YEAR, 0, 0]
    elapsed += DOUBT_S
    assert clock() == START + elapsed - 60
