"""A Recording takes files and pipes in a little at a time."""

import bz2
import contextlib
import gzip
import lzma
import os
import sqlite3
import tracemalloc
from pathlib import Path

import pytest

from bardo_daemon.files import decompression
from bardo_daemon.files.inputs import Input
from bardo_daemon.files.recording import Recording
from bardo_daemon.files.skip_reports import SkipReports
from bardo_daemon.files.span_and_transcript_translation import Translation
from bardo_daemon.store import row_export
from bardo_proto.errors import BardoError
from bardo_proto.wire import Bookmark
from tests.support.logs import START, Life, decision, jsonl, mood, stamped
from tests.support.processes import eventually


def said(*seconds, **more):
    return jsonl(*stamped(*((at, decision(f"at {at}", **more)) for at in seconds)))


@pytest.fixture
def save(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return Path(name)

    with contextlib.chdir(tmp_path):
        yield save


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def opened(warnings):
    with contextlib.ExitStack() as stack:
        yield lambda *paths: stack.enter_context(
            contextlib.closing(Recording(paths, None, warnings.append))
        )


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "wb", buffering=0) as writer:
        yield Path(f"/dev/fd/{reading}"), writer


def finished(recording):
    while not recording.done:
        recording.index(0.1)
    return recording


def rows_of(recording):
    return recording.archive.log.page(None, 0, 10_000)


def seconds_of(recording):
    return [round(row.time - START, 3) for row in rows_of(finished(recording))]


def saved_log(life, name, change=""):
    with contextlib.closing(sqlite3.connect(name)) as copy:
        life.recorder.archive.log.database.backup(copy)
        copy.executescript(change)
    return Path(name)


@pytest.mark.parametrize("name", ["big", "big.gz"])
def test_the_start_can_be_played_before_the_end_is_read(save, opened, name):
    noise = [os.urandom(60).hex() for _ in range(3000)]
    recording = opened(save(name, jsonl(*stamped(*enumerate(map(decision, noise))))))
    assert (recording.archive.heads, recording.done, recording.path) == ({}, False, Path(name))
    while not recording.archive.heads:
        assert recording.index(0)
    assert recording.archive.state_at("golem", START).events == 1
    assert 0 < recording.share < 0.5
    assert (len(rows_of(finished(recording))), recording.share) == (3000, 1)
    assert not recording.index(1)


def test_a_slow_pipe_shows_each_event_as_it_comes_even_with_no_timestamps(opened, pipe):
    path, writer = pipe
    recording = opened(path)
    assert (recording.index(0.01), recording.share, recording.path) == (False, None, None)
    for count in (1, 2):
        writer.write(jsonl(decision("x")))
        eventually(lambda n=count: not recording.index(0.01) and len(rows_of(recording)) == n)
        assert not recording.index(0.2)
    first, second = rows_of(recording)
    assert (second.time > first.time, recording.done) == (True, False)
    writer.close()
    assert len(rows_of(finished(recording))) == 2


def test_a_named_pipe_with_no_writer_yet_blocks_nothing(save, opened):
    os.mkfifo("fifo")
    recording = opened(Path("fifo"))
    assert not recording.index(0.01)
    Path("fifo").write_bytes(jsonl(mood(0, 0, 0)) + said(5))
    assert seconds_of(recording) == [5, 5]


def test_rotated_files_are_read_oldest_first_and_each_once(save, opened, warnings, pipe):
    new, old = save("a.log", said(5, 6)), save("a.log.1", b"Rotated\n" + said(3, 4))
    oldest, empty = save("z.gz", said(1, 2)), save("fresh", b"")
    pipe[1].write(said(4.5))
    pipe[1].close()
    recording = opened(empty, new, pipe[0], old, oldest, new.resolve())
    assert (seconds_of(recording), recording.path) == ([1, 2, 3, 4, 4.5, 5, 6], None)
    assert warnings == ["a.log.1, line 1: skipped, as a title or a banner: Rotated"]
    assert opened(new, new.resolve()).path == new


def test_files_with_no_times_go_by_their_numbers_and_that_is_said(save, opened, warnings):
    names = ["a.log", "a.log.1", "a.log.10.gz", "a.log.2.gz"]
    recording = finished(opened(*(save(name, jsonl(decision(name))) for name in names)))
    order = ["a.log.10.gz", "a.log.2.gz", "a.log.1", "a.log"]
    assert [row.source for row in rows_of(recording)] == order
    [warning] = warnings
    assert "cannot order" in warning and f"reading {', '.join(order)} in that order" in warning


def test_a_flood_of_bad_lines_is_named_briefly_and_counted(save, opened, warnings):
    recording = opened(save("a", said(1) + b"noise\n" * 5000 + said(2) + b'{"type":"deci'))
    assert seconds_of(recording) == [1, 2]
    assert warnings[99].startswith("line 101: broken JSON")
    assert warnings[100:] == ["also skipped: lines 102-5001, 5003", "5,001 skipped in all"]
    assert recording.archive.log.losses().refused == 5001


def test_after_a_flood_a_later_fault_is_still_told_at_once(save, warnings):
    given, now = Input(save("a", b""), Translation()), [0]
    reports = SkipReports([given], warnings.append, lambda: now[0])
    for line in range(1, 4000, 2):
        reports.skip(given, line, "bad")
    now[0] = 60
    reports.skip(given, 9000, "late")
    reports.finish()
    assert warnings[100] == "line 9000: late"
    assert warnings[102:] == ["2,001 skipped in all, of which 1,400 are not named here"]


