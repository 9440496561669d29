import pytest

from bardo_daemon.server.alert_rule import AlertRule
from tests.daemon.alerts.test_outbox import Alerting
from tests.support.logs import mood
from tests.support.runs import FAILING, ended, model, prompt, shell, started, stories, tool

TITLE = "golem: “Fix the leap-year bug in dates.py”"


def rig(when, **keys):
    return Alerting(AlertRule(when, when, command=("true",), **keys))


def texts(daemon, seconds=1):
    daemon.run(seconds)
    return [body["text"].removeprefix(TITLE + " ") for _, body in daemon.calls]


@pytest.mark.parametrize("when", ["stuck", "waiting", "failed", "done"])
def test_each_rule_fires_once_and_only_for_its_own_story(when):
    for status, (events, _) in stories().items():
        daemon = rig(when)
        daemon.send(*events)
        daemon.resend()
        daemon.restart()
        daemon.send({"type": "run.updated", "title": "x"})
        assert len(texts(daemon)) == (status == when), status


def test_a_failure_names_the_run_the_call_and_the_error():
    daemon = rig("failed")
    daemon.send(prompt(), tool("deploy", {"env": "prod"}, error="403"), ended(error="Forbidden"))
    assert texts(daemon) == ['failed after deploy(env="prod"): Forbidden']
    run = daemon.calls[0][1]["run"]
    assert (run["status"], run["call"]) == ("failed", 'deploy(env="prod")')


def test_a_spell_is_announced_once_however_often_it_waits():
    daemon = rig("stuck")
    again = [shell(output=FAILING), {"type": "run.waiting"}, shell(output=FAILING)]
    daemon.send(prompt(), *(shell(output=FAILING) for _ in range(3)), *again)
    [text] = texts(daemon)
    assert 'shell(cmd="pytest")' in text and "test_leap" in text


def test_one_request_that_is_told_twice_is_announced_once():
    daemon = rig("waiting")
    asks = started("shell", "rm", id="c"), {"type": "run.waiting", "call": "c"}
    daemon.send(prompt(), *asks, *asks)
    assert texts(daemon) == ["is waiting. It needs you: shell(rm)"]


def test_cost_fires_as_each_run_crosses():
    daemon = rig("cost", above=1.0)
    for run in "ab":
        daemon.send(prompt(run=run), *(model(cost_usd=0.5, run=run) for _ in range(4)))
    assert texts(daemon) == ["has cost $1.50, above $1.00"] * 2


def test_a_slow_call_is_announced_while_it_is_open_even_after_a_restart_and_not_again():
    daemon = rig("slow_call", after_s=10)
    daemon.send(prompt(), started("shell", "make", id="c"))
    assert texts(daemon, 5) == []
    daemon.restart()
    assert texts(daemon, 20) == ["has been in shell(make) for 10.0 s"]
    daemon.restart()
    daemon.run(1)
    daemon.send({"type": "call.ended", "id": "c"})
    assert len(texts(daemon)) == 1


def test_a_slow_span_is_announced_as_it_ends_but_a_wait_for_a_person_is_not():
    daemon = rig("slow_call", after_s=10)
    daemon.send(prompt(), started("shell", "rm", id="c"), {"type": "run.waiting", "call": "c"})
    daemon.run(20)
    daemon.send({"type": "call.ended", "id": "c"}, shell(duration_s=11, error="timeout"))
    assert texts(daemon) == ["spent 11.0 s in shell, and failed: timeout"]


@pytest.mark.parametrize(
    ("events", "alerts"),
    [
        ([prompt(), ended()], 0),
        ([mood(0.1, 0.1, 0.1), ended(process=True)], 0),
        ([ended(process=True), mood(0.1, 0.1, 0.1)], 1),
        ([prompt(), model()], 1),
    ],
)
def test_an_ended_run_is_never_silent(events, alerts):
    daemon = rig("silence")
    daemon.send(*events)
    assert len(texts(daemon, 200)) == alerts
