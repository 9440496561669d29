"""Golems that come and go: only those in use are in memory."""

import random

import pytest

from bardo_daemon.ingest.dormancy import Dormancy
from bardo_daemon.store import history_reader as archive_module
from bardo_daemon.store.history_reader import Archive
from bardo_proto import wire
from tests.support.live import DIED, Live, assert_caches_follow_from_rows
from tests.support.lives import random_life
from tests.support.logs import START, decision, jsonl, mood


@pytest.mark.parametrize("seed", range(3))
def test_little_room_and_kills_change_nothing_that_is_stored_or_answered(seed):
    chance, cramped, roomy = random.Random(seed), Live(most_awake=2), Live()
    for at, event in random_life(seed, 300):
        event |= {"golem_id": chance.choice("abcdef")}
        for live in (cramped, roomy):
            live.now = START + at
            live.send(event)
        assert len(cramped.archive.heads.awake) <= 2
        if chance.random() < 0.05:
            cramped.restart()
    assert cramped.archive.heads == roomy.archive.heads
    statuses = [live.queries.ask(wire.GetStatus()) for live in (cramped, roomy)]
    assert statuses[0].golems == statuses[1].golems
    assert cramped.archive.latest == roomy.archive.latest
    assert_caches_follow_from_rows(cramped.archive)


def test_the_ended_and_the_quiet_leave_memory_and_wake_when_wanted():
    live = Live()
    dormancy, awake = Dormancy(live.recorder), live.archive.heads.awake
    live.send(DIED | {"golem_id": "dead"}, mood(0.5, 0, 0, golem_id="quiet"), decision("x"))
    for _ in range(2):
        dormancy.turn()
        live.send(decision("x"))
        assert len(live.queries.ask(wire.GetStatus()).golems) == 3
    assert [*awake] == ["golem"]
    assert live.queries.ask(wire.GetState("quiet", START)).targets["pleasure"] == 0.5
    live.send(decision("A testament.", golem_id="dead"))
    assert (awake["dead"].life, awake["dead"].events, len(awake)) == ("dead", 2, 3)


def test_a_log_that_was_closed_opens_and_answers_without_folding(monkeypatch):
    live = Live()
    live.send(*(decision("x", golem_id=f"g{n % 5}") for n in range(100)))
    Dormancy(live.recorder).finish()
    monkeypatch.setattr(archive_module, "fold", lambda *_: pytest.fail("a row was folded"))
    reopened = Archive(live.log)
    assert (reopened.position, reopened.latest, [*reopened.heads.awake]) == (100, "g4", [])
    assert reopened.state_at("g1", START + 1).events == 20


@pytest.mark.parametrize("column", ["summaries SET summary", "heads SET state"])
def test_a_damaged_head_is_folded_from_the_rows(column):
    live = Live()
    live.send(decision("x"), decision("y"))
    live.recorder.put_to_rest(["golem"])
    live.log.database.execute(f"UPDATE {column} = x'c1'")
    assert live.queries.ask(wire.GetStatus()).events == live.archive.head("golem").events == 2


def test_a_failed_write_loses_no_golem_that_was_to_leave():
    live = Live(most_awake=1)
    live.send(decision("x"))
    live.log.database.execute("PRAGMA max_page_count = 1")
    assert isinstance(live.send(decision("y" * 100_000, golem_id="bob")), wire.Failure)
    assert [(one.golem, one.events) for one in live.archive.heads.summaries()] == [("golem", 1)]


def test_more_golems_than_fit_in_memory_are_all_stored(bardo):
    bardo.daemon("--max-golems", 2)
    bardo.run("emit", stdin=jsonl(*(decision("x", golem_id=f"g{n % 7}") for n in range(700))))
    status = bardo.json("status", "--json")
    assert [golem["events"] for golem in status["golems"]] == [100] * 7
