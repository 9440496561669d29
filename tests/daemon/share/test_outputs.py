"""An output never costs a log, nor the file that was there before."""

import os
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from bardo_cli.output.printing import destination
from bardo_daemon.store import database
from bardo_proto.errors import BardoError
from tests.support.logs import decision, jsonl, mood, stamped
from tests.support.processes import eventually

LIFE = jsonl(*stamped((0, mood(0, 0, 0)), (5, decision("Hold.")), (3000, mood(1, 0, 0))))


@pytest.fixture
def life(tmp_path, monkeypatch):
    monkeypatch.setenv("BARDO_HOME", str(tmp_path / "home"))
    (tmp_path / "life.jsonl").write_bytes(LIFE)
    return tmp_path / "life.jsonl"


def test_no_other_name_leads_to_an_input_or_a_log(life, tmp_path):
    (tmp_path / "soft").symlink_to(life)
    (tmp_path / "hard").hardlink_to(life)
    (tmp_path / "home").mkdir()
    (tmp_path / "home/log.bardo-wal").write_bytes(b"recent events")
    (tmp_path / "hard-wal-link").hardlink_to(tmp_path / "home/log.bardo-wal")
    database.close_for_writing(database.open_for_writing(tmp_path / "other"))
    names = ["soft", "hard", "home/../life.jsonl", "other", "other-wal", "hard-wal-link"]
    for name in (
        *names,
        "life.jsonl.bookmarks",
        "home/log.bardo",
        "home/log.bardo-wal",
        "home/daemon.lock",
    ):
        with (
            pytest.raises(BardoError, match="will not be overwritten"),
            destination(tmp_path / name, [life]),
        ):
            pass


@pytest.mark.parametrize("command", ["clip", "export", "report"])
def test_redirections_cannot_reach_an_input_or_a_log(bardo, life, tmp_path, command):
    log = tmp_path / "other"
    database.close_for_writing(database.open_for_writing(log))
    before = log.read_bytes()
    with life.open("rb") as reading, life.open("ab") as onto_input, log.open("ab") as onto_log:
        for args, streams in (
            (["-", "-o", life], {"stdin": reading}),
            ([life, "-o", "-"], {"stdout": onto_input}),
            ([life, "-o", "/dev/stdout"], {"stdout": onto_log}),
        ):
            job = bardo.start(command, *args, stderr=subprocess.PIPE, **streams)
            assert (b"will not be overwritten" in job.communicate()[1], job.wait()) == (True, 2)
    assert (life.read_bytes(), log.read_bytes()) == (LIFE, before)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_job_leaves_the_old_file(bardo, life, tmp_path, ending):
    film = tmp_path / "out" / "film.cast"
    film.parent.mkdir()
    film.write_bytes(b"old")
    job = bardo.start("export", life, "-o", film, "--idle-limit", "off", "--any-length")
    eventually(lambda: any(path.stat().st_size > 3 for path in film.parent.iterdir()))
    job.send_signal(ending)
    assert job.wait() == 128 + ending
    assert ([*film.parent.iterdir()], film.read_bytes()) == ([film], b"old")


def test_links_modes_devices_and_pipes(bardo, life, tmp_path):
    real, link, pipe = (tmp_path / name for name in ("real", "link", "pipe"))
    real.write_bytes(b"old")
    real.chmod(0o664)
    link.symlink_to(real)
    with destination(link, [life]) as file:
        file.write(b"new")
        assert real.read_bytes() == b"old"
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (b"new", 0o664)
    bardo.run("export", life, "-o", link)
    assert link.is_symlink()
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (LIFE, 0o600)
    os.mkfifo(pipe)
    job = bardo.start("clip", life, "-o", pipe)
    assert (pipe.read_bytes()[:6], job.wait(), pipe.is_fifo()) == (b"SQLite", 0, True)
    with destination(Path(os.devnull), [life]) as file:
        assert stat.S_ISCHR(os.fstat(file.fileno()).st_mode)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("clip --from +9s --to +2s", "reversed"),
        ("report --from +2s --to +2s", "empty"),
        ("clip --from +1d", "the log runs from 2026-09-21T14:13:20.000Z"),
        ("export --from +6s --to +7s", "no event falls"),
        ("export --format gif --idle-limit off", "50m 02s: choose a part with --from"),
        ("export --format cast --envelope", "for jsonl"),
        ("export --speed 2", "--speed is for films"),
        ("export --format cast --speed 1e9", "from 0.01"),
        ("clip --redact .", "narrow the pattern"),
    ],
)
def test_mistakes_get_a_clear_error_and_change_nothing(bardo, life, tmp_path, args, message):
    (old := tmp_path / "old").write_bytes(b"old")
    assert message in bardo.run(*args.split(), life, "-o", old, exit=2).stderr.decode()
    assert (old.read_bytes(), [*tmp_path.glob(".*")]) == (b"old", [])


@pytest.mark.parametrize("name", ["film.mp4", "events.jsonl.gz"])
def test_a_suffix_that_promises_another_format_is_refused(bardo, life, tmp_path, name):
    for flags in ([], ["--format", "jsonl"]):
        said = bardo.run("export", life, "-o", tmp_path / name, *flags, exit=2).stderr
        assert (b".cast, .gif, but not" in said, (tmp_path / name).exists()) == (True, False)
