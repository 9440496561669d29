import itertools
import random
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from bardo_daemon.files.recording import Recording
from bardo_daemon.ingest import cache_writer
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.retention import stale_key_cleanup
from bardo_daemon.retention import start as feature
from bardo_daemon.retention.prune import cut_oldest
from bardo_daemon.share.log_range import LogRange
from bardo_daemon.store import database, row_export
from bardo_proto import Emitter, wire
from bardo_proto.errors import BardoError
from bardo_sim.life_stream import Simulation
from bardo_viewer.frontends.single_frame import draw_still
from bardo_viewer.model.preferences import Preferences
from tests.daemon.retention.support import DAY, Disk, bytes_on_disk, faults_of, filler, rows_of
from tests.support.logs import START, decision, mood
from tests.support.processes import eventually


def seen(queries, golem, time):
    snapshot = queries.ask(wire.GetState(golem, time)).snapshot
    canvas = draw_still(queries.ask, snapshot, (100, 32), Preferences())
    return snapshot, canvas.text(), canvas.ink.tobytes(), canvas.paper.tobytes()


def cut(disk, through, limit):
    with database.transaction(disk.database):
        return cut_oldest(disk.recorder.archive, through, limit)


@pytest.mark.parametrize("seed", range(4))
def test_what_remains_replays_from_its_first_moment(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(cache_writer, "CHECKPOINT_EVERY_EVENTS", 37)
    chance, whole, pruned = random.Random(seed), Disk(tmp_path / "a"), Disk(tmp_path / "b")
    lives = {
        name: list(itertools.islice(Simulation(seed=seed + count, name=name).events(), count))
        for name, count in (("ann", 900), ("bob", 500), ("quiet", 60))
    }
    # On a coarse clock, many events share a time.
    tick_ms = chance.choice([1, 1000]) if seed % 2 else 20_000
    for event in itertools.chain(*lives.values()):
        event.timestamp -= event.timestamp % tick_ms
    events = sorted(itertools.chain(*lives.values()), key=lambda event: event.timestamp)
    for disk in (whole, pruned):
        disk.send(events)
    through = chance.randrange(400, 1200)
    while cut(pruned, through, chance.randrange(1, 120)):
        pass
    assert pruned.positions() == list(range(through + 1, len(events) + 1))
    assert faults_of(pruned.home.log) == []

    items = [*pruned.log.bases(None), *rows_of(pruned.home.log)]
    (tmp_path / "export").write_bytes(b"\n".join(map(row_export.write, items)))
    moments = [
        (golem.name, time)
        for golem in pruned.queries.ask(wire.GetStatus()).golems
        for time in (golem.start, golem.start + 0.4, chance.uniform(golem.start, golem.end + 1))
    ]
    expected = [seen(whole.queries, *moment) for moment in moments]
    assert [seen(pruned.queries, *moment) for moment in moments] == expected
    for table in database.CACHE_TABLES:
        pruned.database.execute(f"DROP TABLE {table}")
    for path in (pruned.close(), tmp_path / "export"):
        recording = Recording([path], None, pytest.fail)
        recording.index(60)
        queries = QueryHandler(recording.archive)
        assert [seen(queries, *moment) for moment in moments] == expected


@pytest.mark.parametrize(("batch", "size"), [(40, 400), (2000, 150), (3, 10_000)])
def test_the_files_stay_within_the_limit_however_fast_events_come(tmp_path, batch, size):
    disk, limit, sizes = Disk(tmp_path, keep_size=2_000_000), 2_000_000, []
    while disk.recorder.position * size < limit:
        events = [decision("Hold.", padding="x" * size)] * batch
        disk.send(events, golem=f"golem {len(sizes) % 3}")
        disk.now += 0.5
        disk.turn()
        sizes.append(bytes_on_disk(disk.home))
    assert limit * 0.7 < max(sizes) <= limit
    assert disk.positions()[0] > 1 and len(disk.positions()) * size > limit / 10
    assert faults_of(disk.home.log) == []


def test_a_lower_limit_shrinks_the_file_a_slice_at_a_time(tmp_path):
    disk = Disk(tmp_path)
    disk.fill(6000)
    assert bytes_on_disk(disk.home) > 3_000_000
    disk.limit(keep_size=1_000_000)
    assert disk.turn() == 0
    assert disk.positions()[0] == feature.SLICE_ROWS + 1
    disk.settle()
    assert 600_000 < bytes_on_disk(disk.home) <= 1_000_000
    assert disk.said("pruned")[0]["rows"] == disk.positions()[0] - 1


def test_a_reader_that_pruning_overtakes_is_told(tmp_path):
    disk = Disk(tmp_path)
    disk.fill(3000)
    items = LogRange(disk.queries.ask, disk.queries.ask(wire.GetStatus()).golems).items()
    next(items)
    while cut(disk, 2500, 2000):
        pass
    with pytest.raises(BardoError, match="pruned before they were read"):
        list(items)


def test_a_playback_that_pruning_overtakes_goes_on_from_the_new_start(tmp_path):
    disk = Disk(tmp_path)
    for second in range(9):
        disk.now += 1
        disk.send([decision(str(second))])
    player = disk.queries.player(disk.queries.ask(wire.Play("golem")).stream)
    player.advance(1.5)
    cut(disk, 6, 100)
    assert [announced.cue.text for announced in player.advance(1)] == ["6", "7"]
    assert player.snapshot(300).events == 8


def test_a_log_that_cannot_shrink_says_so_and_stops_growing(tmp_path):
    disk = Disk(tmp_path)
    disk.fill(3000)
    disk.database.executescript("PRAGMA auto_vacuum = NONE; VACUUM")
    disk.limit(keep_size=500_000)
    disk.settle()
    before = disk.retention.space.file_bytes
    for _ in range(10):
        disk.settle()
        disk.fill(300)
    assert disk.said("cannot shrink") and disk.retention.space.file_bytes == before


def test_a_limit_that_base_states_alone_exceed_is_warned_of(tmp_path):
    disk = Disk(tmp_path, keep_size=300_000)
    for _ in range(2):
        disk.fill(50, size=8000)
        disk.settle()
    assert len(disk.said("no room for events")) == 1


def test_a_size_without_its_unit_is_refused(tmp_path):
    with pytest.raises(BardoError, match="at least"):
        Disk(tmp_path, keep_size=500)


def test_rows_age_from_their_arrival_and_a_quiet_golem_keeps_its_state(tmp_path):
    disk = Disk(tmp_path, keep_age=7 * DAY)
    disk.send([mood(0.5, 0.5, 0.5, timestamp=(START - 900 * DAY) * 1000)], golem="quiet")
    before = seen(disk.queries, "quiet", START)
    for day in range(10):
        disk.send([decision("Again.")])
        disk.settle(DAY - 1)
        assert (1 in disk.positions()) == (day < 7)
    assert disk.positions() == list(range(5, 12))
    assert seen(Disk(disk.close().parent).queries, "quiet", START) == before


@pytest.mark.parametrize("restart", [False, True])
def test_a_clock_that_jumps_forward_and_is_put_right_prunes_nothing(tmp_path, restart):
    disk = Disk(tmp_path, keep_age=7 * DAY)
    disk.fill(100)
    disk.settle()
    disk.now += 3650 * DAY
    disk.fill(5)
    if restart:
        disk.limit(keep_age=7 * DAY)
    for _ in range(20):
        disk.settle(3600)
    disk.now -= 3650 * DAY
    disk.fill(5)
    disk.settle(2 * DAY)
    assert len(disk.positions()) == 110
    disk.settle(7 * DAY)
    assert disk.positions() == []


def test_a_clock_that_jumps_back_and_is_put_right_prunes_nothing(tmp_path):
    disk = Disk(tmp_path, keep_age=7 * DAY)
    disk.fill(100)
    disk.now -= 3650 * DAY
    disk.fill(5)
    disk.settle(3600)
    disk.now += 3650 * DAY
    for _ in range(3):
        disk.settle(DAY)
    assert len(disk.positions()) == 105


def test_a_long_stop_is_believed_once_the_clock_has_held(tmp_path):
    disk = Disk(tmp_path)
    disk.fill(100)
    disk.now += 30 * DAY
    disk.limit(keep_age=7 * DAY)
    disk.settle()
    assert len(disk.positions()) == 100
    disk.settle(DAY + 1)
    assert disk.positions() == []


def test_a_note_outlasts_its_event_and_the_journal_says_so(tmp_path):
    disk = Disk(tmp_path, keep_age=DAY)
    disk.fill(400)
    note = wire.Bookmark("golem", 200, START, "It turned here.")
    with disk.recorder.transaction():
        disk.recorder.restore(note)
    disk.settle()
    disk.settle(2 * DAY)
    assert (disk.positions(), disk.log.bookmarks(None)) == ([], [note])
    assert [line["note"] for line in disk.said("bookmark")] == [note.note]


def test_each_golems_latest_keys_outlast_their_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(stale_key_cleanup, "KEPT_KEYS", 50)
    monkeypatch.setattr(stale_key_cleanup, "PAGE", 30)
    disk, runs = Disk(tmp_path, keep_age=DAY), itertools.count()

    def relay(golem, numbers):
        tags = [wire.Tag(f"{golem} {number} 0", str(number)) for number in numbers]
        origin = wire.Origin("runtime", golem, tags)
        disk.send(filler(len(tags)), str(next(runs)), 1, golem=golem, origin=origin)

    relay("quiet", range(20))
    relay("busy", range(500))
    disk.settle()
    disk.settle(2 * DAY)
    assert disk.database.execute("SELECT count(*) FROM seen_keys").fetchone() == (70,)
    assert (disk.positions(), disk.log.cursor("runtime", "quiet")) == ([], "19")
    relay("quiet", range(20))
    relay("busy", range(450, 501))
    assert disk.positions() == [521]


def test_old_runs_are_forgotten_but_not_their_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(stale_key_cleanup, "KEPT_RUNS", 3)
    disk, events = Disk(tmp_path, keep_age=DAY), [decision("x"), mood(None, 0, 0)]
    for run in ("dropper", "talker", *map(str, range(20))):
        disk.send(events, run, 1, dropped=7 * (run == "dropper"))
    disk.settle()
    disk.now += DAY / 2
    disk.send(events, "0", 3)
    disk.settle(DAY / 20)
    disk.send(events[1:], "talker", 3)
    losses = disk.log.losses()
    disk.uptime += DAY
    disk.settle(DAY * 0.6)
    names = {name for (name,) in disk.database.execute("SELECT name FROM sources")}
    assert names == {"", "dropper", "talker", "0", "17", "18", "19"}
    assert disk.log.losses() == losses == (24, 7, 0, 0)
    disk.send(events, "19", 1)
    assert (disk.positions(), faults_of(disk.home.log)) == ([23], [])


def test_a_failed_prune_is_reported_once_and_tried_again(tmp_path):
    disk = Disk(tmp_path)
    disk.fill(3000)
    disk.limit(keep_size=500_000)
    disk.database.execute(
        "CREATE TEMP TRIGGER t BEFORE DELETE ON rows BEGIN SELECT raise(FAIL, 'no room'); END"
    )
    start = disk.recorder.archive.start("golem")
    assert [disk.turn() for _ in range(3)] == [1, 1, 1]
    assert [line["cause"] for line in disk.said("cannot prune")] == ["no room"]
    assert (len(disk.positions()), disk.recorder.archive.start("golem")) == (3000, start)
    disk.database.execute("DROP TRIGGER t")
    disk.settle()
    assert disk.said("pruning again") and bytes_on_disk(disk.home) <= 500_000


def test_a_damaged_cue_does_not_stop_pruning(tmp_path):
    disk = Disk(tmp_path, keep_age=DAY)
    disk.fill(100)
    disk.database.execute("UPDATE cues SET cue = x'c1'")
    disk.settle()
    disk.settle(2 * DAY)
    assert disk.positions() == []


def recover_from_a_full_disk(folder):
    disk = Disk(folder, keep_age=DAY)
    disk.settle()
    while disk.ingest.recording:
        disk.fill(100, size=2000)
        disk.settle()
    full_at = disk.recorder.position
    with pytest.raises(OSError, match="space"):
        Path(folder, "other").write_bytes(bytes(1 << 20))
    disk.settle(2 * DAY)
    disk.settle(10)
    disk.fill(100)
    assert disk.said("cannot prune") and disk.ingest.recording
    assert disk.positions() == list(range(full_at + 1, full_at + 101))


def test_pruning_frees_a_disk_that_is_really_full(tmp_path):
    small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=20m none "$0" && exec "$@"']
    if sys.platform != "linux" or subprocess.run([*small_disk, tmp_path, "true"]).returncode:
        pytest.skip("a process cannot have a small file system of its own here")
    source = f"import {__name__} as t; t.recover_from_a_full_disk({str(tmp_path)!r})"
    command = [*small_disk, tmp_path, sys.executable, "-c", source]
    subprocess.run(command, cwd=Path(__file__).parents[3], check=True)


def test_a_daemon_killed_while_it_prunes_leaves_a_sound_log(bardo):
    disk = Disk(bardo.home.path)
    disk.fill(12_000, size=60)
    expected, oldest = disk.queries.ask(wire.GetState("golem", disk.now)), 1
    disk.close()

    def first_position():
        with sqlite3.connect(f"file:{bardo.home.log}?mode=ro", uri=True) as reader:
            return reader.execute("SELECT min(position) FROM rows").fetchone()[0]

    for _ in range(2):
        daemon = bardo.daemon("--keep-size", 400_000)
        eventually(lambda since=oldest: first_position() > min(since, 10_000))
        daemon.kill()
        daemon.wait()
        oldest = first_position()
        assert faults_of(bardo.home.log) == []
        queries = QueryHandler(Recording([bardo.home.log], None, pytest.fail).archive)
        assert queries.ask(wire.GetState("golem", disk.now)) == expected
        queries.archive.log.database.close()


def test_without_a_limit_everything_is_kept_and_with_one_it_is_not(bardo):
    disk = Disk(bardo.home.path, now=START - 900 * DAY)
    disk.fill(50)
    disk.close()
    for limit, rows in (([], 51), (["--keep-age", "0.2s"], 0)):
        daemon = bardo.daemon(*limit)
        with Emitter(connect=bardo.home.path) as emitter:
            emitter.emit(decision("Now."))
        eventually(lambda rows=rows: len(rows_of(bardo.home.log)) == rows)
        daemon.terminate()
        assert daemon.wait() == 0
    assert bardo.json("state")["events"] == 52
    assert [path.name for path in bardo.home.path.glob("log*")] == ["log.bardo"]
