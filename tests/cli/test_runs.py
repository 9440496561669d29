"""`bardo runs`, `bardo calls`, and the ending that `bardo run` records."""

import re
import sys
import time

import pytest

from tests.support.logs import jsonl
from tests.support.runs import FAILING, ended, model, prompt, shell, timed

KEY = "sk-proj-" + "Ab1" * 12
RUN_KEYS = {"id", "golem", "title", "status", "why", "started", "ended", "stuck_at", "calls"}
RUN_KEYS |= {"failed_calls", "tokens", "cost_usd", "context", "last_error"}
CALL_KEYS = {"run", "id", "parent", "agent", "kind", "name", "started", "duration_s", "input"}
CALL_KEYS |= {"output", "error", "outcome"}


@pytest.fixture
def log(tmp_path):
    first = [prompt(), model(), shell("env", f"KEY={KEY}\x1b[2J"), shell(output=FAILING), ended()]
    events = timed([one | {"run": "alpha"} for one in first])
    events += timed([shell(run="beta")], events[-1]["timestamp"] + 7200)
    (path := tmp_path / "runs.jsonl").write_bytes(jsonl(*events))
    return path


def test_runs_newest_first_and_calls_oldest_first(bardo, log):
    runs = bardo.json("runs", log, "--json")
    assert [(run["id"], run["status"]) for run in runs] == [("beta", "lost"), ("alpha", "done")]
    assert runs[1].keys() >= RUN_KEYS and runs[0]["context"] == {"used": None, "window": None}
    assert [run["id"] for run in bardo.json("runs", log, "--since", "1h", "--json")] == ["beta"]
    calls = bardo.json("calls", log, "--run", "al", "--json")
    assert [call["outcome"] for call in calls] == ["ok", "ok", "failed"]
    assert calls[2].keys() >= CALL_KEYS and calls[2]["output"] == FAILING
    assert b"no run is called gamma" in bardo.run("calls", log, "--run", "gamma", exit=None).stderr


def test_the_tables_are_harmless_and_credentials_are_masked(bardo, log):
    assert b"47% of 128k" in bardo.run("runs", log).stdout
    table = bardo.run("calls", log).stdout
    assert b"28 != 29" in table and b"\x1b" not in table
    assert KEY.encode() not in bardo.run("calls", log, "--json").stdout
    assert KEY.encode() in bardo.run("calls", log, "--json", "--keep-credentials").stdout


def test_long_lists_come_whole_from_a_daemon(bardo):
    bardo.daemon()
    events = [*(ended(run=n) for n in range(450)), *(shell(f"ls {n}", run="a") for n in range(450))]
    bardo.run("emit", stdin=jsonl(*timed(events, time.time() - 9, gap_s=0)))
    assert len({run["id"] for run in bardo.json("runs", "--json")}) == 451
    asked = [call["input"] for call in bardo.json("calls", "--json")]
    assert asked == [f'{{"cmd": "ls {n}"}}' for n in range(450)]


EMITS = "from bardo_proto import Emitter; Emitter('ann').emit({'type': 'run.prompt'}); "
PRINTS = """print('{"type": "call.started", "name": "x", "golem_id": "ann", "run": "r"}'); """


@pytest.mark.parametrize("speaking", [EMITS, PRINTS, ""])
@pytest.mark.parametrize(
    ("ending", "status", "error"),
    [
        ("pass", "done", None),
        ("raise SystemExit(3)", "failed", "the command exited with 3"),
        ("import os; os.kill(os.getpid(), 15)", "interrupted", None),
    ],
)
def test_run_records_how_its_command_ended(bardo, speaking, ending, status, error):
    code = f"{speaking}import time; time.sleep(0.3); {ending}"
    bardo.run("run", "--", sys.executable, "-c", code, exit=None)
    [run] = bardo.json("runs", "--json")
    assert (run["status"], run["last_error"]) == (status, error)
    assert run["golem"] == ("ann" if speaking else "golem")


def test_a_report_gives_the_error_on_which_a_run_ended(bardo, tmp_path):
    events = timed([prompt(run="a"), ended(error=f"403 for {KEY}")])
    (path := tmp_path / "crash.jsonl").write_bytes(jsonl(*events))
    report = bardo.run("report", path).stdout
    assert (
        re.search(rb"golem/a +failed .* It ended on an error: 403 for", report)
        and KEY.encode() not in report
    )
