import subprocess
import sys
import time

import pytest

from bardo_cli.hook import _default_home
from bardo_proto.transport.home import Home
from tests.support.processes import eventually
from tests.support.transcripts import Gemini

ASKING = {"tool_name": "Bash", "tool_input": {"command": "make a"}}


def test_a_permission_waits_for_its_own_call_whatever_else_goes_on(bardo, session, hook, becomes):
    bardo.daemon("--agents")
    claude = session().prompt("Go").call("b").call("a")
    becomes(status="working", calls=2)
    hook("PermissionRequest", **ASKING)
    becomes(status="waiting", why="It needs you: permission for Bash: make a")
    claude.result("b").call("c").sub_agent("x").prompt("Look").call("r").result("r").say("Seen.")
    hook("SubagentStop", agent_id="x")
    hook("Stop", agent_id="x")
    becomes(status="waiting", calls=4)
    claude.record("progress", data={"type": "bash_progress"}, parentToolUseID="a")
    becomes(status="working")


def test_a_hook_that_overtakes_its_line_still_holds(bardo, session, hook, becomes):
    bardo.daemon("--agents")
    claude = session(start=time.time() - 10).prompt("Go")
    hook("PermissionRequest", **ASKING)
    becomes(status="waiting", calls=0)
    claude.call("a")
    becomes(status="waiting", calls=1)
    claude.time = None
    claude.result("a")
    becomes(status="working")


def test_silence_does_not_end_a_turn_that_a_hook_says_is_waiting(bardo, user_home, hook, becomes):
    bardo.daemon("--agents")
    Gemini(user_home / ".gemini/tmp/shop/chats/a.jsonl", "s1", None).prompt("Go").say(
        "I will build."
    )
    hook(
        "Notification",
        notification_type="ToolPermission",
        details={"command": "make"},
        timestamp="",
    )
    Gemini(user_home / ".gemini/tmp/shop/chats/b.jsonl", "later", None).prompt("Go").say("Done.")
    becomes("later", status="done")
    becomes(status="waiting", golem="gemini-shop-s1")


def test_hooks_wait_for_a_daemon_and_take_their_place_in_time(bardo, session, hook, becomes):
    for id in ("answered", "s1"):
        claude = session(id).prompt("Go").call("a")
        hook("PermissionRequest", id, **ASKING)
    session("answered").result("a").say("Done.")
    assert (len([*bardo.home.hooks.iterdir()]), bardo.home.hooks.stat().st_mode & 0o777) == (
        2,
        0o700,
    )
    bardo.daemon("--agents")
    becomes("answered", status="done")
    becomes(status="waiting")
    eventually(lambda: not [*bardo.home.hooks.iterdir()])
    claude.result("a")
    becomes(status="working")


@pytest.mark.parametrize(
    ("hooks", "status"),
    [
        ([("Stop", {})], "done"),
        ([("Stop", {"last_assistant_message": "Which one?"})], "waiting"),
        ([("Stop", {}), ("SessionEnd", {})], "done"),
        ([("SessionEnd", {})], "interrupted"),
        ([("StopFailure", {"error": "rate_limit"})], "failed"),
        ([("Elicitation", {"message": "Sign in"})], "waiting"),
        ([("Notification", {"notification_type": "idle_prompt"})], "working"),
    ],
)
def test_endings(bardo, session, hook, becomes, hooks, status):
    session().prompt("Go")
    hook("SessionEnd", "never-began")
    for event, fields in hooks:
        hook(event, **fields)
    bardo.daemon("--agents")
    eventually(lambda: not [*bardo.home.hooks.iterdir()])
    assert [run["status"] for run in bardo.json("runs", "--json")] == [status]
    assert len(bardo.json("status", "--json")["golems"]) == 1


def test_a_status_line_states_the_window_and_the_quota(bardo, session, hook, becomes):
    bardo.daemon("--agents")
    claude = session().prompt("Go").say("Done.")
    assert becomes(status="done")["quotas"] == []
    hook(
        None,
        context_window={"context_window_size": 1000},
        rate_limits={"five_hour": {"used_percentage": 62}},
    )
    becomes(status="done", quotas=[{"name": "5h", "used": 0.62, "resets_at": None}])
    claude.prompt("More").say("Done.", output=97)
    becomes(context={"used": 200, "window": 1000})
    assert (
        b"quota used: 62% of 5h"
        in bardo.run("frame", "--size", "80x24", "--format", "text", "--at", "end").stdout
    )


@pytest.mark.parametrize(
    "payload", [b"", b"[]", b"{}", b"\xff{", b'{"session_id": 7}', b"[" * 10**5 + b"}", None]
)
def test_the_command_never_fails_speaks_or_waits_for_good(bardo, payload):
    bardo.fresh = True
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with bardo.start("hook", "--no-such-flag", **pipes) as process:
        if payload is not None:
            process.stdin.write(payload)
            process.stdin.close()
        assert (process.wait(), process.stdout.read(), process.stderr.read()) == (0, b"", b"")
    assert not bardo.home.path.exists()


def test_a_home_that_cannot_be_made_is_no_failure(bardo, hook):
    bardo.home.path.write_text("a file")
    hook("Stop")


def test_the_command_loads_nothing_heavy(bardo):
    command = [sys.executable, "-X", "importtime", "-m", "bardo_cli", "hook"]
    done = subprocess.run(command, input=b'{"session_id":"s"}', capture_output=True, env=bardo.env)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "bardo_cli.hook" in loaded
    assert not loaded & {"click", "bardo_proto", "msgspec", "dataclasses"}


def test_the_command_finds_the_same_home_as_the_rest(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("BARDO_HOME", "XDG_STATE_HOME", "UNSET"):
        monkeypatch.setenv(name, "~/elsewhere")
        assert Home.at(_default_home()) == Home.default()
        monkeypatch.delenv(name)
