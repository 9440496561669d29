"""From an agent's own run and call events to a status, a mood and the clocks."""

import json

import pytest

from bardo_daemon.runs.appraisal_settings import Price
from bardo_proto.model.runs import Context, Tokens
from tests.daemon.spans.support import exported, markers, of_type
from tests.support.alerts import appending_to, configure, json_lines, rule
from tests.support.logs import jsonl, mood
from tests.support.processes import eventually
from tests.support.runs import (
    FAILING,
    archive_of,
    calls_in,
    ended,
    model,
    prompt,
    rows_of,
    runs_in,
    shell,
    snapshot_of,
    started,
    stories,
    timed,
    tool,
)


def edit(n, path="a.py"):
    return tool("edit", {"path": path, "text": f"x = {n}"}, "edited")


def tries(count):
    return [c for n in range(count) for c in (edit(n), shell(f"pytest --seed {n}", FAILING))]


def status_after(events, after_s=1):
    return snapshot_of(archive_of(events), after_s).run.status


@pytest.mark.parametrize("status", stories())
def test_each_status_and_only_the_lost_one_is_silent(status):
    events, after_s = stories()[status]
    archive = archive_of(events)
    assert snapshot_of(archive, after_s).run.status == status
    later = snapshot_of(archive, 5000)
    is_unfinished = status in ("working", "stuck", "lost")
    assert (later.silent, later.run.status) == (is_unfinished, "lost" if is_unfinished else status)
    assert later.face != "joy" and later.phi is None


@pytest.mark.parametrize(
    ("calls", "is_stuck"),
    [
        (tries(5), True),
        (tries(4), False),
        ([c for _ in range(3) for c in (tool("a", {"x": 1}), tool("b", {"x": 1}))], True),
        ([tool("job", {"id": 1}, f"{n}% done") for n in range(20)], False),
        ([edit(0, f"{n}.py") for n in range(20)], False),
        ([c for n in range(9) for c in (edit(n), shell())], False),
        ([c for n in range(9, 0, -1) for c in (edit(n), shell(output=f"{n} failed"))], False),
        ([tool("look", "[REDACTED]", "[REDACTED]") for _ in range(9)], False),
        ([tool("deploy", {"to": "prod"}, outcome="denied") for _ in range(9)], False),
    ],
    ids=["edits", "few", "cycle", "polling", "files", "passing", "fewer", "withheld", "denied"],
)
def test_stuck_is_repetition_without_progress(calls, is_stuck):
    [run] = runs_in(archive_of([prompt(), *calls]))
    assert (run.stuck_at is not None, run.status == "stuck") == (is_stuck, is_stuck)


def test_length_moves_no_pleasure_and_an_ending_adds_none():
    calls = [c for n in range(40) for c in (model(), edit(n, f"{n}.py"))]
    moods = of_type(rows_of(archive_of([prompt(), *calls, ended()])), "daimon.appraisal")
    assert {one["pleasure"] for one in moods} == {0}


def test_only_the_thing_that_failed_recovers():
    failed = [prompt(), shell("cd app && pytest -x", FAILING)]
    others = [model(), shell("ls"), edit(1), shell(run="other")]
    assert markers(rows_of(archive_of([*failed, *others]))) == ["error"]
    mended = archive_of([*failed, *others[:3], shell("pytest -q")])
    assert markers(rows_of(mended)) == ["error", "recovery"] and snapshot_of(mended).face == "joy"


def test_the_mood_stays_low_until_there_is_progress():
    stuck = [prompt(), *tries(6), *(model() for _ in range(30))]
    assert snapshot_of(archive_of(stuck)).pad.pleasure < -0.55
    gave_up = snapshot_of(archive_of([*stuck, ended()]), 3000)
    assert (gave_up.run.status, gave_up.face) == ("done", "sadness")
    assert "while stuck" in gave_up.run.why and "pytest" in gave_up.run.why
    assert (gave_up.run.spell.calls, gave_up.run.spell.tokens) == (11, 30 * 60_200)
    assert status_after([*stuck, shell("pytest")]) == "working"
    assert status_after([*stuck, *(edit(0, f"{n}.py") for n in range(6))]) == "working"


def test_the_body_shows_the_run_that_most_needs_a_person():
    stuck = [call | {"run": "b"} for call in tries(5)]
    events = [*stuck, prompt(run="a"), shell(run="a")]
    seen = snapshot_of(archive_of(events))
    assert (seen.run.id, seen.face) == ("b", "fear")
    waits = {"type": "run.waiting", "run": "c"}
    assert snapshot_of(archive_of([waits, *events])).run.id == "c"
    seen = snapshot_of(archive_of([*events, ended(run="b")]))
    assert (seen.run.id, seen.face) == ("a", "anticipation")


def test_a_run_that_left_memory_goes_on_with_its_counts():
    others = [ended(run=n) for n in range(100)]
    events = [prompt("First.", run="a"), shell(run="a"), *others, shell("ls", run="a")]
    runs = runs_in(archive_of(events))
    assert (len(runs), runs[0].title, runs[0].calls, runs[0].status) == (
        101,
        "First.",
        2,
        "working",
    )


