import pytest

from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.runs.file_edits import edits_of
from bardo_proto import wire
from bardo_proto.model.transcript import Step, waterfall
from tests.support.live import assert_caches_follow_from_rows
from tests.support.runs import (
    FAILING,
    archive_of,
    ended,
    model,
    of,
    prompt,
    shell,
    started,
    tool,
)

WAITS = {"type": "run.waiting", "reason": "approval"}


def asker(*events):
    return QueryHandler(archive_of(of("golem", events, run="r"))).ask


def steps(ask, **query):
    return ask(wire.GetTranscript("golem", "r", **query)).steps


def test_a_run_is_told_in_order_with_its_waits_spells_and_ending():
    tries = [shell(output=FAILING) for _ in range(3)]
    story = [prompt("Fix it"), model("One\n- two"), WAITS, *tries, shell(), ended(error="boom")]
    found = steps(asker(*story))
    kinds = ["prompt", "model", "waiting", "stuck", "call", "call", "call", "call", "ending"]
    assert [step.kind for step in found] == kinds
    assert (found[0].text, found[1].text, found[2].seconds) == ("Fix it", "One\n- two", 2)
    assert (found[3].spent[0], found[3].seconds) == (3, 6.5)
    assert (found[4].text, found[4].input) == ('cmd="pytest"', "cmd: pytest")
    assert (found[4].outcome, found[4].output) == ("failed", FAILING)
    assert found[-1].has_failed and "boom" in found[-1].text
    assert_caches_follow_from_rows(archive_of(story))


def test_a_spell_does_not_go_on_through_the_night_after_its_run_has_ended():
    tries = [shell(output=FAILING) for _ in range(3)]
    ask = asker(prompt(), *tries, ended(), prompt(timestamp=2e9))
    assert [step.seconds for step in steps(ask) if step.kind == "stuck"] == [6.5]


def test_no_position_shows_a_word_that_came_after_it():
    story = [prompt("first"), started("shell", "2nd", id="c"), model("third")]
    story += [tool("shell", None, "fourth", id="c", error="fifth"), ended(text="sixth")]
    archive = archive_of(of("golem", story, run="r"))
    ask = QueryHandler(archive).ask
    events = [row for row in archive.log.page(None, 0, 100) if b"apprais" not in row.raw]
    for through in range(1, archive.position + 1):
        told = repr(steps(ask, through=through))
        for word in ("first", "2nd", "third", "fourth", "fifth", "sixth"):
            has_come = any(word.encode() in row.raw for row in events if row.position <= through)
            assert (word in told) == has_come, (through, word)


def test_pages_add_up_to_the_whole():
    ask = asker(*(one for n in range(12) for one in (prompt(f"p{n}"), shell(f"c{n}"), ended())))
    whole = [step.key for step in steps(ask, limit=100)]
    assert len(whole) == 36
    assert [step.key for step in steps(ask, limit=5)] == whole[-5:]
    assert [step.key for step in steps(ask, limit=5, onward=True)] == whole[:5]
    for at in range(36):
        page = ask(wire.GetTranscript("golem", "r", around=whole[at], limit=4))
        assert [step.key for step in page.steps] == whole[max(at - 3, 0) : at + 5]
        assert (page.more_before, page.more_after) == (at > 3, at < 31)


def test_only_the_unfolded_step_is_whole():
    ask = asker(prompt(), shell("a", "x" * 5000), shell("b", "y" * 5000))
    _, first, second = steps(ask, unfolded=steps(ask)[1].key)
    assert (len(first.output), first.is_cut, second.is_cut) == (5000, False, True)


def test_a_credential_is_not_cut_in_half():
    key = "sk-ant-api03-" + "Ab3" * 30
    [step] = steps(asker(shell("a" * 280 + " " + key, "x" * 280 + " " + key + " " * 99)))
    assert "sk-ant-api" not in repr(step)


def test_sub_agents_nest_even_if_they_name_each_other():
    inner = [tool("a", 1, id="a"), tool("b", 2, id="b", parent="a"), tool("c", 3, parent="b")]
    circle = [tool("x", 4, id="x", parent="y"), tool("y", 5, id="y", parent="x")]
    assert [step.depth for step in steps(asker(*inner, *circle))] == [0, 1, 2, 4, 4]


def test_failures_are_found_in_turn_and_around_the_end():
    ask = asker(prompt(), shell("a", FAILING), shell("b", duration_s=1.5), ended(error="boom"))
    _, failed, slow, ending = (step.key for step in steps(ask))

    def find(what, beyond=None, backward=False):
        return ask(wire.FindStep("golem", "r", what, beyond, backward)).key

    assert [find("failure", beyond) for beyond in (None, failed, ending)] == [
        failed,
        ending,
        failed,
    ]
    assert find("failure", failed, backward=True) == ending
    assert (find("spell"), find("slowest")) == (None, slow)


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@ def f\n x\n-1\n+2\n*** End Patch"


@pytest.mark.parametrize(
    ("name", "given", "diff"),
    [
        ("Edit", {"file_path": "a.py", "old_string": "x\n1", "new_string": "x\n2"}, " x\n-1\n+2"),
        (
            "MultiEdit",
            {"file_path": "a.py", "edits": [{"old_string": "1", "new_string": ""}]},
            "-1",
        ),
        ("write_file", '{"file_path": "a.py", "content": "1\\n2"}', "+1\n+2"),
        ("str_replace_editor", {"path": "a.py", "old_str": "1", "new_str": "2"}, "-1\n+2"),
        ("apply_patch", PATCH, " x\n-1\n+2"),
        ("shell", {"command": ["apply_patch", PATCH]}, " x\n-1\n+2"),
        ("str_replace_editor", {"path": "a.py", "command": "view"}, None),
        ("Read", {"file_path": "a.py", "content": "1"}, None),
    ],
)
def test_edits_become_diffs(name, given, diff):
    assert [(e.path, e.diff) for e in edits_of(name, given)] == ([("a.py", diff)] if diff else [])


def test_the_waterfall_cuts_idle_time_short():
    calls = [Step("call", (start, 0), 0, 0, seconds=4.0) for start in (0, 2, 90_000)]
    assert waterfall(calls, 0) == [(0, 4 / 11), (2 / 11, 4 / 11), (7 / 11, 4 / 11)]
