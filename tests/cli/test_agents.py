import json
import subprocess

import pytest

from bardo_proto.transport.sockets import is_listening
from tests.support.processes import eventually
from tests.support.transcripts import LONG_AGO, Claude

THEIRS = {"hooks": [{"type": "command", "command": "say done"}]}


def test_one_command_shows_the_newest_session_and_leaves_nothing_running(
    bardo, user_home, terminal
):
    Claude(user_home / ".claude/projects/p/old.jsonl", LONG_AGO).prompt("An old task")
    claude = Claude(user_home / ".claude/projects/p/new.jsonl", None).prompt("Mend the roof")
    first = terminal("agents")
    first.shows("WORKING", "Mend the roof")
    assert b"Claude Code: 2 transcripts in" in first.pty.output
    assert f"Recording to {bardo.home.log}".encode() in first.pty.output
    second = terminal("agents")
    second.shows("Mend the roof")
    first.pty.type("q")
    assert first.pty.process.wait() == 0
    claude.call("p", "ExitPlanMode")
    second.shows("WAITING FOR YOU")
    second.pty.close()
    eventually(lambda: not is_listening(bardo.home.address, "query"))


def test_a_daemon_that_was_there_follows_too_and_stays(bardo, user_home, terminal):
    daemon = bardo.daemon()
    bardo.run("emit", stdin=b'{"type":"decision.made","text":"Hold."}')
    Claude(user_home / "own/projects/p/a.jsonl", None).prompt("Mend the roof")
    viewer = terminal("agents", env={"CLAUDE_CONFIG_DIR": str(user_home / "own")})
    viewer.shows("Mend the roof")
    viewer.pty.type("q")
    assert (viewer.pty.process.wait(), daemon.poll()) == (0, None)


def test_a_reply_with_no_words_is_shown_as_the_call_that_it_asks_for(bardo, tmp_path):
    claude = Claude(tmp_path / "a.jsonl").prompt("Go").call("roof").result("roof")
    assert (
        b'[Bash(command="make roof")]' in bardo.run("frame", claude.path, "--format", "text").stdout
    )


def test_a_daemon_that_cannot_start_says_why(bardo, user_home):
    bardo.home.make_private()
    bardo.home.log.write_text("not a log" * 100)
    assert b"cannot start a daemon: " in bardo.run("agents", exit=2).stderr


@pytest.mark.parametrize(
    "before",
    [
        "{}\n",
        '{"model":"opus"}',
        '\ufeff{\r\n\t"env": {"A": "é // not a comment"}\r\n}\r\n',
        '// mine\n{\n    "ui": 1 // why\n    /* "hooks": {} */\n}\n',
        json.dumps({"hooks": {"SessionEnd": [THEIRS], "Other": []}, "statusLine": "x"}, indent=2),
    ],
)
def test_hooks_are_merged_once_and_removed_to_the_byte(bardo, user_home, before):
    (user_home / ".gemini").mkdir()
    (real := user_home / "dotfiles.json").write_bytes(before.encode())
    real.chmod(0o640)
    (link := user_home / ".gemini/settings.json").symlink_to(real)
    assert b"+" in bardo.run("agents", "--install-hooks", "--dry-run").stdout
    assert real.read_bytes() == before.encode()
    assert b'"AfterAgent"' in bardo.run("agents", "--install-hooks").stdout
    installed = real.read_bytes()
    assert installed.count(b"bardo_cli hook") == 3
    assert b"nothing to change" in bardo.run("agents", "--install-hooks").stdout
    assert real.read_bytes() == installed
    for _ in range(2):
        bardo.run("agents", "--remove-hooks")
        assert real.read_bytes() == before.encode()
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert sorted(path.name for path in user_home.iterdir()) == [".gemini", "dotfiles.json"]


def test_an_installed_hook_runs_in_any_project_and_moves_with_the_home(bardo, user_home, tmp_path):
    (user_home / ".claude").mkdir()
    bardo.run("agents", "--install-hooks")
    settings = json.loads((path := user_home / ".claude/settings.json").read_text())
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    path.write_text(json.dumps(settings))
    bardo.env["BARDO_HOME"] = str(home := tmp_path / "it's $new")
    bardo.run("agents", "--install-hooks")
    theirs, ours = json.loads(path.read_text())["hooks"]["Stop"]
    assert theirs == THEIRS
    (tmp_path / "json.py").write_text("open('ran', 'w')")
    payload = b'{"session_id":"s","hook_event_name":"Stop"}'
    subprocess.run(
        ours["hooks"][0]["command"], shell=True, input=payload, cwd=tmp_path, env={}, check=True
    )
    assert (len([*(home / "spool/hooks").iterdir()]), (tmp_path / "ran").exists()) == (1, False)


@pytest.mark.parametrize("broken", ['{"model": ', "[]", '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_read_are_left_and_the_others_done(bardo, user_home, broken):
    for name in (".claude", ".codex"):
        (user_home / name).mkdir()
    (path := user_home / ".claude/settings.json").write_text(broken)
    assert (
        f"{path} is left as it was".encode()
        in bardo.run("agents", "--install-hooks", exit=2).stderr
    )
    assert path.read_text() == broken
    assert "PermissionRequest" in json.loads((user_home / ".codex/hooks.json").read_text())["hooks"]


def test_events_that_mean_nothing_are_stored_and_said_to(bardo, terminal, tmp_path):
    (path := tmp_path / "other.jsonl").write_text('{"type":"chat.message"}\n')
    assert b"is understood" in bardo.run("state", path, exit=2).stderr
    assert bardo.run("export", path).stdout == path.read_bytes()
    bardo.daemon()
    assert b"is understood" in bardo.run("emit", path).stderr
    terminal("watch").shows("NOTHING UNDERSTOOD")