def test_an_ending_needs_only_a_name_and_is_judged_by_its_opening():
    closing = {"type": "call.ended", "name": "shell", "output": "exit code 1"}
    events = [started("shell", {"cmd": "grep x ."}), closing, started("shell", "make"), closing]
    calls = calls_in(archive_of([*events, started("shell", "sleep 9")]))
    assert [(c.input, c.outcome, c.duration_s) for c in calls] == [
        ('{"cmd": "grep x ."}', "ok", 2),
        ("make", "failed", 2),
        ("sleep 9", "open", None),
    ]


@pytest.mark.parametrize(
    ("call", "settings", "usd", "is_estimate", "window"),
    [
        (model(tokens=1000), {}, 0.0045, True, 128_000),
        (model(tokens=1000, name="openai/gpt-4o"), {}, 0.0045, True, 128_000),
        (model(tokens=1000, name="our-own"), {}, None, False, None),
        (model(tokens=1000, cost_usd=2, context_window=5000), {}, 2, False, 5000),
        (
            model(tokens=1000),
            {"prices": {"gpt": Price(1000, 0)}, "context_window": {"gpt": 9000}},
            *(1, True, 9000),
        ),
    ],
)
def test_cost_and_window_from_the_agent_the_settings_or_the_table(
    call, settings, usd, is_estimate, window
):
    [run] = runs_in(archive_of([call], **settings))
    assert (run.cost_usd, run.cost_is_estimate) == (usd, is_estimate)
    assert (run.context, run.tokens) == (Context(1200, window), Tokens(1000, 0, 0, 200))


def test_a_golem_with_feelings_of_its_own_keeps_them():
    archive = archive_of([mood(0.8, 0.1, 0.2), *tries(6)])
    seen = snapshot_of(archive)
    assert (seen.run.status, seen.pad.pleasure, seen.clocks.stochastic) == ("stuck", 0.8, None)
    assert markers(rows_of(archive)) == []


@pytest.mark.parametrize(
    "event",
    [
        model(tokens=-5, cost_usd=-1, context_window=1e-9, duration_s=-3, started=1e300),
        model(tokens=2**62, cost_usd=1e308, token_budget=1e-300, duration_s=1e300, started=-1),
        tool("\x1b[2J" * 900, {"cmd": ["a", 3, None]}, [[[]]], run="\n" * 900, id=0),
        {"type": "call.updated", "id": "nobody", "to_run": "b"},
        {"type": "run.appraisal", "run": "a", "of": "", "changes": {"status": 3}, "call": {}},
    ],
)
def test_odd_values_spoil_nothing(event, monkeypatch):
    monkeypatch.setattr("bardo_daemon.runs.appraiser.report_fault", pytest.fail)
    archive = archive_of([prompt(), event, shell()])
    assert snapshot_of(archive).run.calls >= 1 and "\x1b" not in repr(runs_in(archive))


def test_a_daemon_appraises_once_and_an_export_is_not_appraised_again(bardo, tmp_path):
    events = timed([prompt(), *tries(5), ended()])
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(*events))
    (saved := tmp_path / "saved.jsonl").write_bytes(jsonl(*exported(bardo)))
    listed = bardo.json("runs", "--json")
    configure(bardo, "[traces]\nloop_calls = 9\n")
    assert (
        exported(bardo, saved) == exported(bardo) and bardo.json("runs", saved, "--json") == listed
    )
    assert listed[0]["stuck_at"] and bardo.json("state")["run"] == listed[0]
    (raw := tmp_path / "raw.jsonl").write_bytes(jsonl(*events))
    assert bardo.json("runs", raw, "--json")[0]["stuck_at"] is None


def test_silence_after_an_ending_raises_no_alert(bardo, tmp_path):
    alerts = tmp_path / "alerts"
    configure(bardo, rule(when="silence", after="0.3s", command=appending_to(alerts)))
    bardo.daemon()
    finished = [one | {"golem_id": "finished"} for one in (shell(), ended())]
    bardo.run("emit", stdin=jsonl(*finished, shell(golem_id="gone")))
    eventually(lambda: json_lines(alerts))
    assert [alert["golem"] for alert in json_lines(alerts)] == ["gone"]


def test_a_clip_keeps_its_runs_and_withholds_their_earlier_words(bardo, tmp_path):
    failing = shell("cat Earlier", error="Earlier error")
    events = timed([prompt("Earlier task"), failing, *(edit(n) for n in range(9)), ended()])
    (whole := tmp_path / "whole.jsonl").write_bytes(jsonl(*events))
    bardo.run("clip", whole, "--from", "+9s", "-o", clip := tmp_path / "clip.bardo")
    [run] = bardo.json("runs", clip, "--json")
    assert (run["status"], run["calls"], run["failed_calls"]) == ("done", 10, 1)
    assert b"Earlier" not in clip.read_bytes() and "Earlier" not in json.dumps(run)
