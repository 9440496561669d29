"""What counts as a failed call."""

import json

import pytest

from tests.support.runs import FAILING, archive_of, calls_in, shell, tool

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3'
LOG = "ERROR: the disk is full\nINFO: retrying\nexit code 1"


def judged(call, **settings):
    [found] = calls_in(archive_of([call], **settings))
    return found.outcome, found.error


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (shell(output=FAILING), "28 != 29 (exit code 1)"),
        (shell("make", "<returncode>2</returncode>\n<output>\nno rule\n</output>"), "no rule"),
        (shell("make", "Exit code 127\nsh: make: not found"), "not found (exit code 127)"),
        (shell("make", "Wall time: 1 s\nProcess exited with code 3\nOutput:\n"), "code 3"),
        (shell("make", json.dumps({"exit_code": 1, "stderr": "no rule"})), "no rule"),
        (shell("pytest | tail", "=== 2 failed, 1 passed in 0.1s ===\nexit code 0"), "2 failed"),
        (shell("python a.py", TRACEBACK), "KeyError: 3"),
        (shell("cat gone", "cat: gone: No such file\nexit code 1"), "No such file"),
        (shell("grep -r x gone", "grep: gone: No such file\nexit code 2"), "No such file"),
        (tool("edit", {"path": "a"}, "ERROR:\nNo replacement was made."), "No replacement"),
        (tool("read_file", {"path": "a"}, "Error: a does not exist"), "does not exist"),
        (tool("book", {}, {"success": False, "message": "sold out"}), "sold out"),
        (tool("book", {}, None, error="sold out"), "sold out"),
        (tool("book", {}, None, outcome="failed"), "an error"),
    ],
)
def test_a_failure_with_its_cause(call, error):
    outcome, found = judged(call)
    assert outcome == "failed" and error in found


@pytest.mark.parametrize(
    "line",
    [
        "3 failing",
        "1 test failed",
        "FAILED (errors=1)",
        "--- FAIL: TestSum (0.00s)",
        "BUILD FAILURE",
        "test result: FAILED. 1 passed",
        "make[1]: *** [all] Stop.",
        "npm ERR! missing script",
        "Tests run: 4, Errors: 1",
    ],
)
def test_each_test_runners_word_for_a_failure_counts_behind_a_pipe(line):
    assert judged(shell("./check | tail", f"starting\n{line}\nexit code 0"))[0] == "failed"


@pytest.mark.parametrize(
    "call",
    [
        tool("read_file", {"path": "app.log"}, LOG),
        tool("readFile", {"path": "notes"}, TRACEBACK),
        tool("editor", {"command": "view", "path": "out.txt"}, FAILING),
        tool("get_order", {"id": 3}, {"id": 3, "status": "failed", "error": "card declined"}),
        tool("search", {"q": "x"}, "No matches found"),
        shell("cd src && grep -rn 'a|b' . ", "exit code 1"),
        shell("ls | grep x", "<returncode>1</returncode>\n<output>\n</output>"),
        shell("tail -n 20 ci.log", f"exit code 0\n{TRACEBACK}\n3 failed"),
        shell("python logs_it.py", f"{TRACEBACK}\nexit code 0"),
        shell("pytest", "12 passed, 0 failed, 1 xfailed"),
        tool("reply", {}, "Two of the 3 failed payments were refunded."),
    ],
)
def test_what_only_mentions_a_failure_is_none(call):
    assert judged(call) == ("ok", None)


@pytest.mark.parametrize(
    ("more", "outcome"),
    [
        ({"outcome": "denied", "error": "no"}, "denied"),
        ({"error": "The user doesn't want to proceed with this tool use."}, "denied"),
        ({"output": "The tool call was denied."}, "denied"),
        ({"error": "asyncio.exceptions.CancelledError: "}, "cancelled"),
        ({"error": "ParentCommand: goto='billing'"}, "ok"),
    ],
)
def test_being_stopped_is_no_failure(more, outcome):
    assert judged(tool("deploy", {}) | more) == (outcome, None)


def test_a_user_s_own_pattern_holds_for_its_tool():
    failures = {"lint": (r"^\d+ problems",)}
    assert judged(tool("lint", {}, "a.js\n4 problems"), failures=failures) == (
        "failed",
        "4 problems",
    )
    assert judged(tool("count", {}, "4 problems"), failures=failures) == ("ok", None)
