import contextlib
import json
import random
import shutil
import sqlite3

import pytest

from bardo_daemon.repair import new_file
from bardo_daemon.repair.backup import back_up
from bardo_daemon.repair.salvage import salvage
from bardo_daemon.repair.sqlite_pages import PageReader
from bardo_daemon.retention.prune import cut_oldest
from bardo_daemon.store import database
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events.timestamps import to_iso
from tests.daemon.retention.support import Disk, faults_of, filler, rows_of
from tests.support.lives import random_life
from tests.support.logs import START, decision, jsonl, mood, stamped

PAGE, PRUNED, ROWS = 4096, 920, 1510


def prune(disk, through):
    with database.transaction(disk.database):
        while cut_oldest(disk.recorder.archive, through, 2000):
            pass


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two Golems, a long event, a note, and pruned rows that linger in free pages."""
    disk = Disk(tmp_path_factory.mktemp("home"))
    disk.database.execute("PRAGMA secure_delete = OFF")
    disk.send([mood(0, 0, 0)] * 700, golem="ann")  # so that she comes to a checkpoint
    for turn in range(10):
        disk.fill(80, size=300, golem=("ann", "bob")[turn % 2], run=f"run {turn}")
        disk.send([decision("long " * 3000)], golem="ann")
    with disk.recorder.transaction():
        disk.recorder.restore(wire.Bookmark("ann", 1060, START, "Here."))
    prune(disk, PRUNED)
    path = disk.close()
    assert sum(b'"id":"%d"}' % n in path.read_bytes() for n in range(0, PRUNED, 10)) > 5
    return path


@pytest.fixture
def log(original, tmp_path):
    return shutil.copy(original, tmp_path / "log")


def pages_of(path, table):
    """Its root, and then the root's children."""
    with contextlib.closing(sqlite3.connect(path)) as connection:
        [(root,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    with contextlib.ExitStack() as files:
        page = PageReader(path, files).read(root)
    return [root, *page.children]


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def zero(path, *pages):
    for page in pages:
        overwrite(path, (page - 1) * PAGE, bytes(PAGE))


def salvaged(log):
    before, new = log.read_bytes(), log.with_name("new")
    assert faults_of(log) != []
    with new_file.new_log(new, log, force=True) as copy:
        left = salvage(log, copy, lambda _: None)
        new_file.refold(copy, lambda _: None)
    assert faults_of(new) == [] and log.read_bytes() == before
    return left, rows_of(new)


def lost_positions(left, end):
    return {at for lost in left.lost for at in range(lost.first, (lost.last or end) + 1)}


def test_a_sound_log_is_called_sound_and_left_alone(bardo, log, tmp_path):
    before = log.read_bytes()
    found = bardo.json("verify", log, "--json", "--salvage", tmp_path / "new")
    assert (found["sound"], found["rows"], found["lost"]) == (True, ROWS - PRUNED, [])
    assert log.read_bytes() == before and rows_of(tmp_path / "new") == rows_of(log)


def test_lost_leaves_are_named_exactly(bardo, original, log, tmp_path):
    _, *leaves = pages_of(log, "rows")
    zero(log, leaves[10], leaves[11], leaves[35])
    found = json.loads(
        bardo.run("verify", log, "--json", "--salvage", tmp_path / "new", exit=1).stdout
    )
    rows = {row.position: row for row in rows_of(original)}
    text = bardo.run("verify", log, exit=1).stdout.decode()
    assert len(found["lost"]) == 2 and "--salvage" in text
    for lost in found["lost"]:
        first, last = lost["first"], lost["last"]
        times = to_iso(rows[first - 1].time), to_iso(rows[last + 1].time)
        assert (lost["after"], lost["before"]) == times
        assert f"lost: positions {first} to {last}, after {times[0]}, before {times[1]}" in text
        for position in range(first, last + 1):
            del rows[position]
    assert rows_of(tmp_path / "new") == list(rows.values())
    assert b"bardo verify" in bardo.run("backup", log, tmp_path / "copy", exit=2).stderr


WITHOUT_LOSS = {
    "the header": lambda log: overwrite(log, 0, bytes(100)),
    "the application id": lambda log: overwrite(log, 68, b"\xff"),
    "the format's number": lambda log: overwrite(log, 61, b"\xff"),
    "the first page": lambda log: zero(log, 1),
    "the rows' interior page": lambda log: zero(log, pages_of(log, "rows")[0]),
    "the first page and that one": lambda log: zero(log, pages_of(log, "rows")[0], 1),
    "the index": lambda log: zero(log, *pages_of(log, "rows_by_golem")),
    "the Golems": lambda log: zero(log, *pages_of(log, "golems")),
    "the Golems and their index": lambda log: zero(
        log, *pages_of(log, "golems"), *pages_of(log, "sqlite_autoindex_golems_1")
    ),
    "the sources": lambda log: zero(log, *pages_of(log, "sources")),
    "the cues": lambda log: zero(log, *pages_of(log, "cues")[:5]),
}


@pytest.mark.parametrize("part", WITHOUT_LOSS)
def test_every_row_survives_the_loss_of(original, log, part):
    WITHOUT_LOSS[part](log)
    left, rows = salvaged(log)
    assert (left.lost, rows) == ([], rows_of(original))
    with contextlib.closing(sqlite3.connect(log.with_name("new"))) as new:
        assert new.execute("SELECT note FROM bookmarks").fetchall() == [("Here.",)]
        assert new.execute("SELECT count(*) FROM base_states").fetchall() == [(2,)]


def test_pruned_rows_stay_gone_even_without_their_base_states(original, log):
    zero(log, *pages_of(log, "base_states"), pages_of(log, "rows")[0], 1)
    left, rows = salvaged(log)
    assert rows == rows_of(original)
    assert any("base state" in note for note in left.notes)


def test_rows_outlast_the_names_of_their_sources(original, log):
    zero(log, *pages_of(log, "sources"), *pages_of(log, "sqlite_autoindex_sources_1"))
    left, rows = salvaged(log)
    assert [row.raw for row in rows] == [row.raw for row in rows_of(original)]
    assert any("stored twice" in note for note in left.notes)


@pytest.mark.parametrize("share", [0.98, 0.7, 0.45])
def test_a_truncated_log_gives_all_that_is_left(original, log, share):
    kept = log.read_bytes()[: int(log.stat().st_size * share)]
    log.write_bytes(kept)
    left, rows = salvaged(log)
    whole = rows_of(original)
    gone = {row.position for row in whole} - {row.position for row in rows}
    assert gone == lost_positions(left, whole[-1].position) - set(range(PRUNED + 1))
    assert [row for row in whole if row.position in gone and row.raw in kept[:-PAGE]] == []


@pytest.mark.parametrize("seed", range(12))
def test_after_any_damage_a_row_is_either_saved_or_reported(original, log, seed):
    chance, size = random.Random(seed), log.stat().st_size
    for _ in range(15):
        at = chance.randrange(size // PAGE if seed % 2 else 16) * PAGE
        overwrite(log, at + chance.choice([0, 8, 500]), chance.randbytes(chance.choice([9, PAGE])))
    left, rows = salvaged(log)
    positions = {row.position for row in rows_of(original)}
    assert positions - {row.position for row in rows} <= lost_positions(left, max(positions))


@pytest.mark.parametrize(
    ("change", "fault", "lost"),
    [
        ("UPDATE rows SET raw = x'7b' WHERE position = 980", "rows, by position: 980", {980}),
        ("UPDATE rows SET time = 'noon' WHERE position = 980", "rows, by position: 980", {980}),
        ("UPDATE rows SET time = 5 WHERE position = 980", "dated before", set()),
        ("UPDATE rows SET position = 5 WHERE position = 980", "before their Golem's base", set()),
        ("DELETE FROM sources", "no known Golem or source", set()),
        ("INSERT INTO golems (name) VALUES ('ghost')", "neither rows", set()),
        ("UPDATE base_states SET state = x'7b7d'", "unreadable in base_states", set()),
        ("UPDATE checkpoints SET state = x'c1'", "caches disagree", set()),
        ("DELETE FROM cues WHERE entry = 980", "disagree with the rows, by position: 980", set()),
        ("UPDATE cues SET words = 'x' WHERE entry = 980", "rows, by position: 980", set()),
        ("UPDATE strips SET strip = x'c1'", "timeline disagrees", set()),
        ("UPDATE strips SET holds = 0", "timeline disagrees", set()),
        ("UPDATE strips SET most_tick = 7", "timeline disagrees", set()),
        ("UPDATE strips SET start = start + 1e15", "timeline disagrees", set()),
        (f"DELETE FROM strips WHERE start = {START + 9}", f"time: {to_iso(START + 9)}", set()),
        ("DROP TABLE rows", "no such table", None),
    ],
)
def test_faults_that_sqlite_cannot_see(log, change, fault, lost):
    with contextlib.closing(sqlite3.connect(log, isolation_level=None)) as connection:
        connection.execute(change)
    assert fault in faults_of(log)[0]
    left, _ = salvaged(log)
    assert lost is None or lost_positions(left, 0) == lost


@pytest.mark.parametrize("seed", range(12))
def test_a_log_is_sound_however_it_was_batched_and_pruned_and_so_is_its_backup(tmp_path, seed):
    disk, chance = Disk(tmp_path), random.Random(seed)
    life = random_life(seed, 400)
    while life:
        size = chance.choice([1, 1, 2, 5, 40])
        batch, life = life[:size], life[size:]
        disk.now = START + batch[-1][0]
        disk.send(stamped(*batch))
        if seed % 3 and chance.random() < 0.1:
            prune(disk, disk.recorder.position - chance.choice([0, 7, 100]))
            assert faults_of(disk.home.log) == []
    back_up(disk.close(), tmp_path / "copy", False, lambda _: None)
    assert faults_of(disk.home.log) == faults_of(tmp_path / "copy") == []


def test_a_log_is_sound_where_a_decision_begins_a_new_life(tmp_path):
    disk = Disk(tmp_path)
    disk.send([decision("Old.", tick=9), {"type": "necrocracy.golem_died", "cause": "age"}])
    disk.send([decision("New.", tick=0)])
    assert disk.recorder.archive.head("golem").life != "dead"
    assert faults_of(disk.close()) == []


def test_salvage_reads_a_killed_daemons_wal(bardo, tmp_path):
    daemon = bardo.daemon()
    bardo.run("emit", stdin=jsonl(*filler(300)))
    daemon.kill()
    daemon.wait()
    overwrite(bardo.home.log, 0, bytes(100))
    bardo.run("verify", "--salvage", tmp_path / "new", exit=1)
    assert [json.loads(row.raw) for row in rows_of(tmp_path / "new")] == filler(300)


def test_a_daemon_that_meets_damage_points_to_verify(bardo, log):
    bardo.home.path.mkdir()
    zero(log, 1)
    log.rename(bardo.home.log)
    assert b"bardo verify" in bardo.run("daemon", exit=2).stderr


def test_a_newer_format_is_not_called_damaged(log):
    overwrite(log, 63, bytes([database.FORMAT_VERSION + 1]))
    with pytest.raises(BardoError, match="upgrade"):
        faults_of(log)


@pytest.mark.parametrize("content", [None, jsonl(decision("x"))])
def test_what_was_never_a_log_is_not_called_damaged(bardo, tmp_path, content):
    if content:
        (tmp_path / "file").write_bytes(content)
    bardo.run("verify", tmp_path / "file", "--salvage", tmp_path / "new", exit=2)
    assert not list(tmp_path.glob("*new*"))
