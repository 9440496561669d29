"""What an Emitter cannot deliver waits on disk, and is stored once, in order, at its own time."""

import json
import logging
import signal
import subprocess
import sys
import time

import pytest

from bardo_daemon.store import database
from bardo_daemon.store.log_reader import Log
from bardo_proto import Emitter
from bardo_proto.transport import spool
from tests.support.logs import decision
from tests.support.processes import eventually


def say(emitter, numbers):
    for number in numbers:
        emitter.emit(decision(str(number)))


def script(bardo, code):
    opening = "from bardo_proto import Emitter\nbody = Emitter()\n"
    opening += "def say(n): body.emit({'type': 'decision.made', 'text': str(n)})\n"
    return subprocess.run([sys.executable, "-c", opening + code], env=bardo.env, check=True)


def stored(bardo, count):
    eventually(lambda: bardo.json("status", "--json")["events"] >= count)
    eventually(lambda: not [*bardo.home.path.glob("**/*.events")])
    log = Log(database.open_for_reading(bardo.home.log), "log")
    rows = [*log.rows("golem", 0)]
    assert log.losses() == (0, 0, 0, 0)
    log.database.close()
    return [int(json.loads(row.raw)["text"]) for row in rows], [row.time for row in rows]


@pytest.mark.parametrize("daemon", ["absent", "idle", "stopped"])
def test_a_scripts_burst_outlives_it(bardo, daemon):
    process = None if daemon == "absent" else bardo.daemon()
    if daemon == "stopped":
        process.send_signal(signal.SIGSTOP)
    script(bardo, "for n in range(25_000): say(n)")
    script(bardo, "say(25_000)")
    ended = time.time()
    process.send_signal(signal.SIGCONT) if process else bardo.daemon()
    numbers, times = stored(bardo, 25_001)
    assert numbers == [*range(25_001)] and times[-1] < ended


def test_a_full_queue_spills_and_the_living_emitter_sends_it_in_order(bardo):
    with Emitter(connect=bardo.home.path, max_events=10) as emitter:
        for start in range(0, 300, 100):
            say(emitter, range(start, start + 100))
            eventually(lambda start=start: emitter.stats.spooled >= start + 90)
        assert (emitter.stats.pending, emitter.stats.dropped) == (300, 0)
        bardo.daemon()
        say(emitter, range(300, 3000))
        assert emitter.flush(30)
    assert stored(bardo, 3000)[0] == [*range(3000)]
    assert [path.name for path in bardo.home.spool.iterdir()] == []


def test_runs_that_were_alive_together_are_merged_by_time(bardo):
    with Emitter(connect=bardo.home.path) as even, Emitter(connect=bardo.home.path) as odd:
        for number in range(10):
            say((even, odd)[number % 2], [number])
            time.sleep(0.03)
    say(even, [10])
    bardo.daemon()
    numbers, times = stored(bardo, 11)
    assert numbers == [*range(11)] and len(set(times)) == 11


def test_a_file_that_was_delivered_and_not_removed_changes_nothing(bardo):
    script(bardo, "for n in range(5): say(n)")
    [path] = bardo.home.spool.glob("*.events")
    assert (path.stat().st_mode & 0o077, path.parent.stat().st_mode & 0o077) == (0, 0)
    packed = path.read_bytes()
    bardo.daemon()
    stored(bardo, 5)
    path.with_suffix(".copy").write_bytes(packed)
    path.with_suffix(".copy").rename(path)
    assert stored(bardo, 5)[0] == [*range(5)]


def test_a_damaged_file_is_set_aside_and_holds_up_no_other(bardo):
    script(bardo, "say(0)")
    [path] = bardo.home.spool.glob("*.events")
    path.write_bytes(path.read_bytes()[:-3])
    script(bardo, "say(1)")
    bardo.daemon()
    assert stored(bardo, 1)[0] == [1] and path.with_suffix(".damaged").exists()


def test_what_a_killed_emitter_had_spooled_is_delivered(bardo):
    code = "for n in range(10_001): say(n)\nimport os, time\n"
    script(bardo, code + "while not body.stats.spooled: time.sleep(0.01)\nos._exit(0)")
    bardo.daemon()
    assert stored(bardo, 10_001)[0] == [*range(10_001)]


def test_a_forked_child_spools_only_its_own(bardo):
    script(bardo, "import os\nsay(0)\nif os.fork(): os.wait(); say(2)\nelse: say(1)")
    bardo.daemon()
    assert sorted(stored(bardo, 3)[0]) == [0, 1, 2]


def test_an_ipc_address_has_a_spool_too(bardo):
    with Emitter(connect=str(bardo.home.address)) as emitter:
        say(emitter, [0])
    bardo.daemon()
    assert stored(bardo, 1)[0] == [0]


def test_past_the_spools_bound_events_are_dropped_and_that_is_said(bardo, monkeypatch, caplog):
    monkeypatch.setattr(spool, "MAX_SPOOL_BYTES", 100)
    with Emitter(connect=bardo.home.path, max_events=10) as emitter:
        say(emitter, range(50))
        eventually(lambda: emitter.stats.dropped == 40)
        bardo.daemon()
        assert [emitter.flush(30), emitter.flush(30)] == [False, True]
    [record] = caplog.records
    assert record.levelno == logging.WARNING and "dropped: cannot spool" in record.getMessage()


def test_a_refusal_is_logged_once_and_fails_the_flush(bardo, caplog):
    bardo.daemon()
    with Emitter(connect=bardo.home.path) as emitter:
        for _ in range(2):
            emitter.emit({"type": "decision.made"})
            assert not emitter.flush(30)
        say(emitter, [0])
        assert emitter.flush(30)
    [record] = caplog.records
    assert "refused" in record.getMessage() and "text" in record.getMessage()


def test_run_records_all_that_its_agents_emitter_had(bardo):
    code = "from bardo_proto import Emitter\nbody = Emitter(exit_grace_s=0)\n"
    code += "for n in range(9000): body.emit({'type': 'decision.made', 'text': str(n)})"
    assert bardo.run("run", "--", sys.executable, "-c", code).stderr == b""
    assert bardo.run("export").stdout.count(b'"decision.made"') == 9000
