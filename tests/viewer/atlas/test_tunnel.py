import numpy as np
import pytest

from tests.support.logs import Life, clocks, mood
from tests.viewer.atlas.support import account, picture

OUTSIDE = "outside-the-tunnel"


def item(text, promoted):
    return {"type": "workspace.item", "specialist": "observe", "text": text, "promoted": promoted}


def entry(name, text):
    return {"type": "grimoire.insight", "entry_id": name, "summary": text, "confidence": 0.8}


def minded(vitality=0.95, seen="whales feed"):
    return Life(
        (0, item(seen, True)),
        (0, mood(0.7, 0.3, 0.4)),
        (0, clocks(1, 1, 1, composite=vitality)),
        (1, item("an unseen flood", False)),
        (1, entry("a", "tides turn")),
        (1, entry("b", "never recalled")),
        (1, entry("c", "moths eat wool")),
        (2, {"type": "grimoire.retrieved", "entry_id": "a"}),
        (2, {"type": "grimoire.forgotten", "entry_id": "c"}),
    )


def words(life, place, **more):
    return picture(life, 9, place, undistorted=True, size=(200, 60), **more).text()


def test_the_walls_are_its_context_and_what_it_retrieved_and_nothing_else():
    walls = words(minded(), "tunnel")
    assert "whales feed" in walls
    assert "tides turn" in walls
    assert not any(word in walls for word in ("flood", "recalled", "moths"))
    assert "gulls circle" in words(minded(seen="gulls circle"), "tunnel")


def test_outside_is_what_it_missed_forgot_and_does_not_feel():
    dark = "\n".join(words(minded(), OUTSIDE).splitlines()[1:])
    assert all(word in dark for word in ("an unseen flood", "† moths eat wool", "fear", "trust"))
    assert not any(word in dark for word in ("whales", "tides", "joy"))


def test_tab_leads_through_the_tunnel_and_out_of_it():
    assert "things in mind" in picture(minded(), 9, "mortality", ["tab"] * 2).text()
    assert "1 missed · 1 † forgotten" in picture(minded(), 9, "tunnel", ["tab"]).text()


def test_it_narrows_with_vitality_to_a_pinpoint():
    def width(vitality):
        canvas = picture(minded(vitality), 9, "tunnel", undistorted=True)
        return np.ptp(np.nonzero(canvas.glyph[6:28, 4:-4] != 32)[1])

    assert width(0.95) > width(0.5) > width(0.12) > 2 * width(0.05)
    assert width(0.05) < 12


@pytest.mark.parametrize(("place", "said"), [("tunnel", "tides turn"), (OUTSIDE, "moths eat wool")])
def test_enter_leads_to_the_event_behind_the_words(place, said):
    assert said in picture(minded(), 9, place, ["down"]).text().split("▸")[1].splitlines()[0]
    assert "grimoire." in picture(minded(), 9, place, ["down", "enter"]).text()
    assert "Newest first" in picture(minded(), 9, place, ["enter"]).text()
    told = account(minded(), place, 9)
    assert (told.value, told.provenance) == (2, "reported")


def test_what_was_worked_out_from_ordinary_events_is_marked_as_derived():
    assert account(Life((0, mood(0.7, 0.3, 0.4))), OUTSIDE, 9).provenance == "derived"


@pytest.mark.parametrize("place", ["tunnel", OUTSIDE])
def test_with_nothing_in_mind_it_says_what_it_waits_for(place):
    life = Life((0, {"type": "lifecycle.booted"}))
    assert "noticed and recalled nothing" in words(life, place)
    assert account(life, place, 9).provenance == "absent"
