"""The daemon outlives a bug of its own."""

import threading

import pytest
from structlog.testing import CapturingLogger

from bardo_daemon.daemon import open_daemon
from bardo_daemon.golem import fold
from bardo_daemon.ingest import batch_writer, cache_writer
from bardo_daemon.queries import handler
from bardo_daemon.store import world_checkpoints
from bardo_daemon.world import fold as world_fold
from bardo_proto import Emitter, wire
from bardo_proto.events import decode
from bardo_proto.transport.client import Client
from bardo_proto.transport.home import Home
from tests.support.live import Live
from tests.support.logs import START, decision, jsonl, mood

DECISION = type(decode(jsonl(decision("x"))).event)


def bug(*_):
    raise TypeError("a bug")


@pytest.mark.parametrize(
    "plant",
    [
        lambda patch: patch.setitem(fold.RULES, DECISION, (bug,)),
        lambda patch: patch.setattr(cache_writer, "words_of", bug),
        lambda patch: patch.setattr(batch_writer, "decode", bug),
    ],
)
def test_the_row_is_kept_and_acknowledged_and_later_events_count(plant, faults):
    live = Live()
    with pytest.MonkeyPatch.context() as patch:
        plant(patch)
        assert (live.send(decision("x")).through, live.recorder.position) == (1, 1)
    live.send(mood(0.5, 0, 0))
    assert live.queries.ask(wire.GetState("golem", START)).targets["pleasure"] == 0.5
    assert faults.pop() and not faults


def test_the_world_folds_past_a_rule_that_fails(monkeypatch, faults):
    live = Live()
    live.send(decision("x"), mood(0.5, 0, 0))
    monkeypatch.setitem(world_fold.HANDLERS, DECISION, bug)
    assert world_checkpoints.refold(live.log, world_checkpoints.LAST).living["golem"].pad[0] == 0.5
    assert faults.pop() and not faults


def test_a_fault_in_a_query_or_a_chore_is_counted_and_rebuilds_nothing(
    tmp_path, monkeypatch, faults
):
    home, journal, turns = Home.at(tmp_path / "home"), CapturingLogger(), iter([bug])
    with open_daemon(home, journal) as server:
        monkeypatch.setattr(handler, "sample", bug)
        monkeypatch.setattr(cache_writer, "rebuild", lambda _: journal.error("rebuilt"))
        server.add_chore(lambda: next(turns, lambda: 60)())
        (thread := threading.Thread(target=server.run)).start()
        try:
            with Emitter(connect=home.path) as emitter, Client(home.address) as client:
                emitter.emit(decision("x"))
                assert emitter.flush(30)
                [golem] = client.ask(wire.GetStatus()).golems
                for _ in range(3):
                    assert "a bug" in client.ask(wire.GetState("golem", golem.now)).message
                assert client.ask(wire.GetStatus()).faults == len(faults) == 4
        finally:
            server.stop()
            thread.join()
    errors = [call for call in journal.calls if call.method_name == "error"]
    assert len(errors) == 2 and all("TypeError: a bug" in call.kwargs["cause"] for call in errors)
    faults.clear()
