"""Workers that are slow or broken, and families that are faulty."""

from concurrent.futures import Future

import pytest

from bardo_daemon.golem.signal_values import STANDS_S
from bardo_daemon.queries.player import Player
from bardo_daemon.signals import causes
from bardo_daemon.signals.worker_task import carry_out, read_result
from bardo_proto import wire
from bardo_proto.errors import BardoError
from tests.daemon.signals.test_provenance import CHAIN, edge, explained, reported
from tests.support.logs import START, Life


class Held:
    """Stands for every worker of a life, and finishes a task only when told to."""

    def __init__(self, life):
        self.queue, self.submitted = [], 0
        life.queries.deriver.workers = dict.fromkeys(life.queries.deriver.workers, self)

    def submit(self, task):
        self.queue.append((task, future := Future()))
        self.submitted += 1
        return future

    def fail(self, awaited=None):
        for task, future in [*self.queue]:
            if awaited in (None, future):
                self.queue.remove((task, future))
                future.set_exception(BardoError("it died"))

    def finish(self):
        while self.queue:
            task, future = self.queue.pop(0)
            future.set_result(read_result(carry_out(task)))


def test_one_who_waits_for_signals_is_answered_when_every_worker_fails():
    prices = [(n, {"type": "market.observation", "values": {"price": n + 1}}) for n in range(9)]
    life = Life(*prices)
    held = Held(life)
    job = life.queries.work_on(wire.GetSignals("golem", START + 9, wait=True))
    with pytest.raises(StopIteration) as answered:
        for _ in range(50):
            held.fail(next(job))
    assert "it died" in answered.value.value.summaries[0].note


def test_scrubbing_leaves_no_long_queue_and_ends_on_the_last_place():
    life = Life(*((n, edge((n + 1) / 100)) for n in range(80)))
    held, player = Held(life), Player(life.recorder.archive, "golem")
    for n in range(80):
        player.seek(START + n)
        player.keep_signals_up(life.queries.deriver, n / 30)
    assert held.submitted <= 10
    for now in (2.7, 2.71, 2.72):
        held.finish()
        player.keep_signals_up(life.queries.deriver, now)
    player.advance(60)
    assert player.snapshot(300).signals[CHAIN].value == pytest.approx(0.8)


def test_a_worker_that_keeps_dying_is_tried_less_often_but_not_given_up():
    life = Life((0, edge(0.5)))
    held, player = Held(life), Player(life.recorder.archive, "golem")
    player.advance(1)
    for now in range(100 + int(STANDS_S)):
        player.keep_signals_up(life.queries.deriver, now)
        held.fail() if now < 100 else held.finish()
    assert held.submitted < 20
    assert player.snapshot(300).signals[CHAIN].value == 0.5


def test_a_family_that_leaves_out_a_signal_is_absent(monkeypatch):
    monkeypatch.setattr(causes, "derive", lambda *_: {})
    life = Life((0, edge(0.5)))
    summaries = life.queries.ask(wire.GetSignals("golem", START, wait=True)).summaries
    assert {one.provenance for one in [*summaries, explained(life, CHAIN, 0)]} == {"absent"}


def test_a_faulty_page_leaves_its_value_standing(monkeypatch):
    monkeypatch.setattr(causes, "deep_dive", lambda *_: 1 / 0)
    found = explained(Life((0, edge(0.5))), CHAIN, 0)
    assert found.value == 0.5 and "could not be made" in found.page.blocks[1].text


def test_a_base_state_that_has_lost_a_reports_source_still_explains_it():
    life = Life((0, reported(CHAIN, 0.5)))
    life.queries.archive.head("golem").set_by.clear()
    found = explained(life, CHAIN, 0)
    assert (found.value, found.sources) == (0.5, [])
