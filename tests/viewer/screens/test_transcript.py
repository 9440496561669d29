import json

import pytest

from bardo_viewer.model.preferences import Preferences
from bardo_viewer.state import ViewerState
from tests.support.frames import fetch_panels
from tests.support.logs import START, Life
from tests.support.runs import (
    FAILING,
    archive_of,
    drawn,
    ended,
    model,
    of,
    prompt,
    shell,
    tool,
)

REPLY = "Plan:\n1. " + "read the file " * 8 + "\n```py\ndef f():\n    return 1\n```"
EDIT = {"file_path": "dates.py", "old_string": "days = 28", "new_string": "days = 29"}


def lines(text):
    return [line[3:-2].rstrip() for line in text.splitlines()]


def at_cursor(text):
    return next(line for line in text.splitlines()[1:-1] if line[2] == "▸")


def test_replies_keep_their_lines_edits_are_diffs_and_sub_agents_nest():
    helper = [tool("Task", "look", id="t"), tool("grep", "leap", parent="t", agent="scout")]
    shown = lines(
        drawn(archive_of([prompt(), model(REPLY), tool("Edit", EDIT), *helper]), "transcript")
    )
    assert {"◆ Plan:", "  ▏ def f():", "  ▏     return 1", "  - days = 28", "  + days = 29"} <= {
        *shown
    }
    assert shown[shown.index("◆ Plan:") + 2].startswith("     read the file")
    assert any(line.startswith("│ ✓ scout: grep leap") for line in shown)


@pytest.fixture(scope="module")
def long_run():
    def fine(numbers):
        return [shell(f"step {n}.", f"result {n}") for n in numbers]

    trouble = [shell("pytest -k leap", FAILING) for _ in range(3)]
    slow = shell("sleep", duration_s=1.9)
    return archive_of([prompt(), *fine(range(99)), *trouble, slow, *fine(range(99, 200)), ended()])


@pytest.mark.parametrize("size", [(40, 12), (80, 24), (200, 60)])
def test_keys_reach_failures_spells_and_the_slowest_beyond_the_page_in_hand(long_run, size):
    failure = drawn(long_run, "transcript", "]", size)
    assert "cmd: pytest -k leap" in failure and "test_leap" in failure
    assert "Stuck from here" in drawn(long_run, "transcript", "}", size).partition("▸!")[2]
    assert "sleep" in drawn(long_run, "transcript", "S", size).partition("▸✓")[2][:40]


def test_scrolling_pages_to_the_start_and_back(long_run):
    assert "Fix the leap-year" in at_cursor(drawn(long_run, "transcript", ["pageup"] * 23))
    back = drawn(long_run, "transcript", ["pageup"] * 12 + ["pagedown"] * 13)
    assert "It ended normally" in at_cursor(back)


def test_a_line_leads_to_the_body_at_its_moment_and_esc_leads_back(long_run):
    body = drawn(long_run, "transcript", ["]", "]", "]", "enter"])
    assert "STUCK" in body and "TRANSCRIPT" not in body
    assert "✗" in at_cursor(drawn(long_run, "transcript", ["]", "j", "escape"]))


def test_the_waterfall_draws_lengths_in_proportion():
    calls = [shell("a", duration_s=0.5), shell("b", duration_s=2)]
    short, long = (
        n
        for line in lines(drawn(archive_of(calls), "transcript", ["tab"]))
        if (n := line.count("█"))
    )
    assert long == pytest.approx(4 * short, abs=2)


def test_text_stays_text():
    evil = "a\x1b]0;x\x07\u202e∿\nb"
    story = [
        prompt(evil),
        model(evil),
        tool(evil, {evil: evil}, evil, error=evil),
        ended(error=evil),
    ]
    for screen, keys in (("transcript", "]"), ("transcript", ["tab"]), ("runs", "")):
        assert not {*"\x1b\x07\u202e∿"} & {*drawn(archive_of(story), screen, keys)}


def test_a_reply_waits_for_the_gut():
    story = [prompt(), shell(output=FAILING), model("Alas, it failed.")]
    rows = archive_of(story).log.page(None, 0, 100)
    life = Life(*((row.time - START, json.loads(row.raw)) for row in rows))
    stage = ViewerState(Preferences("transcript"))
    frames = []
    for now, _ in life.play(1.5, 3.5, stage=stage):
        stage.heard_through = stage.snapshot.position
        fetch_panels(life, stage)
        frames.append((now, stage.frame(now, 80, 24).text()))
    onset, text = (next(at for at, shown in frames if one in shown) for one in ("∿", "◆ Alas"))
    assert 0.2 <= text - onset <= 0.5


def test_the_exact_view_keeps_an_answers_lines():
    shown = drawn(archive_of([prompt(), model("first\nsecond\n  third")]), "hearth", "r")
    inside = [line.split("║")[1].rstrip() for line in shown.splitlines() if "║" in line]
    first = next(line for line in inside if "first" in line)
    assert inside[inside.index(first) :][:3] == [
        first,
        first[:-5] + "second",
        first[:-5] + "  third",
    ]


def test_a_search_covers_every_golem_unless_narrowed_and_says_so():
    archive = archive_of([*of("ann", [prompt("a zebra")]), *of("bob", [prompt("a horse")])])
    found = drawn(archive, "log", [*"/zebra", "enter"], (120, 24))
    assert "⌈ ann ⌋" in found and "found in ann, of 2 Golems" in found
    assert "holds “zebra” in bob" in drawn(archive, "log", [*"/zebra", "tab", "enter"], (120, 24))
    assert "in any of 2 Golems" in drawn(archive, "log", [*"/okapi", "enter"], (120, 24))


def test_the_log_tells_of_a_run_in_words():
    text = drawn(archive_of([prompt("Go"), shell(error="boom"), ended()]), "log", size=(120, 30))
    assert "run      It was asked: “Go”" in text
    assert "call     shell failed after 500 ms: boom" in text
    assert "other" not in text and "run.appraisal" not in text
