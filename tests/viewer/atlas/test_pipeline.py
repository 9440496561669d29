import pytest

from bardo_proto.model.atlas.thought import STEPS, Thought
from bardo_viewer.model.commands import Explain
from tests.support.frames import cells_of
from tests.support.logs import Life, decision, mood, vote
from tests.viewer.atlas.support import account, panel, picture
from tests.viewer.atlas.thinking import awake, item, seen, step, tick


def steps_of(life, seconds):
    return [(one.step, one.derived) for one in panel(life, Thought, seconds).steps]


def lit(life, seconds, **more):
    text = seen(life, seconds, **more)
    return [name for name in STEPS if name.upper() in text]


def rust(name, **fields):
    return {"seq": 0, "tick": 4, "subsystem": "x", "payload": {name: fields}}


CATALOGUE = [
    tick(pe=0.7, tick=4),
    {"type": "context.assembled", "total_tokens": 900, "category_sizes": {"episodes": 600}},
    {"type": "inference.start", "tier": "T2"},
    {"type": "permit.created", "action_kind": "swap"},
    {"type": "tool.start", "tool_name": "swap"},
    {"type": "tool.end", "tool_name": "swap"},
    {"type": "heartbeat.complete"},
]
RUST = [
    rust("heartbeatTick", tick=4, tier="T2", pe=0.7),
    rust("contextAssembled", total_tokens=900, categories=[["episodes", 600]]),
    rust("inferenceStart", tier="T2"),
    rust("permitCreated", action="swap"),
    rust("toolStart", tool="swap"),
    rust("toolComplete", tool="swap", success=True),
    rust("heartbeatComplete", tick=4),
]
OLDER = [
    tick(phase=name.replace("gate", "decide").title(), probe_summary=[], tick=4) for name in STEPS
]


@pytest.mark.parametrize("events", [CATALOGUE, RUST, OLDER])
def test_each_spelling_gives_all_nine_steps_marked_derived(events):
    life = Life(*((1, event) for event in events))
    assert sorted(steps_of(life, 2)) == sorted((name, True) for name in STEPS)
    assert lit(life, 3) == list(STEPS)
    assert "derived" in seen(life, 3)
    assert account(life, "pipeline", 3).provenance == "derived"


@pytest.mark.parametrize("events", [CATALOGUE, RUST])
def test_a_context_promotes_its_categories_and_what_came_before(events):
    context = panel(Life(*((1, event) for event in events)), Thought, 2).context
    assert [(one.specialist, one.text, one.derived) for one in context] == [
        ("analyze", "prediction error 0.7", True),
        ("memory", "episodes: 600 tokens", True),
    ]


def test_a_tick_that_calls_no_model_promotes_nothing_and_stops_at_the_gate():
    life = Life((1, tick("T0", pe=0.1)), (1, mood(0.5, 0, 0)))
    assert [name for name, _ in steps_of(life, 2)] == ["observe", "analyze", "gate"]
    assert panel(life, Thought, 2).context == []
    assert "0 of 2 reached the workspace · derived" in seen(life, 3)


def test_reports_put_an_end_to_deriving_until_they_have_stopped():
    told = [(1, step("observe", "a price")), (1, item("risk", "thin")), (2, decision("Hold."))]
    life = Life((1, tick(pe=0.7)), *told, (600, tick()), (602, tick()))
    assert steps_of(life, 3) == [("observe", False)]
    assert [one.text for one in panel(life, Thought, 3).percepts] == ["thin"]
    assert (steps_of(life, 601), steps_of(life, 603)[0]) == ([], ("observe", True))


def test_steps_that_come_at_once_are_seen_to_travel():
    life = Life(*((1, step(name)) for name in STEPS))
    counts = [len(lit(life, 1 + frame / 12)) for frame in range(11)]
    assert counts == sorted(counts) and set(counts) >= set(range(1, 10))
    assert len(lit(life, 1, reduced_motion=True)) == 9


def test_an_agent_with_no_ticks_begins_a_round_by_observing():
    first = [(1, step(name, f"{name}d")) for name in ("observe", "execute", "analyze")]
    life = Life(*first, (5, step("observe", "afresh")), (5, step("nonsense")))
    assert lit(life, 4) == ["observe", "analyze", "execute"]
    assert (lit(life, 6), panel(life, Thought, 6).past) == (["observe"], [0b1000101])
    assert "executed" in seen(life, 4) and "afresh" in seen(life, 6, size=(80, 24))


def test_with_no_data_it_says_what_it_waits_for():
    assert "not told of its thinking" in seen(awake(), 1)
    assert account(awake(), "pipeline", 1).provenance == "absent"


def test_enter_and_a_click_lead_to_the_events():
    life = Life((1, step("observe", "a price")), (1, step("gate", "T1")))
    assert account(life, "pipeline", 2).sources == [1, 2]
    assert '"a price"' in seen(life, 2, keys=["enter", "enter"])
    canvas = picture(life, 2, "mind")
    _, columns = cells_of(canvas, "GATE")
    assert next(does for at, does in canvas.hotspots if at.x <= columns.start < at.right) == (
        Explain("event/2")
    )


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)])
def test_the_mind_shows_pipeline_workspace_and_magi_together(size):
    said = step("gate"), item("risk", "too thin", True), vote("casper", "widen")
    text = seen(Life(*((1, event) for event in said)), 3, size=size)
    assert all(words in text for words in ("GATE", "too thin", "CASPER WIDEN"))
