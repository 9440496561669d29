import json

import pytest

from bardo_proto.model.runs import Tokens
from tests.support.transcripts import Claude


@pytest.fixture
def claude(tmp_path):
    return Claude(tmp_path / "session-1234567.jsonl").prompt("Fix the bug")


def test_a_reply_in_many_records_is_one_call_with_its_last_usage(read, claude):
    claude.block({"type": "thinking", "thinking": "Hmm."}, id="m", output=1)
    claude.say("I will look.", id="m", output=1, stop=None)
    claude.call("a", id="m", output=1).result("a").call("b", id="m", output=90).result("b")
    found = read(claude.say("Fixed.\n\n- one\n- two"))
    assert (found.golems, found.run.title) == (["claude-shop-1234567"], "Fix the bug")
    assert (found.run.status, found.run.tokens) == ("done", Tokens(6, 200, 0, 100))
    assert [(c.output, c.thinking) for c in found.calls if c.kind == "model"] == [
        ("I will look.", "Hmm."),
        ("Fixed.\n\n- one\n- two", None),
    ]


def test_usage_that_grows_counts_once_against_a_daily_budget(read, claude):
    claude.call("a", id="m", output=1).call("b", id="m", output=90)
    assert read(claude, token_budget=1000, budget_per="day").run.budget.used == 193


@pytest.mark.parametrize(
    ("tool", "text", "is_error", "outcome"),
    [
        ("Bash", "Exit code 2\nno rule", True, "failed"),
        ("Bash", "3 failed, 1 passed", False, "failed"),
        ("Edit", "<tool_use_error>String not found.</tool_use_error>", True, "failed"),
        ("Bash", "The user doesn't want to proceed with this tool use.", True, "denied"),
        ("Bash", "Permission to use Bash with command rm has been denied.", True, "denied"),
        ("Read", "<tool_use_error>Sibling tool call errored</tool_use_error>", True, "cancelled"),
        ("Agent", "Error: the tests end in\nTraceback (most recent call last):", False, "ok"),
    ],
)
def test_outcomes(read, claude, tool, text, is_error, outcome):
    assert read(claude.call("a", tool).result("a", text, is_error)).outcomes == [outcome]


def test_ids_that_a_provider_uses_again_are_different_calls(read, claude):
    assert read(claude.call("0").result("0").call("0").result("0")).run.calls == 2


def test_asking_for_the_same_thing_again_is_not_a_loop(read, claude):
    for id in "abcd":
        claude.call(id, given={"command": "make"}).result(id).say("Passed.").prompt("Again")
    assert read(claude).run.stuck_at is None


@pytest.mark.parametrize(
    ("ending", "status", "why"),
    [
        (lambda t: t.say("Done.", stop=None), "done", "normally"),
        (lambda t: t.say("Fixed it. Shall I commit?"), "done", "normally"),
        (lambda t: t.say("Which file is main.py in?"), "waiting", "Which file"),
        (
            lambda t: t.call("q", "AskUserQuestion", {"questions": [{"question": "Red?"}]}),
            "waiting",
            "Red?",
        ),
        (lambda t: t.call("p", "ExitPlanMode"), "waiting", "plan"),
        (lambda t: t.call("p", "ExitPlanMode").result("p").say("Built."), "done", "normally"),
        (lambda t: t.call("p", "ExitPlanMode").prompt("After a crash"), "lost", "silent"),
        (lambda t: t.call("a"), "lost", "make a"),
        (lambda t: t.prompt("[Request interrupted by user]"), "interrupted", "stopped"),
        (
            lambda t: t.say("Limit reached", model="<synthetic>", isApiErrorMessage=True),
            "failed",
            "Limit",
        ),
        (
            lambda t: t.say("Done.").prompt("<command-name>/model</command-name>"),
            "done",
            "normally",
        ),
        (lambda t: t.say("Done.").record("system", subtype="compact_boundary"), "done", "normally"),
    ],
)
def test_endings(read, claude, ending, status, why):
    run = read(ending(claude)).run
    assert run.status == status
    assert why in run.why


def test_a_retry_is_a_failed_model_call_and_a_reply_recovers(read, claude):
    error = {"status": 429, "error": {"error": {"message": "Slow down"}}}
    found = read(claude.record("system", subtype="api_error", error=error).say("Done."))
    assert [(call.outcome, call.error) for call in found.calls] == [
        ("failed", "429 Slow down"),
        ("ok", None),
    ]
    assert (found.run.status, found.run.failed_calls) == ("done", 0)


def test_compaction_empties_the_context_and_its_summary_is_no_prompt(read, claude):
    claude.call("a").result("a").record("system", subtype="compact_boundary")
    found = read(claude.prompt("So far: all well", isCompactSummary=True))
    assert (found.calls[-1].kind, found.calls[-1].output) == ("compaction", "So far: all well")
    assert (found.run.context, found.stored.count(b'"type":"run.prompt"')) == (None, 1)


def test_a_sub_agent_counts_and_neither_its_ending_nor_its_context_is_its_parents(read, claude):
    claude.call("t", "Agent", {"prompt": "Look around", "subagent_type": "Explore"})
    child = claude.sub_agent("x").prompt("Look around").call("r", "Read", output=5000)
    child.time += 3600
    found = read(claude, child.result("r").say("Nothing here."))
    assert (found.golems, found.run.status) == (["claude-shop-1234567"], "lost")
    assert (found.run.tokens.output, found.run.context.used) == (5020, 113)
    assert [(c.name, c.agent, c.parent) for c in found.tools] == [
        ("Agent", None, None),
        ("Read", "Explore", "t"),
    ]
    assert read(claude).run == found.run
    assert (read(child).run.status, read(child).run.title) == ("done", "Look around")


def test_a_run_ends_with_the_last_of_a_parent_and_its_background_agent(read, claude):
    child = claude.call("t", "Agent").sub_agent("x").prompt("Go").call("r")
    claude.result("t", "Launched", status="async_launched", agentId="x").say("It is running.")
    assert read(claude).run.ended is None
    child.time += 60
    child.result("r").say("Found.")
    assert read(claude).run.ended == child.time


def test_a_sub_agents_calls_do_not_answer_its_parents_question(read, claude):
    claude.call("p", "ExitPlanMode").sub_agent("x").prompt("Go").call("r").result("r").say("Found.")
    assert read(claude).run.status == "waiting"


def test_what_a_fork_copies_is_counted_once_as_its_parents(read, claude, tmp_path):
    claude.call("a").result("a").say("Done.")
    fork = Claude(tmp_path / "a-fork.jsonl", claude.time)
    for line in claude.path.read_text().splitlines():
        fork.write(json.loads(line) | {"sessionId": "a-fork", "forkedFrom": {}})
    fork.prompt("Otherwise").say("Done too.")
    claude.path.touch()
    totals = [(run.title, run.calls, run.tokens.output) for run in read(tmp_path).runs]
    assert totals == [("Fix the bug", 1, 20), ("Otherwise", 0, 10)]
    assert read(fork).run.tokens.output == 30


def test_times_that_go_backwards_keep_the_order(read, claude):
    claude.call("a").time -= 9000
    found = read(claude.result("a").say("Done."))
    assert (found.run.status, found.tools[0].duration_s, found.warnings) == ("done", 0, [])
