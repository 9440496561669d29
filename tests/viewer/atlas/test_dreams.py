"""The Dreams screen, the Entropy meter and ego dissolution."""

import itertools

import numpy as np
import pytest

from bardo_proto.model.atlas.dream import Dream
from bardo_proto.model.atlas.mechanism_levels import ENTROPY, STAGES
from tests.support.frames import cells_of, glyph_mask, rgb
from tests.support.logs import START, Life, decision, marker
from tests.viewer.atlas.signs import WELL, at, entry, event, tick
from tests.viewer.atlas.support import account, panel, picture

IDEA = event("dream.hypothesis", hypothesis="What if the moon sets the gas price?")
KNOWN = at(0, entry("a", "Otters float on every tide."), entry("b", "Lanterns never sink at all."))


def phase(name):
    return event("dream.phase", phase=name)


def spike(entropy):
    return event("consciousness.entropy_spike", entropy=entropy, phase="Rem")


def rust(name, **fields):
    return {"seq": 1, "ts_millis": 0, "tick": 1, "subsystem": "dreams", "payload": {name: fields}}


@pytest.mark.parametrize(
    "night",
    [
        [
            event("dream.start"),
            *map(phase, ["NREM", "REM", "Integration"]),
            event("dream.complete"),
        ],
        [event("dream.start"), *map(phase, ["Nrem", "Rem", "Integration"]), event("dream.end")],
        [
            rust("dreamStart"),
            *(rust("dreamPhaseTransition", to=to) for to in ("nrem", "rem", "integration")),
            rust("dreamComplete"),
        ],
    ],
    ids=["catalogue", "older", "rust"],
)
def test_a_night_has_five_stages_in_every_spelling_and_entropy_follows(night):
    life = Life((0, tick("T1")), *((10 * n, one) for n, one in enumerate(night, 1)))
    tenors = [life.at(second).tenor for second in (9, 13.9, 23.9, 33.9, 43.9, 53.9, 59)]
    assert [tenor.stage for tenor in tenors] == [None, *STAGES, None]
    wanted = [ENTROPY[name] for name in ("T1", *STAGES, "T1")]
    assert [tenor.entropy for tenor in tenors] == pytest.approx(wanted, abs=0.001)
    assert account(life, "dreams", 35).value == "rem"
    assert account(life, "entropy", 35).provenance == "derived"


def test_ticks_do_not_wake_it_but_an_hour_without_a_dream_event_does():
    life = Life((0, phase("REM")), (1, phase("limbo")), (2, phase(None)), (9, tick("T2")))
    assert (life.at(3599).tenor.stage, life.at(3610).tenor.stage) == ("rem", None)
    assert life.at(3610).tenor.entropy == pytest.approx(ENTROPY["T2"])


def test_with_no_dream_it_says_what_it_waits_for():
    life = Life(*WELL)
    text = picture(life, 9, "dreams").text()
    assert "not told of any sleep" in text
    assert "entropy absent" in text
    assert {account(life, name, 9).provenance for name in ("dreams", "entropy")} == {"absent"}


def test_it_shows_its_own_dreaming_and_enter_opens_the_event():
    what_if = event(
        "dream.counterfactual", hypothesis="Had I sold", outcome={"Better": 3}, lesson="Sell"
    )
    recalled = event("grimoire.retrieved", entry_id="a")
    life = Life(*WELL, *KNOWN, *at(1, recalled, phase("NREM"), recalled, what_if, IDEA))
    kinds = [musing.kind for musing in panel(life, Dream, 5).musings]
    assert kinds == ["replay", "counterfactual", "hypothesis"]
    text = picture(life, 5, "dreams").text()
    assert all(words in text for words in ("the moon", "Had I sold", "→ Better: Sell", "Otters"))
    assert "dream.counterfactual" in picture(life, 5, "dreams", ["down", "down", "enter"]).text()
    assert panel(Life((0, IDEA), (1, event("dream.start"))), Dream, 2).musings == []


def test_each_stage_has_a_look_of_its_own():
    looks = {name: picture(Life(*WELL, (1, phase(name))), 9, "dreams") for name in STAGES}
    for one, other in itertools.combinations(looks.values(), 2):
        assert (one.paper != other.paper).mean() > 0.3
    red, _, blue = rgb(looks["nrem"].paper[22:30, 30:80]).mean(axis=(0, 1))
    assert blue > 1.5 * red
    assert "╭" in looks["nrem"].text()
    assert glyph_mask(looks["onset"], "╎")[1:6, 3:-3].any()
    assert (looks["rem"].glyph[:38, 1] == ord(" ")).all()


