import itertools
import sqlite3

import msgspec
import pytest
import structlog

from bardo_daemon.files.recording import Recording
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.store import base_state, database, row_export
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events import decode
from bardo_sim.life_stream import Simulation
from tests.support.logs import START, Life, decision, mood


@pytest.fixture
def ingest(tmp_path):
    connection = database.open_for_writing(tmp_path / "log")
    yield Ingest(Recorder(Log(connection, "log")), structlog.wrap_logger(structlog.ReturnLogger()))
    connection.close()


@pytest.fixture(scope="module")
def long_life():
    return Life.simulated(Simulation())


def send(ingest, now, *events, first=1, clock=None, handed_at=None, relayed=False):
    clock = now if clock is None else clock
    items = [(handed_at or clock, msgspec.json.encode(event)) for event in events]
    [reply], _ = ingest.accept([wire.Batch("run", first, clock, items, relayed=relayed)], now)
    return reply


def times(ingest):
    return [row.time - START for row in ingest.recorder.archive.log.rows("golem", 0)]


def at(seconds):
    return decision("x", timestamp=(START + seconds) * 1000)


def test_a_resent_event_is_stored_once_and_an_equal_one_twice(ingest):
    events = [decision("same"), mood(None, 0, 0), decision("same")]
    first, again = send(ingest, START, *events), send(ingest, START, *events)
    assert first == again
    assert (again.through, [number for number, _ in again.refused]) == (3, [2])
    send(ingest, START, *events[2:], decision("new"), first=3)
    assert len(times(ingest)) == 3
    assert ingest.recorder.archive.log.losses().refused == 1


def test_a_key_is_claimed_once_across_sources_of_its_kind(ingest):
    recorder = ingest.recorder
    for name, is_new in (("first connection", True), ("second connection", False)):
        with recorder.transaction():
            assert recorder.claim(recorder.source("runtime", name), "golem 0 1790000000") == is_new


@pytest.mark.parametrize("skew_s", [-600, 600])
def test_an_emitters_wrong_clock_changes_nothing(ingest, skew_s):
    send(ingest, START, at(skew_s), clock=START + skew_s)
    send(ingest, START + 5, decision("x"), first=2, clock=START + 5 + skew_s)
    assert times(ingest) == [0, 5]


def test_a_backlog_keeps_its_own_times(ingest):
    send(ingest, START + 600, decision("x"), at(1), handed_at=START)
    assert times(ingest) == [0, 1]
    assert ingest.clocks.now("golem", START + 600) == pytest.approx(START + 601, abs=1e-3)


@pytest.mark.parametrize("waited_s", [9, 900])
def test_a_batch_that_waited_in_a_queue_does_not_move_the_offset(ingest, waited_s):
    send(ingest, START, at(0))
    send(ingest, START + waited_s, at(1), first=2, clock=START + 1)
    assert times(ingest) == [0, 1]


@pytest.mark.parametrize("skew_s", [-600, 600])
def test_a_piped_agents_wrong_clock_is_kept_in_the_log_and_shown_on_time(ingest, skew_s):
    for index, delay_s in enumerate([0.3, 0.1, 0.4]):
        send(ingest, START + index + delay_s, at(index + skew_s), first=index + 1, relayed=True)
    assert times(ingest) == [skew_s, skew_s + 1, skew_s + 2]
    assert ingest.clocks.now("golem", START + 3.1) == pytest.approx(START + skew_s + 3, abs=1e-3)


def test_time_never_decreases_and_an_absurd_one_does_not_drag_it(ingest):
    send(ingest, START + 10, at(9), at(8), at(10**9), at(10), relayed=True)
    assert times(ingest) == [9, 9, 9, 10]


@pytest.mark.parametrize("relayed", [False, True])
@pytest.mark.parametrize(
    ("skew_s", "odd"), [(-180, decision("untimed")), (0, at(600)), (0, at(-600))]
)
def test_one_odd_timestamp_does_not_stop_a_living_agents_time(ingest, skew_s, odd, relayed):
    events = [at(skew_s), odd, *(at(skew_s + second) for second in range(2, 30))]
    for second, event in enumerate(events):
        send(ingest, START + second, event, first=second + 1, relayed=relayed)
    assert [b - a for a, b in itertools.pairwise(times(ingest)[2:])] == [1] * 27
    assert ingest.clocks.now("golem", START + 29) - START == times(ingest)[-1]


def test_a_restart_keeps_a_golems_present(ingest):
    send(ingest, START + 600, decision("x"), handed_at=START)
    restarted = Ingest(Recorder(ingest.recorder.archive.log), None)
    assert restarted.clocks.now("golem", START + 700) == START + 700


def test_a_damaged_cue_is_rebuilt():
    life = Life((0, decision("Kept.")))
    life.recorder.archive.log.database.execute("UPDATE cues SET cue = x'c1'")
    assert life.cues()[0].text == "Kept."


