import itertools

import numpy as np
import pytest

from bardo_proto.model.snapshot import VOICES
from tests.support.frames import cells_of, contrast, glyph_mask, performed, still
from tests.support.logs import Life, clocks, decision, marker, mood, vote


def council(*timed):
    return Life((0, mood(0, 0, 0)), (0, clocks(1, 1, 1)), *timed)


def round_of(at, *verdicts):
    return [
        (at, vote(voice, said, f"so says {voice}"))
        for voice, said in zip(VOICES, verdicts, strict=True)
    ]


def dividers(canvas):
    """As shares of the content's width, with the glyph of each."""
    columns = np.flatnonzero(glyph_mask(canvas, "┃║")[8, 5:115])
    return [(round(column / 110, 2), chr(canvas.glyph[8, column + 5])) for column in columns]


def test_the_mind_has_three_columns_with_verdicts_in_any_words():
    life = council(
        (1, vote("Melchior", "widen")),
        (1, vote("balthasar", True)),
        (1, vote("CASPAR", True)),
        (1.5, decision("Go.")),
    )
    assert "overruled" not in still(life, 1.2, keys="m").text()
    text = still(life, 2, keys="mx").text()  # with no specks of noise between the words
    assert any(line.split()[1:-1] == ["WIDEN", "│", "YES", "│", "YES"] for line in text.split("\n"))
    assert (text.count("60%"), text.count("overruled"), text.count("● ")) == (3, 1, 4)
    assert "No votes yet" in still(council(), 2, keys="m").text()


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("aaa", []),
        ("aab", [(0.65, "┃")]),
        ("aba", [(0.65, "┃")]),
        ("abc", [(0.34, "║"), (0.66, "║")]),
    ],
)
def test_the_triptych_merges_splits_and_divides(verdicts, expected):
    canvas = still(council(*round_of(1, *verdicts)), 5, keys="mp")
    assert dividers(canvas) == expected
    middles = [np.mean(range(120)[cells_of(canvas, f"so says {voice}")[1]]) for voice in VOICES]
    assert [middle > 77 for middle in middles] == [
        v == verdicts[-1 if verdicts != "aba" else 1] != "a" for v in verdicts
    ]
    assert all(
        contrast(canvas)[cells_of(canvas, f"so says {voice}")].min() >= 3 for voice in VOICES
    )


def test_and_moves_smoothly_between_them():
    life = council(*round_of(1, *"abc"), (1, decision("x")), *round_of(5, *"aab"))
    lefts = [dividers(still(life, 5 + step / 30, keys="mp"))[0][0] for step in range(45)]
    assert (lefts[0], lefts[-1]) == (0.34, 0.65)
    assert all(0 <= later - earlier <= 0.05 for earlier, later in itertools.pairwise(lefts))


@pytest.mark.parametrize(("tier", "heard"), [("T0", 0), ("T1", 1), ("T2", 6), ("T3", 10)])
def test_the_tier_sets_how_much_they_may_interject(tier, heard):
    remarks = [(1, vote(VOICES[n % 3], "hold", f"remark{n}.")) for n in range(10)]
    life = council((1, {"type": "heartbeat.tick", "tier": tier}), *remarks)
    shown = "".join(still(life, 1 + step / 2).text() for step in range(14))
    assert sum(f"remark{n}." in shown for n in range(10)) == heard
    assert "remark" not in still(life, 30).text()


@pytest.mark.parametrize(("outcome", "brightens"), [(-0.5, True), (0.5, False)])
def test_the_overruled_haunt_the_margin_and_brighten_when_they_were_right(outcome, brightens):
    judged = {"type": "decision.outcome", "decision_id": "d", "value": outcome}
    life = council(*round_of(1, *"aab"), (1, decision("Go.", id="d")), (20, judged))
    frames = [still(life, at) for at in (19, 20.2, 30)]
    before, then, after = (
        contrast(frame)[cells_of(frame, "says casper")].mean() for frame in frames
    )
    assert 1.2 < before < 2
    assert (then > 3, after < 2) == (brightens, True)
    assert "says melchior" not in frames[0].text()


@pytest.mark.parametrize("keys", ["", "m", "mp", "p"])
def test_what_they_say_after_a_waiting_decision_waits_with_it(keys):
    life = council((1, marker()), (1, decision("Go.")), *round_of(1, *"abc"))
    texts = [frame.text() for frame in performed(life, keys, 0.99, 0.6)]
    assert next(n for n, text in enumerate(texts) if "so says" in text) >= 21


@pytest.mark.parametrize(("verdict", "overruled"), [(None, ()), ("c", ("melchior", "balthasar"))])
def test_without_a_majority_only_the_decision_can_say_who_lost(verdict, overruled):
    life = council(*round_of(1, *"abc"), (2, decision("Go.", verdict=verdict)))
    assert life.at(3).magi.overruled == overruled


def test_who_lost_is_not_shown_before_the_decision_is():
    life = council(*round_of(0.5, *"aab"), (1, marker()), (1, decision("Zzyzx.")))
    texts = [frame.text() for frame in performed(life, "m", 0.99, 0.6)]
    assert ["overruled" in text for text in texts] == ["Zzyzx" in text for text in texts]


def test_old_votes_do_not_pass_for_a_later_decisions():
    life = council(*round_of(1, *"aab"), (2, decision("One.")), (9, decision("Two.")))
    assert (life.at(20).magi.votes, life.at(20).magi.ghosts) == ((), ())
    assert life.at(20).magi.layout == {"open": 1}


def test_a_round_that_lacks_a_voice_is_neither_agreement_nor_confusion():
    life = council(*round_of(1, *"aaa"), (2, decision("One.")), *round_of(9, *"abc")[:2])
    assert [life.at(at).magi.layout for at in (10, 20)] == [{"unanimous": 1}, {"open": 1}]
