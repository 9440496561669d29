"""The real clients run in a terminal, and a live daemon follows them. See `make test-agents`."""

import json
import re
import shutil
import socket
import subprocess
import time
from gzip import decompress
from pathlib import Path

import pytest

from tests.agents import real_clients
from tests.agents.real_clients import CLIENTS
from tests.agents.scripted_model import ANSWER, serving
from tests.support.processes import eventually
from tests.support.terminal import Pty

pytestmark = pytest.mark.skipif(not CLIENTS, reason="`make test-agents` runs these")
each_client = pytest.mark.parametrize("client", ["codex", "gemini"])


@pytest.fixture(autouse=True)
def only_loopback():
    assert [name for _, name in socket.if_nameindex() if name != "lo" and _is_up(name)] == []


def _is_up(name):
    return name.encode() in subprocess.check_output(["ip", "-o", "link", "show", "up"])


@pytest.fixture
def start(bardo, user_home):
    opened = []

    def start(client, task, hooks=False):
        if hooks:
            bardo.run("agents", "--install-hooks")
        bardo.daemon("--agents")
        opened.append(pty := Pty(real_clients.command(client, task, user_home), env))
        if hooks and client == "codex":
            eventually(lambda: b"Trust" in pty.output, lambda: pty.output[-2000:])
            answer(pty, "2\r")
        return pty

    with serving() as url:
        env = real_clients.set_up(user_home, url)
        yield start
    for pty in opened:
        pty.close()


def answer(pty, keys):
    """The clients drop keys that come the moment a question appears."""
    time.sleep(1.5)
    pty.type(keys)


def run_that_is(bardo, status):
    def found():
        return [run for run in bardo.json("runs", "--json") if run["status"] == status]

    [run] = eventually(found, lambda: f"{status} in {bardo.json('runs', '--json')}", 90)
    return run


def outcomes(bardo):
    return [call["outcome"] for call in bardo.json("calls", "--json") if call["kind"] == "tool"]


@each_client
def test_a_healthy_task_is_done(bardo, start, client):
    start(client, "task-healthy")
    run = run_that_is(bardo, "done")
    assert (run["title"], run["project"], run["client"]) == ("task-healthy", "shop", client)
    assert run["tokens"] == {"input": 1800, "cache_read": 1200, "cache_write": 0, "output": 60}
    assert (run["stuck_at"], run["unknown_records"], outcomes(bardo)) == (None, 0, ["ok", "ok"])
    assert bardo.json("calls", "--json")[-1]["output"] == ANSWER


@each_client
def test_a_failing_loop_is_stuck_while_it_goes_on(bardo, start, client):
    start(client, "task-loop")
    run = run_that_is(bardo, "stuck")
    assert run["failed_calls"] == 3
    assert "no such target (exit code 2)" in run["last_error"]
    assert bardo.run("status", "--line").stdout == b"1 stuck\n"


@each_client
@pytest.mark.parametrize(("status", "outcome"), [("done", "ok"), ("interrupted", "denied")])
def test_a_permission_prompt_waits_until_it_is_answered(bardo, start, client, status, outcome):
    pty = start(client, "task-permission", hooks=True)
    assert "touch ../outside" in run_that_is(bardo, "waiting")["why"]
    assert outcomes(bardo) == ["open"]
    eventually(lambda: re.search(rb"proceed|Allow once", pty.output), "the question")
    answer(pty, "\r" if outcome == "ok" else "\x1b")
    run_that_is(bardo, status)
    assert outcomes(bardo) == [outcome]


@each_client
def test_a_request_that_the_model_refuses_has_failed(bardo, start, client):
    start(client, "task-refused")
    assert run_that_is(bardo, "failed")["last_error"] == "The model refuses."


def test_claude_code_totals_are_those_of_ccusage(bardo, shared, user_home):
    folder = shutil.copytree(
        shared / "data/transcripts/claude-code",
        user_home / ".claude/projects/all",
        copy_function=lambda packed, to: Path(to[:-3]).write_bytes(
            decompress(Path(packed).read_bytes())
        ),
    )
    command = [Path(CLIENTS, "ccusage"), "claude", "session", "--offline", "--json"]
    env = {"PATH": bardo.env["PATH"], "HOME": str(user_home)}
    theirs = json.loads(subprocess.check_output(command, env=env))["totals"]
    runs = bardo.json("runs", folder, "--json")
    ours = [sum(run["tokens"][kind] for run in runs) for kind in runs[0]["tokens"]]
    assert ours == [
        theirs[f"{kind}Tokens"] for kind in ("input", "cacheRead", "cacheCreation", "output")
    ]
