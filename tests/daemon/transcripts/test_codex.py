import pytest

from bardo_proto.model.runs import Quota, Tokens
from tests.support.transcripts import Codex

PARENT = "019e5615-1ef8-7270-b988-4f52f86449a4"
CHILD = "019e5615-9632-7740-b2cf-3061e4ff06e2"


@pytest.fixture
def codex(tmp_path):
    opened = Codex(tmp_path / "rollout-a.jsonl", PARENT)
    opened.message("user", "<environment_context>\n</environment_context>")
    return opened.prompt("Fix the bug", "019e5615-2000-7000")


def exited(code, text, chunk="1"):
    varying = f"Chunk ID: {chunk}\nWall time: 0.{chunk} seconds"
    return f"{varying}\nProcess exited with code {code}\nOutput:\n{text}"


def test_what_is_written_twice_is_read_once(read, codex):
    found = read(codex.event("agent_message", message="Done.").say("Done.").usage(0))
    assert (found.run.title, found.words, found.run.status) == ("Fix the bug", ["Done."], "done")
    assert (found.run.tokens, found.stored.count(b'"type":"run.prompt"')) == (Tokens(50, 50), 1)


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        (exited(0, "a\nb\nc\nexit code 1"), "ok"),
        (exited(2, "no rule"), "failed"),
        ('{"output": "no rule", "metadata": {"exit_code": 2}}', "failed"),
        ("Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nerror: later", "ok"),
        ("apply_patch verification failed: no such line", "failed"),
        ("exec command rejected by user", "denied"),
        ("Wall time: 3 seconds\naborted by user", "cancelled"),
    ],
)
def test_outcomes(read, codex, output, outcome):
    assert read(codex.call("a", output, cmd="make")).outcomes == [outcome]


def test_a_command_that_is_polled_to_the_same_failure_is_stuck_and_polling_is_not(read, codex):
    for id in "123":
        codex.call(id, f"Chunk ID: {id}\nProcess running with session ID {id}", cmd="make")
        for poll in "abc":
            running = f"Chunk ID: {id}{poll}\nProcess running with session ID {id}"
            codex.call(id + poll, running, "write_stdin", session_id=int(id))
    assert read(codex).run.stuck_at is None
    for id in "123":
        codex.call(f"{id}z", exited(2, "no rule", id), "write_stdin", session_id=int(id))
    assert "the same way 3 times" in read(codex).run.spell.text


def test_a_sub_agent_of_any_depth_works_for_the_session_without_its_copy(read, codex, tmp_path):
    codex.call("s", "started", "spawn_agent", message="Look")
    spawn = {"subagent": {"thread_spawn": {"parent_thread_id": PARENT, "agent_role": "explorer"}}}
    child = Codex(
        tmp_path / "rollout-b.jsonl", CHILD, codex.time, source=spawn, forked_from_id=PARENT
    )
    child.record("session_meta", id=PARENT).prompt("Fix the bug", "019e5615-2000-7000").usage()
    child.prompt("Look", "019e5615-9700-7000").call("c", exited(0, ""), cmd="ls").say("Seen.")
    deeper = Codex(tmp_path / "rollout-0.jsonl", "deeper", child.time, parent_thread_id=CHILD)
    deeper.usage(5000).prompt("Look closer").say("Seen too.")
    found = read(tmp_path)
    assert (found.run.id, found.run.ended, found.run.tokens.total) == (PARENT, None, 400)
    assert [(c.agent, c.parent) for c in found.tools] == [(None, None), ("explorer", "s")]


def test_a_quota_is_there_only_where_it_is_stated(read, codex):
    assert read(codex.event("token_count", rate_limits={"primary": None})).run.quotas == ()
    limit = {"used_percent": 62.0, "window_minutes": 300, "resets_at": 1_790_000_000}
    codex.event("token_count", rate_limits={"primary": limit})
    assert read(codex).run.quotas == (Quota("5h", 0.62, 1_790_000_000),)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        (lambda t: t.event("turn_aborted"), "interrupted"),
        (lambda t: t.event("task_complete", error={"message": "no"}), "failed"),
        (lambda t: t.event("error", message="no").event("task_complete"), "failed"),
        (lambda t: t.event("item_completed", item={"type": "Plan"}).say("Plan"), "waiting"),
    ],
)
def test_endings(read, codex, ending, status):
    assert read(ending(codex)).run.status == status
