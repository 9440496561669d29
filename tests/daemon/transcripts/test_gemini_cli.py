import json

import pytest

from bardo_proto.model.runs import Tokens
from tests.support.transcripts import Gemini


@pytest.fixture
def gemini(tmp_path):
    return Gemini(tmp_path / "shop/chats/session-a.jsonl", "parent").prompt("Fix the bug")


def test_a_message_that_is_rewritten_or_rewound_counts_once(read, gemini):
    gemini.say("", id="reply-a", thoughts=[{"subject": "Plan", "description": "Build it."}])
    gemini.call("a", "scheduled").call("a", "success", output="Output: built")
    gemini.write({"$rewindTo": "reply-a"}).write({"$patch": {}}).say("Done.", id="z").say(
        "Done.", id="z"
    )
    found = read(gemini)
    assert (found.golems, found.run.status, found.outcomes) == (
        ["gemini-shop-parent"],
        "done",
        ["ok"],
    )
    assert (found.run.tokens, found.run.unknown_records) == (Tokens(122, 80, 0, 14), 0)
    assert (found.words, found.calls[0].thinking) == (["Done."], "Plan\nBuild it.")


@pytest.mark.parametrize(
    ("status", "response", "outcome"),
    [
        ("success", {"output": "Output: no rule\nExit Code: 2\nProcess Group PGID: 9"}, "failed"),
        ("error", {"error": "No such file"}, "failed"),
        ("cancelled", {"error": "[Operation Cancelled] Reason: User denied execution."}, "denied"),
        ("cancelled", {}, "cancelled"),
        ("executing", {}, "open"),
    ],
)
def test_outcomes(read, gemini, status, response, outcome):
    assert read(gemini.call("a", status, **response)).outcomes == [outcome]


def test_a_process_id_does_not_hide_a_loop(read, gemini):
    for id in "123":
        gemini.call(id, "success", output=f"Output: same\nProcess Group PGID: {id}")
    assert read(gemini).run.stuck_at


@pytest.mark.parametrize("indent", [None, 2])
def test_an_older_file_of_one_value_reads_the_same(read, gemini, tmp_path, indent):
    gemini.call("a", "success", output="x" * 2_000_000).say("Done.")
    heading, *messages = map(json.loads, gemini.path.read_text().splitlines())
    (old := gemini.path.with_suffix(".json")).write_text(
        json.dumps(heading | {"messages": messages}, indent=indent)
    )
    assert read(old).calls == read(gemini).calls == read(tmp_path).calls


def test_a_sub_agent_is_found_by_its_folder(read, gemini):
    gemini.call("a", "scheduled", "invoke_agent", {"agent_name": "generalist", "prompt": "Look"})
    child = Gemini(gemini.path.parent / "parent/child.jsonl", "child", gemini.time, "subagent")
    child.prompt("Look").say("Seen.")
    found = read(gemini)
    assert (found.run.ended, found.calls[-1].agent, found.calls[-1].parent) == (
        None,
        "generalist",
        "a",
    )