def test_a_marker_brings_the_frame_back_and_a_decision_shows_in_rem():
    life = Life(*WELL, *KNOWN, (1, phase("REM")), (9, marker()), (9.1, decision("Sell 40% now.")))
    canvas = picture(life, 9.7, "dreams")
    assert glyph_mask(canvas, "║┃").sum() > 40
    assert "Sell 40% now." in canvas.text()


def test_the_meter_rises_with_the_tier():
    def top(tier):
        canvas = picture(Life(*WELL, (0, tick(tier))), 9, "dreams")
        y, columns = cells_of(canvas, f"entropy {ENTROPY[tier]:.2f}")
        return np.flatnonzero(canvas.glyph[y:32, columns.start + 2] > 0x2800).min()

    assert top("T0") > top("T1") > top("T2")


def test_entries_bleed_into_each_other_only_at_high_entropy():
    def seen(stage, keys=()):
        life = Life(*WELL, *KNOWN, (1, phase(stage)))
        return "".join(picture(life, t, "dreams", keys, (200, 60)).text() for t in (8, 10, 12))

    assert "on never sink" in seen("REM")
    assert "sink" not in seen("hypnagogia") + seen("REM", ["x"])


def test_the_self_dissolves_at_the_peak_once_in_a_stretch_of_rem():
    life = Life((0, phase("REM")), (1, IDEA), (5, IDEA), (20, IDEA))
    assert "dissolution" not in life.at(4).episodes
    episode = life.at(21).episodes["dissolution"]
    assert (episode.since - START, episode.until - START, episode.derived) == (5, 8, True)
    assert "dissolution" not in Life((0, phase("NREM")), *at(1, *[IDEA] * 20)).at(2).episodes


@pytest.mark.parametrize(("entropy", "dissolves"), [(0.94, False), (0.95, True), (1e300, True)])
def test_a_reported_spike_stands_for_a_while(entropy, dissolves):
    life = Life((0, spike(entropy)), (5, tick()), (10, tick()))
    assert ("dissolution" in life.at(1).episodes) == dissolves
    found = account(life, "entropy", 9)
    assert (found.value, found.provenance) == (min(entropy, 1), "reported")
    assert life.at(20).tenor.entropy == pytest.approx(ENTROPY["T0"])


@pytest.mark.parametrize("entropy", [0.8, 0.97])
def test_a_reported_spike_does_not_stand_above_no_dream_yet(entropy):
    life = Life((0, tick()), (3, spike(entropy)), (20, tick()))
    texts = [picture(life, second, "dreams").text() for second in (2, 3.1, 5, 19, 30)]
    assert ["No dream yet" in text for text in texts] == [True, False, False, False, True]
    assert ["an entropy spike" in text for text in texts] == [False, True, True, True, False]


@pytest.mark.parametrize(("before", "after"), [(None, None), ("T1", ENTROPY["T1"])])
def test_a_tick_with_no_known_tier_ends_a_spike_too(before, after):
    life = Life((0, tick(before)), (1, spike(0.9)), (5, tick(None)), (11, tick("deep")))
    assert [life.at(second).tenor.entropy for second in (10, 30)] == pytest.approx([0.9, after])


@pytest.mark.parametrize(
    ("width", "heading"),
    [(160, "╳ counterfactual · 50%"), (90, "╳ counterfactual"), (72, "╳ what if")],
)
def test_a_cards_heading_is_whole_at_any_width(width, heading):
    what_if = event("dream.counterfactual", hypothesis="It had sold.", confidence=0.5)
    life = Life((0, phase("NREM")), (1, what_if))
    assert f"{heading}  " in picture(life, 5, "dreams", size=(width, 30)).text()


def test_a_return_that_is_reported_after_the_end_is_no_new_dream():
    life = Life((0, phase("REM")), (9, event("dream.complete")), (10, phase("Hypnopompic")))
    assert [life.at(second).tenor.stage for second in (11, 20)] == ["return", None]
    assert panel(life, Dream, 20).count == 1


def test_data_shows_where_the_body_was_and_then_it_returns():
    life = Life(*WELL, *KNOWN, (1, phase("REM")), (9, spike(1)))
    for second, keys, is_gone in ((10.5, [], True), (14, [], False), (10.5, ["escape"], False)):
        canvas = picture(life, second, "dreams", keys)
        assert ("pleasure=0.40" in canvas.text()) == is_gone
        assert glyph_mask(canvas, "◇").sum() == (0 if is_gone else 2)
