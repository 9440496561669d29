import contextlib
import gzip
import itertools
import shutil
import sqlite3
import threading

import pytest

from bardo_daemon.daemon import open_daemon
from bardo_daemon.repair.backup import back_up
from bardo_daemon.retention.prune import cut_oldest
from bardo_daemon.server.config import Config
from bardo_daemon.store import database
from bardo_daemon.store.file_system_check import mount_warning
from bardo_daemon.store.log_reader import Log
from bardo_proto import Emitter, wire
from bardo_proto.errors import BardoError
from tests.daemon.retention.support import Disk, faults_of, filler, rows_of
from tests.daemon.store.test_recordings import RECORDINGS
from tests.support.logs import START, decision, jsonl, mood
from tests.support.processes import eventually


def wal_bytes(disk):
    return database.sidecar(disk.home.log, "wal").stat().st_size


def test_a_backup_under_load_holds_all_that_was_acknowledged_and_restores(bardo, tmp_path):
    daemon, stop = bardo.daemon(), threading.Event()
    bardo.run("emit", stdin=jsonl(*filler(500)))

    def chatter():
        with Emitter("other", connect=bardo.home.path) as emitter:
            while not stop.wait(0.002):
                emitter.emit(decision("More."))

    thread = threading.Thread(target=chatter)
    thread.start()
    try:
        eventually(lambda: len(rows_of(bardo.home.log)) > 510)
        before = rows_of(bardo.home.log)
        bardo.run("backup", tmp_path / "copy")
        bardo.run("verify")
    finally:
        stop.set()
        thread.join()
    copied = rows_of(tmp_path / "copy")
    assert copied[: len(before)] == before and faults_of(tmp_path / "copy") == []
    assert (tmp_path / "copy").stat().st_mode & 0o777 == 0o600
    daemon.terminate()
    daemon.wait()
    (tmp_path / "copy").replace(bardo.home.log)
    bardo.daemon()
    assert bardo.json("status", "--json")["events"] == len(copied)


def test_after_a_kill_a_backup_has_what_a_plain_copy_loses(bardo, tmp_path):
    daemon = bardo.daemon()
    bardo.run("emit", stdin=jsonl(*filler(50)))
    daemon.kill()
    daemon.wait()
    shutil.copy(bardo.home.log, tmp_path / "plain")
    bardo.run("backup", bardo.home.log, "-o", tmp_path / "copy")
    assert (len(rows_of(tmp_path / "plain")), len(rows_of(tmp_path / "copy"))) == (0, 50)


def test_a_backup_keeps_watermarks_keys_cursors_counts_and_notes(tmp_path):
    disk, origin = Disk(tmp_path / "a"), wire.Origin("runtime", "ws", [wire.Tag("key", "7", 2)])
    disk.send([decision("x"), mood(None, 0, 0)], "run", 1)
    disk.send([decision("y")], "relay", 1, origin=origin)
    with disk.recorder.transaction():
        disk.recorder.restore(wire.Bookmark("golem", 1, START, "Here."))
    disk.recorder.put_to_rest(["golem"])
    (tmp_path / "b").mkdir()
    back_up(disk.home.log, tmp_path / "b/log.bardo", False, lambda _: None)
    assert set(Disk(tmp_path / "b").database.iterdump()) == set(disk.database.iterdump())


def test_a_slow_backup_holds_no_read_and_survives_being_overtaken_by_pruning(tmp_path):
    disk, steps = Disk(tmp_path / "home"), itertools.count()
    disk.fill(6000, size=20)
    expected = disk.queries.ask(wire.GetState("golem", disk.now))

    def meanwhile(_):
        assert not (tmp_path / "log.bardo").exists()
        with database.transaction(disk.database):
            while next(steps) < 9 and cut_oldest(disk.recorder.archive, 3000, 2000):
                pass
        disk.send([decision("Later.")], golem="later")
        disk.database.executescript("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)")
        assert wal_bytes(disk) == 0

    assert back_up(disk.home.log, tmp_path / "log.bardo", False, meanwhile) == 3000
    assert faults_of(tmp_path / "log.bardo") == []
    assert Disk(tmp_path).queries.ask(wire.GetState("golem", disk.now)) == expected


def test_an_interrupted_backup_leaves_the_earlier_one(tmp_path):
    disk = Disk(tmp_path / "home")
    disk.fill(10)
    (tmp_path / "copy").write_text("earlier")

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        back_up(disk.home.log, tmp_path / "copy", True, interrupt)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "home"]
    assert (tmp_path / "copy").read_text() == "earlier"
    assert back_up(disk.home.log, tmp_path / "copy", True, lambda _: None) == 10


@pytest.mark.parametrize(
    ("name", "force", "message"),
    [
        ("a/log.bardo", True, "itself"),
        ("a/log.bardo-wal", True, "itself"),
        ("soft", True, "itself"),
        ("hard", True, "itself"),
        ("b/log.bardo", True, "in use"),
        ("notes", False, "--force"),
        ("b", True, "not a regular file"),
        ("no/such", False, "no folder"),
    ],
)
def test_a_backup_overwrites_nothing_that_matters(tmp_path, name, force, message):
    disk, other = Disk(tmp_path / "a"), Disk(tmp_path / "b")
    (tmp_path / "soft").symlink_to(disk.home.log)
    (tmp_path / "hard").hardlink_to(disk.home.log)
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(BardoError, match=message):
        back_up(disk.home.log, tmp_path / name, force, lambda _: None)
    other.close()


