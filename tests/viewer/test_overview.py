"""The first tier: metaphors, the five rules, and what they must leave alone."""

import numpy as np
import pytest
from msgspec.structs import replace

from bardo_proto.model.readings import READINGS
from bardo_proto.model.signals import SIGNALS, Level
from bardo_proto.model.snapshot import Tension
from bardo_viewer.body.metaphors import METAPHORS, RULES, strengths_of
from bardo_viewer.commands.controls import Controls
from bardo_viewer.model.connection import Connection
from bardo_viewer.paint.ascii import to_ascii
from bardo_viewer.paint.canvas import URGENT
from bardo_viewer.paint.colour_depth import at_depth
from bardo_viewer.screens.registry import SCREENS
from bardo_viewer.state import ViewerState
from tests.support.frames import fetch_panels, glyph_mask, luminance, performed, rgb, still
from tests.support.logs import Life, clocks, decision, marker, mood, signal

PLACES = [screen.key + portal for screen in SCREENS.values() for portal in ("", "p")]
BASE = [(0, mood(0.3, 0, 0)), (0, clocks(1, 1, 1)), (0, decision("Hold, and watch the river."))]
LIFE = Life(*BASE)
ALARMS = {
    "structure-change-rate": Level(9, "reported"),
    "agreement-score": Level(0.1, "reported"),
    "coherence": Level(0, "reported"),
    "hidden-risk": Level(0.01, "reported"),
}
STRIKES = {"flash": "belief-shift", "crack": "feature-count", "flicker": "pattern-resemblance"}
STRUCK = {name: Level(4, "reported", 0.6) for name in STRIKES.values()}


def drawn(keys="", signals=None, size=(120, 40), link="up", **fields):
    stage = ViewerState()
    stage.size, stage.connection = size, Connection(link)
    stage.snapshot = replace(LIFE.at(9), signals=signals or {}, **fields)
    stage.heard_through = stage.snapshot.position
    stage.list_backlog(LIFE.cues(), more=False)
    for key in keys:
        Controls(stage).press(key)
    fetch_panels(LIFE, stage)
    return stage.frame(0, *size), stage.scene(0, *size)


def at(keys, name, value):
    return drawn(keys, {name: Level(value, "reported")})