@pytest.mark.parametrize("change", ["DROP TABLE cues", "UPDATE cache_version SET fold = 0", None])
def test_a_log_that_cannot_be_used_in_place_is_streamed_whole(save, opened, change):
    life = Life(*((at, decision(f"at {at}")) for at in range(300)))
    with life.recorder.transaction():
        life.recorder.restore(bookmark := Bookmark("golem", 7, START + 6, "here"))
        source = life.recorder.source("emitter", "run")
        source.refused, source.dropped, source.late, source.missing = 1, 2, 3, 4
    path = saved_log(life, "log", change or "")
    if change is None:
        assert opened(path).done
        path = save("log.gz", path.read_bytes())
    recording = opened(path)
    assert recording.index(0) and len(rows_of(recording)) <= 1
    log = finished(recording).archive.log
    assert rows_of(recording) == life.recorder.archive.log.page(None, 0, 1000)
    assert (log.bookmarks(None), log.losses()) == ([bookmark], (1, 2, 3, 4))
    assert recording.archive.heads == life.recorder.archive.heads


def test_a_bookmark_stays_with_its_event_behind_another_file(save, opened):
    life = Life((10, decision("x")), (11, decision("marked")))
    with life.recorder.transaction():
        life.recorder.restore(Bookmark("golem", 2, START + 11, "here"))
    recording = finished(opened(saved_log(life, "log"), save("before", said(1, 2, 3))))
    [bookmark] = recording.archive.log.bookmarks(None)
    assert b"marked" in rows_of(recording)[bookmark.position - 1].raw


def test_what_is_known_at_once_is_refused_at_once(save, opened):
    life = Life((0, decision("x")))
    row = row_export.write(life.recorder.archive.log.page(None, 0, 1)[0])
    for path, message in (
        (save("empty", b""), "holds no events: expected"),
        (saved_log(life, "log", "PRAGMA user_version = 99"), "log has log format 99"),
        (save("rows", row.replace(b"row/1", b"row/2")), "envelope format row/2.*upgrade"),
    ):
        with pytest.raises(BardoError, match=message):
            opened(path)
    with pytest.raises(FileNotFoundError):
        opened(save("good", said(1)), Path("missing"))
    with pytest.raises(BardoError, match=r"^log\.gz has log format 99"):
        finished(opened(save("log.gz", Path("log").read_bytes())))


def test_a_file_with_nothing_usable_says_what_was_expected(save, opened):
    recording = opened(save("prices.csv", b"time,price\n1,2\n"))
    with pytest.raises(BardoError, match=r"prices\.csv holds no events: expected .* JSON object"):
        finished(recording)
    assert recording.done


BOMBS = {
    "zeros": (b"", b"\0"),
    "blank lines": (b"", b"\n"),
    "blank CR lines": (b"", b"\r"),
    "spaces": (b"", b" "),
    "one endless line": (b'{"type":"x","text":"', b"a"),
    "one endless item": (b'[{"type":"x","text":"', b"a"),
    "brackets": (b"[\n", b"["),
    "short lines": (b"", b"{}\n"),
    "a log": (decompression.DATABASE, b"\0"),
}


@pytest.mark.parametrize("kind", BOMBS)
def test_a_bomb_is_refused(save, opened, warnings, monkeypatch, kind):
    monkeypatch.setattr(decompression, "_HARMLESS_BYTES", 16 << 20)
    opening, filling = BOMBS[kind]
    path = save("bomb", gzip.compress(opening) + gzip.compress(filling * 2**20) * 4096)
    with pytest.raises(BardoError, match=r"bomb unpacks .* decompression bomb"):
        finished(opened(path))
    assert len(warnings) < 110


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_repetitive_log_is_no_bomb(save, opened, monkeypatch, packer):
    same = packer.compress(jsonl(mood(0, 0, 0)) * 5000)
    assert finished(opened(save("same", same))).archive.head("golem").events == 5000
    # With times in it, it passes at any size.
    monkeypatch.setattr(decompression, "_HARMLESS_BYTES", 0)
    beats = packer.compress(jsonl(*stamped(*((at, mood(0, 0, 0)) for at in range(5000)))))
    assert finished(opened(save("beats", beats))).archive.head("golem").events == 5000


def test_an_array_on_one_line_is_never_held_whole(save, opened):
    array = b"[" + b",".join([jsonl({"type": "x", "text": "x" * 20_000}).strip()] * 500) + b"]"
    path = save("array", array)
    tracemalloc.start()
    try:
        found = sum(isinstance(entry, bytes) for _, entry in Input(path, Translation()).entries())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (found, peak < len(array) / 10) == (500, True)


@pytest.mark.parametrize(
    "events",
    [
        [{"type": "heartbeat.tick"}] * 20_000,
        stamped(
            *(
                (at, {"type": "decision.made", "text": "Hold the position. " * 200})
                for at in range(1000)
            )
        ),
    ],
    ids=["identical", "long and alike"],
)
def test_a_gzipped_log_passes_at_any_size_however_it_repeats(save, opened, monkeypatch, events):
    monkeypatch.setattr(decompression, "_HARMLESS_BYTES", 0)
    path = save("log", gzip.compress(jsonl(*events)))
    assert finished(opened(path)).archive.head("golem").events == len(events)
