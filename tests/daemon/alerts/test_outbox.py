"""The outbox, the courier and silences, on a clock of our own."""

import json
from concurrent.futures import Future

import pytest

from bardo_daemon.alerts.actions import ActionFailed
from bardo_daemon.alerts.alerter import Alerter
from bardo_daemon.alerts.crossings import Crossings
from bardo_daemon.alerts.dispatcher import AlertDispatcher
from bardo_daemon.alerts.outbox import MOST_SUMMED, AlertOutbox
from bardo_daemon.alerts.run_alerts import RunAlerts
from bardo_daemon.server.alert_rule import AlertRule
from tests.support.alerts import each_in
from tests.support.live import DIED, QUIET, Live
from tests.support.logs import decision

HOOK, COMMAND = (
    AlertRule("r", "death", webhook="http://unused"),
    AlertRule("r", "death", command=("x",)),
)


class Alerting(Live):
    def __init__(self, rule):
        self.rule, self.calls, self.answer = rule, [], lambda body: None
        super().__init__()

    def restart(self):
        super().restart()
        outbox, crossings = (
            AlertOutbox(self.log.database, self.now, self.now),
            Crossings([self.rule], 60),
        )
        self.alerter = Alerter(
            self.archive,
            crossings,
            RunAlerts([self.rule], crossings, self.now),
            outbox,
            self.queries.present,
            QUIET,
            self.now,
        )
        self.dispatcher = AlertDispatcher([self.rule], outbox, self._start, QUIET)
        self.ingest.watchers.append(self.alerter)

    def _start(self, rule, payload):
        self.calls.append((self.now, body := json.loads(payload)))
        action = Future()
        action.set_exception(error) if (error := self.answer(body)) else action.set_result(None)
        return action

    def run(self, seconds, step=0.5):
        for _ in range(round(seconds / step)):
            self.alerter.notice_waits(self.now, 0)
            self.dispatcher.collect(self.now, self.now)
            self.alerter.save()
            self.dispatcher.send(self.now)
            self.now += step

    @property
    def told(self):
        return [body["golem"] for _, body in self.calls]


def test_a_failing_alert_is_tried_for_a_day_under_one_id_and_then_counted():
    live = Alerting(HOOK)
    live.answer = lambda _: ActionFailed("down")
    live.send(DIED)
    live.run(3 * 86_400, step=20)
    assert 86_400 < live.calls[-1][0] - live.calls[0][0] < 2 * 86_400
    assert len({body["id"] for _, body in live.calls}) == 1
    assert (live.dispatcher.counts().waiting, live.dispatcher.counts().failed) == (0, 1)


def test_retry_after_is_obeyed_even_across_a_restart():
    live = Alerting(HOOK)
    live.answer = lambda _: ActionFailed("busy", retry_after_s=120)
    live.send(DIED)
    live.run(10)
    live.restart()
    live.run(200)
    assert 120 <= live.calls[1][0] - live.calls[0][0] <= 122


@pytest.mark.parametrize(("rule", "is_told"), [(HOOK, False), (COMMAND, True)])
def test_only_a_command_lets_later_alerts_pass_one_that_fails(rule, is_told):
    live = Alerting(rule)
    live.answer = lambda body: ActionFailed("no") if body["golem"] == "ann" else None
    live.send(*(DIED | {"golem_id": golem} for golem in ("ann", "bob")))
    live.run(10)
    assert ("bob" in live.told) == is_told


def test_a_long_storm_keeps_the_outbox_small_and_names_every_golem():
    live, golems = Alerting(HOOK), [f"g{n}" for n in range(2 * MOST_SUMMED + 100)]
    live.answer = lambda _: ActionFailed("down")
    for start in range(0, len(golems), 100):
        live.send(*(DIED | {"golem_id": golem} for golem in golems[start : start + 100]))
        live.run(1)
    live.restart()
    live.calls, live.answer = [], lambda _: None
    live.run(60)
    bodies = [body for _, body in live.calls]
    assert sorted(each_in(bodies).values()) == sorted(golems)
    assert sum(body["count"] for body in bodies) == len(golems) and len(bodies) < 60
    largest = max(bodies, key=lambda body: body["count"])
    more = f"{largest['count'] - 1:,}"
    assert largest["text"] == f"{largest['golem']} has died (and {more} more of its kind)"


def test_an_alert_commits_with_its_event_or_not_at_all():
    live = Alerting(HOOK)
    live.send(DIED)
    live.restart()
    live.run(2)
    assert live.told == ["golem"]
    live.log.database.execute("PRAGMA max_page_count = 1")
    live.send(DIED | {"golem_id": "bob", "cause": "x" * 100_000})
    live.run(2)
    live.log.database.execute("PRAGMA max_page_count = 100000")
    live.ingest.tend(live.now)
    live.resend()
    live.run(2)
    live.restart()
    live.run(2)
    assert live.told == ["golem", "bob"]


@pytest.mark.parametrize("asleep_s", [100, 3 * 86_400])
def test_time_in_which_the_daemon_was_suspended_is_no_silence(asleep_s):
    live = Alerting(AlertRule("r", "silence", command=("x",)))
    live.send(decision("x"))
    live.run(10)
    live.now += asleep_s
    live.run(45)
    assert live.told == []
    live.run(10)
    assert live.told == ["golem"]


def test_a_golem_that_has_gone_dormant_is_still_missed():
    live = Alerting(AlertRule("r", "silence", command=("x",)))
    live.send(decision("x"))
    live.recorder.put_to_rest(["golem"])
    live.run(200)
    assert (live.told, [*live.archive.heads.awake]) == (["golem"], [])