def water(canvas, scene):
    """The rows and columns of the gut's dots."""
    cells = canvas.glyph[scene.zones.gut.cells]
    dots = np.zeros((cells.shape[0] * 4, cells.shape[1] * 2), bool)
    for index, bit in enumerate((1, 8, 2, 16, 4, 32, 64, 128)):
        dots[index // 2 :: 4, index % 2 :: 2] = (cells >> 8 == 0x28) & (cells & bit > 0)
    return dots


def loose_dots(keys, coherence):
    dots = water(*at(keys, "coherence", coherence))
    beside = np.roll(dots, 1, axis=1) | np.roll(dots, -1, axis=1)
    return (dots & ~beside).sum() / dots.sum()


def depth_in_the_middle(keys, coherence):
    canvas, scene = at(keys, "coherence", coherence)
    middle = (scene.middle - scene.zones.gut.x) * 2
    return np.nonzero(water(canvas, scene)[:, middle - 20 : middle + 20])[0].std()


def warmer_on_the_left(keys, agreement):
    canvas, scene = at(keys, "agreement-score", agreement)
    colours, lit = rgb(canvas.ink[scene.zones.gut.cells]), canvas.glyph[scene.zones.gut.cells] > 32
    warmth, left = colours[..., 0] - colours[..., 2], np.arange(lit.shape[1]) < scene.middle - 2
    return warmth[lit & left].mean() - warmth[lit & ~left].mean()


def breadth(canvas, scene):
    return np.ptp(np.nonzero(water(canvas, scene))[1])


def turns_of_the_tide(keys, vitality):
    """How often the water turns between rising and falling, over two beats."""
    heart = LIFE.at(9).heartbeat
    frames = (
        drawn(keys, size=(60, 24), vitality=vitality, heartbeat=replace(heart, beats=step / 8))
        for step in range(17)
    )
    moves = np.diff([np.argmax(water(*frame)[:9].sum(axis=1)) for frame in frames])
    return np.count_nonzero(np.diff(np.sign(moves[moves != 0])))


SHOWN_BY = {
    "dispersal": lambda keys: loose_dots(keys, 0) > 3 * loose_dots(keys, 0.25),
    "convergence": lambda k: depth_in_the_middle(k, 1) < 0.4 * depth_in_the_middle(k, 0.25),
    "split": lambda keys: warmer_on_the_left(keys, 0.1) > warmer_on_the_left(keys, 0.9) + 50,
    "contraction": lambda k: (
        breadth(*at(k, "hidden-risk", 0.01)) < 0.7 * breadth(*at(k, "hidden-risk", 0))
    ),
    "breathing": lambda keys: turns_of_the_tide(keys, 0.9) == 1 < turns_of_the_tide(keys, 0.1),
}


@pytest.mark.parametrize("keys", PLACES)
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_holds_on_every_screen(rule, keys):
    assert SHOWN_BY[rule](keys)


def test_every_driver_can_be_explained():
    names = {driver.name for metaphor in METAPHORS.values() for driver in metaphor.drivers}
    assert names <= SIGNALS.keys() | READINGS.keys()


@pytest.mark.parametrize("keys", ["h", "hp", "sp"])
def test_the_body_itself_contracts_and_scatters(keys):
    def reach(name, value):
        canvas, scene = at(keys, name, value)
        cells = canvas.glyph[scene.picture.cells][:-1]
        return np.nonzero(cells >> 8 == 0x28)[1].std()

    assert reach("hidden-risk", 0.01) < 0.92 * reach("hidden-risk", 0)
    if keys != "hp":  # its rings already fill the screen
        assert reach("coherence", 0) > 1.08 * reach("coherence", 1)


def test_a_warning_contracts_only_once_it_is_held_and_hope_never_does():
    def held(kind, for_s):
        seen = LIFE.at(9)
        seen = replace(seen, tension=Tension(kind, 0.8, seen.time - for_s))
        return strengths_of(seen, False).get("contraction")

    assert [held("negative", 0.5), held("negative", 3), held("positive", 3)] == [None, 0.8, None]


def test_reported_phi_stands_in_for_coherence():
    assert (
        strengths_of(Life((0, {"type": "consciousness.phi_changed", "new": 0.95})).at(9), False)[
            "convergence"
        ]
        == 1
    )


def test_the_river_widens_and_brightens():
    frames = [at("", "structure-change-rate", value) for value in (0.1, 1.3, 9)]
    dots = [water(*frame).sum() for frame in [drawn(), *frames]]
    light = [luminance(canvas.ink[scene.zones.gut.cells]).sum() for canvas, scene in frames]
    assert dots[0] < dots[1] < 0.8 * dots[2] < 0.64 * dots[3]
    assert light == sorted(light)


@pytest.mark.parametrize(
    ("name", "calm"),
    [("structure-change-rate", 0), ("agreement-score", 1), ("coherence", 1), ("hidden-risk", 0)],
)
def test_absent_calm_and_alarming_all_differ_without_colour_or_unicode(name, calm):
    frames = drawn(), at("", name, calm), drawn("", {name: ALARMS[name]})
    assert len({at_depth(to_ascii(canvas), "none").text() for canvas, _ in frames}) == 3


@pytest.mark.parametrize("name", STRIKES.values())
def test_a_strike_shows_late_passes_and_respects_x_and_staleness(name):
    def shows(struck_s, keys="", **more):
        frames = (drawn(keys, {name: Level(4, "derived", s)}, **more)[0] for s in (struck_s, None))
        return len({at_depth(to_ascii(frame), "none").text() for frame in frames}) == 2

    assert all(shows(0.25, keys) and shows(0.9, keys) for keys in ("", "z", "p", "l"))
    assert not any([shows(3.1), shows(0.6, "x"), shows(0.6, link="lost"), shows(0.6, silent=True)])


@pytest.mark.parametrize("name", STRIKES.values())
def test_with_reduced_motion_a_strike_stands_still(name):
    seen = LIFE.at(9)
    early, late = (
        drawn("z", {name: Level(4, "derived", s)}, time=seen.time + s)[0] for s in (0.1, 0.9)
    )
    assert (early.planes == late.planes).all()


def test_reported_events_crack_and_flash():
    counts = [(at, signal("betti_0", count)) for at, count in ((1, 1), (3, 1), (5, 2))]
    life = Life(*BASE, *counts, (9, signal("belief-shift", 2)), (11, signal("belief-shift", 4)))
    cracks = [glyph_mask(still(life, t), "╲╱").any(axis=1).sum() for t in (3.8, 5.8, 9)]
    assert cracks[0] == cracks[2] == 0 and cracks[1] > 30
    assert ["✶" in still(life, t).text() for t in (9.5, 11.5, 13)] == [False, True, False]


@pytest.mark.parametrize("keys", [*PLACES, ["enter"]])
def test_no_metaphor_touches_a_word_the_ground_or_a_screen_of_text(keys):
    (calm, scene), (wild, _) = drawn(keys), drawn(keys, ALARMS | STRUCK)
    if keys == ["enter"]:  # which lists the signals, so their values must be the same
        calm = drawn(keys, ALARMS | {name: Level(4, "reported") for name in STRUCK})[0]
    spared = calm.style & URGENT > 0
    spared[scene.zones.ground.y :] = True
    if not scene.distorts:
        spared[scene.zones.content.cells] = True
    assert (calm.planes[:2, spared] == wild.planes[:2, spared]).all()


def test_the_ripple_stays_unmistakable_in_a_flood():
    alarms = [(1, signal(name, level.value)) for name, level in ALARMS.items()]
    life = Life(*BASE, *alarms, (8.9, signal("belief-shift", 9)), (9, marker()))
    frames = performed(life, "", 8.9, 0.3)
    assert not glyph_mask(frames[0], "∿≈").any()
    [y], [x] = (found[:1] for found in np.nonzero(glyph_mask(frames[-1], "∿")))
    around = rgb(
        frames[-1].ink[y : y + 3, x - 4 : x + 7][frames[-1].glyph[y : y + 3, x - 4 : x + 7] > 32]
    )
    assert (around[:, 0] > around[:, 2]).mean() > 0.9


def test_alarms_draw_at_any_size():
    for size in [(1, 1), (29, 11), (30, 12), (31, 13), (47, 16), (80, 24), (300, 90)]:
        for keys in ("O", "pO", "spO", "s"):
            canvas, _ = drawn(keys, ALARMS | STRUCK, size)
            assert len(canvas.text()) == (size[0] + 1) * size[1] - 1


@pytest.mark.parametrize("keys", ["h", "hp", "sp", "fp"])
def test_notes_name_only_what_shows(keys):
    assert "timescales" not in drawn(keys, ALARMS)[0].text()
    text = drawn([*keys, "f2"], ALARMS | STRUCK)[0].text()
    for name, metaphor in METAPHORS.items():
        assert (metaphor.notes[1] in text) == (name != "convergence"), name
    bare = drawn([*keys, "O"])[0].text()
    assert "not measured" in bare and "timescales" not in bare
