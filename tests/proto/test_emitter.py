import gc
import json
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest

from bardo_proto import Emitter
from bardo_proto.events import bardo_additions
from tests.support.logs import decision, mood
from tests.support.processes import eventually


def texts(bardo):
    return [json.loads(line).get("text") for line in bardo.run("export").stdout.splitlines()]


def run_agent(bardo, source):
    header = "import os, time\nfrom bardo_proto import Emitter\n"
    done = subprocess.run(
        [sys.executable, "-c", header + source], env=bardo.env, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("bound", [{"max_events": 2}, {"max_bytes": 2500}])
def test_with_no_room_in_the_spool_the_oldest_are_dropped_and_counted(bardo, monkeypatch, bound):
    monkeypatch.setattr("bardo_proto.transport.spool.MAX_SPOOL_BYTES", 0)
    with Emitter("ann", connect=bardo.home.path, **bound) as emitter:
        for index in range(5):
            emitter.emit(decision(str(index), padding="x" * 1000))
        eventually(lambda: (emitter.stats.pending, emitter.stats.dropped) == (2, 3))
        bardo.daemon()
        assert not emitter.flush(30)
    assert texts(bardo) == ["3", "4"]
    status = bardo.json("status", "--json")
    assert (status["dropped"], status["golems"][0]["name"]) == (3, "ann")


def test_it_never_raises(bardo):
    circular = {"type": "x"}
    circular["self"] = circular
    bardo.daemon()
    with Emitter(connect=bardo.home.path) as emitter:
        for unsendable in (object(), circular, decision("x" * 2**20)):
            emitter.emit(unsendable)
        for unreadable in (None, "{", mood(float("nan"), 0, 0)):
            emitter.emit(unreadable)
        emitter.emit(mood(np.float32(0.5), np.int64(0), 0))
        emitter.emit(decision("\ud83d", wei=20 * 10**18))
        emitter.emit(bardo_additions.DecisionMade("typed"))
        assert not emitter.flush(30)
        stats = emitter.stats
    assert (stats.dropped, stats.refused, stats.stored) == (3, 3, 3)
    assert "pleasure" in stats.last_error
    emitter.emit(decision("after the end"))
    assert (emitter.stats.dropped, emitter.stats.spooled) == (3, 1)


def test_a_home_that_cannot_be_made_is_reported_and_not_raised(tmp_path):
    (tmp_path / "file").touch()
    with Emitter(connect=f"ipc://{tmp_path}/file/sockets") as emitter:
        emitter.emit(decision("x"))
        assert not emitter.flush(0.5)
        assert emitter.stats.last_error


def test_an_agent_exits_with_no_daemon_whatever_its_grace(bardo):
    run_agent(bardo, "Emitter(exit_grace_s=1000).emit({'type': 'x'})")
    assert not bardo.home.log.exists()


def test_an_agents_last_words_and_its_forked_childs_arrive_once(bardo):
    bardo.daemon()
    source = """
emitter = Emitter(exit_grace_s=30)
emitter.emit({'type': 'decision.made', 'text': 'parent'})
emitter.flush(30)
import warnings; warnings.simplefilter('ignore')
if pid := os.fork():
    os.waitpid(pid, 0)
emitter.emit({'type': 'decision.made', 'text': 'last' if pid else 'child'})
"""
    run_agent(bardo, source)
    assert texts(bardo) == ["parent", "child", "last"]


def test_the_children_of_multiprocessing_are_heard(bardo):
    bardo.daemon()
    source = """
import multiprocessing, warnings; warnings.simplefilter('ignore')
emitter = Emitter(exit_grace_s=30)
for n in range(3):
    event = {'type': 'decision.made', 'text': str(n)}
    child = multiprocessing.get_context('fork').Process(target=emitter.emit, args=[event])
    child.start()
    child.join()
"""
    run_agent(bardo, source)
    assert texts(bardo) == ["0", "1", "2"]


def test_one_that_is_thrown_away_sends_its_events_and_gives_its_thread_back(bardo):
    bardo.daemon()
    before = set(threading.enumerate())
    Emitter(connect=bardo.home.path).emit(decision("x"))
    eventually(lambda: set(threading.enumerate()) <= before)
    assert texts(bardo) == ["x"]


def test_one_that_is_thrown_away_leaves_nothing_in_memory(bardo):
    outbox = weakref.ref(Emitter(connect=bardo.home.path)._outbox)
    eventually(lambda: gc.collect() >= 0 and outbox() is None)


def test_a_drop_is_reported_with_no_event_to_carry_it(bardo):
    bardo.daemon()
    with Emitter(connect=bardo.home.path) as emitter:
        emitter.emit(object())
        eventually(lambda: bardo.json("status", "--json")["dropped"] == 1)
