import pytest

from bardo_proto.model.atlas.life_review import Review
from bardo_viewer.body.palette import EMOTION_COLOURS
from tests.support.logs import START, Life, clocks, decision, mood
from tests.viewer.atlas.support import account, panel, picture

BRINK = 120
DYING = {"type": "vitality.death_initiated", "cause": "bad luck"}
DIED = {"type": "necrocracy.golem_died", "cause": "bad luck"}
SURVIVED = {"type": "consciousness.near_death_survival"}
BOOTED = {"type": "lifecycle.booted"}
STAIN = {"type": "coordination.bloodstain_received", "source_golem_id": "oda", "death_cause": "rot"}
ACHIEVEMENT = "Back from the River"


def vitality(level):
    return clocks(0.9, 0.9, 0.9, composite=level, credit_balance=2.0)


def lived(*more, then=None, brink=BRINK):
    timed = [
        (0, vitality(0.9)),
        (0, mood(0.1, 0.0, 0.0)),
        (1, decision("Wait and see.")),
        (1, {"type": "heartbeat.tick", "cost": 0.25}),
        (brink * 0.6, mood(-0.8, 0.8, -0.5)),
        (brink * 0.6, decision("Sell it all.")),
        (brink, then or vitality(0.09)),
    ]
    return Life(*sorted([*timed, *more], key=lambda pair: pair[0]))


def seen(life, after_s, place="mortality", keys=()):
    return picture(life, BRINK + after_s, place, keys).text()


def test_it_begins_with_terminal_or_dying_and_not_just_short_of_them():
    for then in (vitality(0.09), DYING):
        assert lived(then=then).at(BRINK).episodes["near-death"].since == START + BRINK
    assert "near-death" not in lived(then=vitality(0.1)).at(BRINK + 1).episodes


def test_the_stages_follow_each_other_and_the_charts_come_back():
    life = lived((2, STAIN))
    stages = {4: "Wait and see.", 10: "Sell it all.", 16: "† rot", 24: "enough for 8"}
    for after_s in (1, 4, 10, 16, 19, 24):
        text = seen(life, after_s)
        shown = [at for at, words in stages.items() if words in text]
        assert shown == [after_s] * (after_s in stages)
        assert ("takes space" in text, "TERMINAL" in text) == (False, True)
    assert all("takes space" in text for text in (seen(life, 27), seen(life, 4, keys=["escape"])))


def test_only_what_it_felt_is_in_colour():
    def colours(after_s):
        inks = picture(lived(), BRINK + after_s, "mortality").ink[8:27].ravel().tolist()
        return {ink for ink in inks if abs((ink >> 8 & 255) - (ink & 255)) > 12}

    assert [one.emotional for one in panel(lived(), Review, BRINK).memories] == [False, True]
    assert EMOTION_COLOURS["fear"] in colours(10.5)
    assert len(colours(5.5)) < len(colours(10.5))
    plain = Life((0, mood(0.1, 0, 0)), (1, decision("Wait.")), (BRINK, DYING))
    assert not any(one.emotional for one in panel(plain, Review, BRINK).memories)


@pytest.mark.parametrize("brink", [BRINK + 0.5, 365 * 86_400])
def test_the_review_spans_any_life_and_holds_nothing_that_came_later(brink):
    later = (brink + 0.2, mood(1, 1, 1)), (brink + 0.2, decision("Too late."))
    memories = panel(lived(*later, brink=brink), Review, brink + 5).memories
    assert [one.text for one in memories] == ["Wait and see.", "Sell it all."]
    assert memories == panel(lived(brink=brink), Review, brink).memories


def test_its_ancestors_are_only_those_that_its_events_tell_of():
    assert "No one waits for it" in seen(lived(), 16)
    text = seen(lived((0, BOOTED | {"generation": 2})), 16)
    assert [f"generation {n}" in text for n in range(3)] == [True, True, False]


def test_the_hearth_keeps_its_body_and_shows_a_sign():
    text = seen(lived(), 4, "hearth")
    assert ("◎ near death" in text, "into its life" in text) == (True, False)


def test_death_does_not_cut_it_short_and_is_no_return():
    life = lived((BRINK + 3, DIED), (BRINK + 40, BOOTED), (BRINK + 41, vitality(1)), then=DYING)
    assert "it has crossed: bad luck" in seen(life, 24)
    assert life.at(BRINK + 42).survivals == 0
    restarted = lived((BRINK + 3, BOOTED), (BRINK + 4, vitality(1)))
    assert restarted.at(BRINK + 5).survivals == 0


@pytest.mark.parametrize(
    ("events", "provenance"),
    [
        ([vitality(0.8)], "derived"),
        ([SURVIVED], "reported"),
        ([vitality(0.8), SURVIVED], "reported"),
        ([SURVIVED, vitality(0.05), vitality(0.8)], "reported"),
        ([DYING, SURVIVED], "reported"),
    ],
)
def test_it_comes_back_once_and_keeps_the_achievement(events, provenance):
    life = lived(*((BRINK + 10 + n / 10, event) for n, event in enumerate(events)))
    for place in ("hearth", "mortality"):
        assert ACHIEVEMENT not in seen(life, 9, place)
        assert f"✦ {ACHIEVEMENT} ✦" in seen(life, 15, place)
        assert f"✦ {ACHIEVEMENT}" in seen(life, 200, place)
    told = account(life, "back-from-the-river", BRINK + 200)
    assert (told.value, told.provenance, life.at(BRINK + 200).life) == (1, provenance, "alive")


def test_a_vitality_that_only_wavers_is_no_return():
    assert lived((BRINK + 5, vitality(0.14))).at(BRINK + 6).survivals == 0


def test_enter_leads_to_the_moment_that_is_passing():
    assert "decision.made" in seen(lived(), 10, keys=["enter"])
    assert "Its ancestors" in seen(lived((2, STAIN)), 16, keys=["enter"])


def test_it_returns_in_a_halo_of_its_phi():
    def returned(phi):
        said = BRINK + 1, {"type": "consciousness.phi_changed", "new": phi}
        return picture(lived(said, (BRINK + 10, SURVIVED)), BRINK + 16)

    low, high = returned(0.2), returned(0.7)
    assert "Φ 0.70, as reported" in high.text()
    assert (high.ink[:30] == 0xF4E4B8).sum() > 2 * (low.ink[:30] == 0xF4E4B8).sum() > 0
