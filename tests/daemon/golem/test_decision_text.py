import pytest

from tests.support.logs import START, Life, decision, marker


def token(text):
    return {"payload": {"inferenceToken": {"token": text}}}


def chunk(text, final):
    return {"payload": {"golemResponseChunk": {"content": text, "is_final": final}}}


def tick(error):
    return {"type": "heartbeat.tick", "pe": error, "threshold": 0.3}


COMPLETE = {"payload": {"inferenceComplete": {}}}
OLD_TOKENS = [
    {"type": "inference.token", "content": "Hold ", "done": False},
    {"type": "inference.token", "content": "on.", "done": True},
]


def in_turn(*events):
    return Life(*enumerate(events))


def followed(life):
    return [[m.id or m.kind for m in cue.follows] for cue in life.cues("decision")]


def test_a_decision_follows_the_marker_that_it_names():
    life = in_turn(
        marker(id="a"), marker(id="b"), decision("x", marker_id="a"), decision("y", marker_id="b")
    )
    assert followed(life) == [["a"], ["b"]]
    assert (life.at(2).tension.since, life.at(3).tension) == (START + 1, None)


def test_or_else_the_markers_since_the_previous_decision():
    life = in_turn(marker(id="a"), decision("x"), decision("y"), marker(), marker(1), decision("z"))
    assert followed(life) == [["a"], [], ["negative", "positive"]]


@pytest.mark.parametrize("names", [{}, {"marker_id": "a"}])
@pytest.mark.parametrize(("after_s", "markers"), [(119, ["a"]), (121, [])])
def test_but_only_within_two_minutes(names, after_s, markers):
    life = Life((0, marker(id="a")), (after_s, decision("x", **names)))
    assert followed(life) == [markers]
    assert life.cues("decision")[0].awaits is None
    assert (life.at(after_s - 0.5).tension is not None) == bool(markers)


def test_a_marker_that_comes_after_its_decision_is_not_held_for_the_next():
    life = in_turn(decision("x", marker_id="a"), marker(id="a"), decision("y"))
    assert [cue.awaits for cue in life.cues("decision")] == ["a", None]
    assert followed(life) == [[], []]
    assert life.at(1).tension is None


def test_strength_is_the_size_of_the_valence_unless_given():
    life = in_turn(marker(-0.4), marker(0.4, strength=0.9), marker(None, kind="startle"))
    felt = [(cue.kind, cue.strength) for cue in life.cues("marker")]
    assert felt == [("negative", 0.4), ("positive", 0.9), ("startle", 1.0)]


def test_a_large_error_or_a_clock_alarm_startles():
    life = in_turn(tick(0.89), tick(0.9), {"payload": {"deathClockAlarm": {"clock": "Economic"}}})
    assert [cue.derived_by for cue in life.cues("marker")] == ["prediction_error", "clock_alarm"]


@pytest.mark.parametrize(
    "pieces",
    [
        [token("Ho"), token("ld "), token("on."), COMPLETE],
        [token("Hold "), token("on."), COMPLETE, chunk("Hold", False), chunk(" on.", True)],
        [chunk("Hold ", False), chunk("on.", True)],
        [*OLD_TOKENS, {"type": "llm.end", "decision": "Hold on."}],
        [token("Let me think"), {"type": "inference.end", "decision": "Hold on."}],
        [token("Hold "), marker(1), token("on"), decision("Hold on.")],
    ],
)
def test_streamed_tokens_and_their_closing_text_are_one_decision(pieces):
    [cue] = in_turn(marker(id="a"), *pieces).cues("decision")
    assert (cue.text, cue.done, cue.first, cue.follows[0].id) == ("Hold on.", True, 2, "a")


@pytest.mark.parametrize(
    "pieces",
    [
        [decision("One."), decision("Two.")],
        [token("One."), COMPLETE, token("Two.")],
        [token("One."), COMPLETE, decision("Two.")],
        [token("One."), {"type": "inference.start"}, token("Two.")],
        [chunk("One.", True), chunk("Two.", True)],
    ],
)
def test_separate_decisions_stay_separate(pieces):
    assert [cue.text for cue in in_turn(*pieces).cues("decision")] == ["One.", "Two."]


def test_the_history_of_a_moment_holds_only_what_was_said_by_then():
    life = in_turn(token("Hold "), marker(), token("on."))
    assert [cue.text for cue in life.cues("decision", at=START + 1)] == ["Hold "]
    assert [cue.position for cue in life.cues(after=2)] == [3]


@pytest.mark.parametrize("done", [False, True])
@pytest.mark.parametrize("second_type", ["decision.made", "decision.token"])
def test_text_that_names_another_marker_is_another_decision(done, second_type):
    first = {"type": "decision.token", "text": "Hold.", "marker_id": "a", "done": done}
    second = {"type": second_type, "text": "Hold.", "marker_id": "b"}
    assert followed(in_turn(marker(id="a"), first, marker(id="b"), second)) == [["a"], ["b"]]