def test_a_full_disk_acknowledges_nothing_and_leaves_no_trace(ingest):
    send(ingest, START, mood(1, 0, 0))
    archive = ingest.recorder.archive
    before = msgspec.to_builtins(dict(archive.heads))
    large = [mood(-1, 0, 0), decision("x" * 100_000, golem_id="other")]
    archive.log.database.execute("PRAGMA max_page_count = 1")
    assert isinstance(send(ingest, START + 1, *large, first=2), wire.Failure)
    assert (ingest.recording, msgspec.to_builtins(dict(archive.heads))) == (False, before)
    archive.log.database.execute("PRAGMA max_page_count = 100000")
    ingest.tend(START + 2)
    assert send(ingest, START + 2, *large, first=2).through == 3
    assert ingest.recording
    assert [row.position for row in archive.log.page(None, 0, 10)] == [1, 2, 3]


def test_a_derived_row_is_neither_an_event_nor_a_sign_of_life():
    life = Life((0, mood(0, 0, 0)))
    with life.recorder.transaction():
        raw, source = b'{"signal":"x","inputs":[1]}', life.recorder.source("derived", "x")
        life.recorder.append(source, "golem", START + 400, START + 400, raw, None)
    assert (life.at(401).position, life.at(401).events, life.at(401).silent) == (2, 1, True)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM checkpoints",
        "UPDATE checkpoints SET state = x'c1'",
        "DROP TABLE cues",
        "UPDATE cache_version SET fold = 0; DELETE FROM cues",
    ],
)
def test_caches_can_be_thrown_away(long_life, tmp_path, damage):
    copy = sqlite3.connect(tmp_path / "copy")
    long_life.recorder.archive.log.database.backup(copy)
    assert copy.execute("SELECT count(*) FROM checkpoints").fetchone() > (0,)
    copy.executescript(damage)
    copy.close()
    recording = Recording([tmp_path / "copy"], None, pytest.fail)
    recording.index(60)
    queries = QueryHandler(recording.archive)
    assert queries.ask(wire.GetState("golem", START + 230)).snapshot == long_life.at(230)
    assert queries.ask(wire.GetHistory("golem")).cues == long_life.cues()


def test_a_log_that_opens_with_a_base_state_is_the_same_from_there_on(long_life, tmp_path):
    archive = long_life.recorder.archive
    base = base_state.freeze(archive.state_at("golem", START + 34.1))
    items = [base, *archive.log.rows("golem", base.position)]
    (tmp_path / "cut").write_bytes(b"\n".join(map(row_export.write, items)))
    recording = Recording([tmp_path / "cut"], None, pytest.fail)
    recording.index(60)
    queries = QueryHandler(recording.archive)
    for seconds in (34.1, 35, 200):
        assert queries.ask(wire.GetState("golem", START + seconds)).snapshot == long_life.at(
            seconds
        )
    assert "starts later" in queries.ask(wire.GetState("golem", START + 20)).message
    assert queries.ask(wire.GetRows()).bases == [base]


def test_a_base_state_belongs_to_the_golem_that_its_envelope_names(long_life, tmp_path):
    base = base_state.freeze(long_life.recorder.archive.head("golem"))
    (tmp_path / "cut").write_bytes(row_export.write(msgspec.structs.replace(base, golem="ann")))
    recording = Recording([tmp_path / "cut"], None, pytest.fail)
    recording.index(60)
    status = QueryHandler(recording.archive).ask(wire.GetStatus())
    assert [golem.name for golem in status.golems] == ["ann"]


def test_an_older_base_state_is_migrated_and_a_newer_one_refused(long_life, monkeypatch):
    base = base_state.freeze(long_life.recorder.archive.head("golem"))
    with pytest.raises(BardoError, match="newer"):
        base_state.thaw(msgspec.structs.replace(base, version=base.version + 1))
    monkeypatch.setitem(base_state.MIGRATIONS, base.version, lambda old: old | {"tier": "moved"})
    monkeypatch.setattr(base_state, "STATE_VERSION", base.version + 1)
    assert base_state.thaw(base).tier == "moved"


@pytest.mark.parametrize(
    ("pragma", "message"),
    [("user_version = 99", "format 99"), ("application_id = 1", "not a Bardo")],
)
def test_a_log_that_we_cannot_read_is_refused_and_left_alone(tmp_path, pragma, message):
    connection = database.open_for_writing(tmp_path / "log")
    connection.execute(f"PRAGMA {pragma}")
    database.close_for_writing(connection)
    before = (tmp_path / "log").read_bytes()
    for open_log in (database.open_for_reading, database.open_for_writing):
        with pytest.raises(BardoError, match=message):
            open_log(tmp_path / "log")
    assert (tmp_path / "log").read_bytes() == before


def test_a_playback_shows_the_same_as_a_seek(long_life):
    for _, stage in long_life.play(2, start=30, speed=100):
        seen = msgspec.structs.replace(stage.snapshot, playback=None)
        assert seen == long_life.queries.ask(wire.GetState("golem", seen.time)).snapshot


def test_history_comes_in_pages(long_life):
    whole, paged = long_life.cues(limit=1000), []
    while page := long_life.cues(limit=7, before=paged[0].entry if paged else None):
        paged = page + paged
    assert paged == whole
    assert len(whole) > 50


def test_a_row_that_a_later_version_would_refuse_still_counts():
    life = Life()
    with life.recorder.transaction():
        source = life.recorder.source("file", "x")
        raw = b'{"type":"decision.made"}'
        life.recorder.append(source, "golem", START, START, raw, decode(b'{"type":"x"}'))
    assert life.at(0).events == 1