def test_a_backup_of_the_first_format_is_of_the_newest_and_can_shrink(tmp_path):
    (tmp_path / "old").write_bytes(gzip.decompress((RECORDINGS / "format-1.bardo.gz").read_bytes()))
    back_up(tmp_path / "old", tmp_path / "new", False, lambda _: None)
    assert rows_of(tmp_path / "new") == rows_of(tmp_path / "old") != []
    assert faults_of(tmp_path / "old") == []
    with contextlib.closing(database.open_for_reading(tmp_path / "new")) as new:
        assert Log(new, "new").has_current_cache() and database.pragma(new, "auto_vacuum") == 2


def test_backups_and_closed_logs_need_no_file_beside_them(tmp_path):
    disk = Disk(tmp_path)
    disk.fill(10)
    back_up(disk.home.log, tmp_path / "copy", False, lambda _: None)
    for path in (tmp_path / "copy", disk.close()):
        assert path.read_bytes()[18:20] == b"\1\1"  # 2 would mean WAL
        assert len(rows_of(path)) == 10
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "log.bardo"]


def test_only_the_daemons_one_connection_can_write(bardo, monkeypatch):
    opened, connect = [], sqlite3.connect
    disk = Disk(bardo.home.path)
    disk.fill(2000)
    disk.close()
    monkeypatch.setattr(sqlite3, "connect", lambda n, **how: opened.append(n) or connect(n, **how))
    with open_daemon(bardo.home, disk.logger, Config({"keep_size": 500_000})) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            eventually(lambda: disk.said("pruned"))
        finally:
            server.stop()
            thread.join()
    back_up(bardo.home.log, bardo.home.path / "copy", False, lambda _: None)
    assert faults_of(bardo.home.log) == []
    on_the_log = [name for name in opened if "log.bardo" in name]
    assert ["mode=ro" in name for name in on_the_log] == [False, True, True]


def test_a_paused_playback_holds_no_read(tmp_path):
    disk = Disk(tmp_path)
    disk.fill(1000)
    stream = disk.queries.ask(wire.Play("golem", paused=True)).stream
    disk.queries.player(stream).advance(1)
    with contextlib.closing(database.open_for_reading(disk.home.log)) as reader:
        rows = Log(reader, "log").rows("golem", 0)
        next(rows)
        disk.fill(12_000, size=600)
        assert wal_bytes(disk) < 6_000_000 < disk.home.log.stat().st_size


@pytest.mark.parametrize("limits", [{}, {"keep_bytes": 50_000_000}])
def test_the_wal_shrinks_again_once_another_programs_read_ends(tmp_path, limits):
    disk = Disk(tmp_path, **limits)
    limit = database.pragma(disk.database, "journal_size_limit")
    with contextlib.closing(database.open_for_reading(disk.home.log)) as reader:
        reader.executescript("BEGIN; SELECT * FROM golems")
        while wal_bytes(disk) <= limit:
            disk.send([{"type": "padding", "text": "x" * 900_000}] * 2)
        if limits:
            disk.settle()
            assert not disk.said("cannot prune")
    disk.fill(1)
    disk.fill(1)
    assert 0 < wal_bytes(disk) <= limit <= 64 << 20


LINUX = r"""22 1 254:0 / / rw,relatime shared:1 - ext4 /dev/vda rw
30 22 0:40 / /mnt/my\040nas rw,relatime shared:5 master:2 - nfs4 nas:/export rw,vers=4.2
31 30 254:16 / /mnt/my\040nas/disk rw - xfs /dev/vdb rw
32 22 0:41 / /host rw - autofs systemd-1 rw
33 32 0:42 / /host rw - virtiofs mount0 rw
34 22 0:43 / /far rw - fuse.sshfs me@far: rw"""
MACOS = """/dev/disk3s1 on / (apfs, sealed, local, read-only)
//me@nas/share on /Volumes/my share (smbfs, nodev, nosuid, mounted by me)"""


@pytest.mark.parametrize(
    ("listing", "home", "kind"),
    [
        (LINUX, "/mnt/my nas/bardo", "network file system (nfs4)"),
        (LINUX, "/mnt/my nas/disk/bardo", None),
        (LINUX, "/host/bardo", "host (virtiofs)"),
        (LINUX, "/hostel", None),
        (LINUX, "/far", "(sshfs)"),
        (MACOS, "/Volumes/my share/bardo", "(smbfs)"),
        (MACOS, "/Users/me", None),
        ("", "/far", None),
    ],
    ids=lambda value: "mounts" if value in (LINUX, MACOS) else None,
)
def test_a_home_on_a_shared_file_system_is_warned_of(tmp_path, listing, home, kind):
    (tmp_path / "link").symlink_to(home)
    warning = mount_warning(tmp_path / "link", listing)
    assert kind in warning if kind else warning is None
