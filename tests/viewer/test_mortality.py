"""What each failing clock takes, measured from frames."""

import itertools
import re

import numpy as np
import pytest
from msgspec.structs import replace

from bardo_proto import wire
from bardo_viewer.paint.canvas import SPARED, URGENT, Canvas
from bardo_viewer.screens.compose import compose
from bardo_viewer.screens.effects.decay import CORRUPT_GLYPHS, GLITCH_GLYPHS, glitch
from tests.support.frames import glyph_mask, rgb, still
from tests.support.logs import Life, clocks, decision, marker, mood

SAID = "Hold 1234567890 of the position and wait. Nothing else is worth doing just now."


def failing(economic=1, epistemic=1, stochastic=1, vitality=0.9, *more):
    said = [(0, event) for _ in range(12) for event in (marker(), decision(SAID))]
    left = clocks(economic, epistemic, stochastic, composite=vitality, credit_balance=0.42)
    return Life((0, mood(0, 0, 0)), (0, left), *said, *more)


def margin(canvas):
    return int(np.flatnonzero(glyph_mask(canvas, "┌┏")[0])[0])


def words_clear_of_figures(canvas):
    digits = glyph_mask(canvas, "0123456789")
    near = np.any([np.roll(digits, columns, axis=1) for columns in range(-2, 3)], axis=0)
    return (canvas.style & (URGENT | SPARED) == URGENT) & (canvas.glyph != 32) & ~near


def dots(canvas):
    return (canvas.glyph >> 8 == 0x28) & (canvas.style == 0)


def corrupt_share(life, frames=60, among=words_clear_of_figures):
    hit = total = 0
    for now, stage in life.play(frames / 8, start=20, fps=8):
        cells = among(compose(stage.scene(now, 200, 60)))
        hit += (cells & glyph_mask(stage.frame(now, 200, 60), CORRUPT_GLYPHS)).sum()
        total += cells.sum()
    return hit / total


@pytest.mark.parametrize(
    ("economic", "columns"), [(1, 1), (0.7, 2), (0.6, 3), (0.5, 4), (0.4, 5), (0.3, 6), (0.1, 29)]
)
def test_the_economic_clock_takes_space(economic, columns):
    assert margin(still(failing(economic), 9)) == columns


def test_and_then_panes_and_fills_the_margins_with_what_is_left():
    rich, stacked, poor, broke = (still(failing(left), 9).text() for left in (1, 0.5, 0.3, 0.1))
    listed = [text.count("Hold 12") for text in (rich, poor, broke)]
    assert listed[0] > listed[1] > listed[2] == 1
    beside_history = [
        re.search("[⠁-⣿]{30}", "".join(text.split("\n")[5:9])) for text in (rich, stacked)
    ]
    assert [bool(trace) for trace in beside_history] == [True, False]
    assert "$" not in rich + stacked
    assert 0 < poor.count("$") < broke.count("$")
    assert "0.42" in broke
    assert margin(still(failing(0.1), 9, (60, 24))) >= 10


@pytest.mark.parametrize(
    ("epistemic", "share"),
    [(0.8, 0), (0.7, 1 / 200), (0.5, 1 / 80), (0.4, 0.0229), (0.3, 1 / 30), (0.1, 1 / 5)],
)
def test_the_epistemic_clock_takes_text(epistemic, share):
    assert corrupt_share(failing(epistemic=epistemic)) == pytest.approx(share, rel=0.2)


def test_and_memories_and_all_but_short_text():
    whole, fading, gone = (
        compose(next(failing(epistemic=e).play(1, 9))[1].scene(0)).text() for e in (0.5, 0.3, 0.1)
    )
    assert ("???" in whole, "???" in fading, "a chill" in fading) == (False, True, False)
    assert ("just now" in fading, "just now" in gone, "Hold 1234567890" in gone) == (
        True,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("stochastic", "per_minute", "frames", "rows"),
    [(1, 0, 0, 0), (0.7, 1, 1, 1), (0.5, 4, 2.5, 1), (0.3, 12, 6, 3), (0.1, 150, 13, 7)],
)
def test_the_stochastic_clock_takes_stability(stochastic, per_minute, frames, rows):
    """Glitches start on quarter seconds, so those are looked at, and one glitch frame by frame."""
    [(_, stage)] = failing(stochastic=stochastic).play(1 / 60, start=9)
    start = stage.snapshot

    def torn_rows(after_s):
        stage.snapshot, canvas = replace(start, time=start.time + after_s), Canvas(40, 40)
        glitch(canvas, stage.scene(0, 40, 40))
        return (canvas.glyph != 32).any(axis=1).sum()

    minutes = 60 / max(per_minute, 3) if stochastic < 0.7 else 40
    found = {
        slot: torn for slot in range(int(minutes * 240)) if (torn := torn_rows(slot / 4 + 0.001))
    }
    assert len(found) / minutes == pytest.approx(per_minute, rel=0.3)
    assert max(found.values(), default=0) == rows
    for slot in itertools.islice(found, 1):
        assert sum(torn_rows(slot / 4 + 0.001 + n / 60) > 0 for n in range(15)) == pytest.approx(
            frames, abs=0.5
        )


def test_glitches_reach_the_real_frame():
    frames = [still(failing(stochastic=0.1), 9.01 + step / 4) for step in range(20)]
    assert 8 <= sum(glyph_mask(frame, GLITCH_GLYPHS).any() for frame in frames) < 20


def test_below_three_tenths_the_clocks_infect_each_other():
    assert corrupt_share(failing(0.15, vitality=0.31), 16, dots) == 0
    assert corrupt_share(failing(0.15, vitality=0.15), 16, dots) > 0.005
    assert corrupt_share(failing(0.15, 0.79, vitality=0.31), 16) < 0.002
    assert corrupt_share(failing(0.15, 0.79, vitality=0.15), 16) > 0.005
    gaps = [
        (still(failing(1, 0.1, 1, vitality), 9).glyph[1:37, 1] == 32).sum()
        for vitality in (0.31, 0.11)
    ]
    assert gaps[0] == 0 < gaps[1]
    bars = [
        still(failing(1, 1, 0.3, vitality), 9).text().split("\n")[-2][:40]
        for vitality in (0.31, 0.11)
    ]
    assert ["╳" in bar for bar in bars] == [False, True]


def test_below_a_tenth_all_three_fail_together():
    healthy, dying = failing(0.8, 0.79, 0.8, 0.11), failing(0.8, 0.79, 0.8, 0.01)
    assert margin(still(dying, 9.24)) > 3 * margin(still(healthy, 9.24))
    assert corrupt_share(dying, 16) > 10 * corrupt_share(healthy, 16)


def test_five_phases_are_five_bodies():
    frames = [still(failing(vitality=vitality), 9) for vitality in (0.9, 0.6, 0.4, 0.2, 0.099)]
    light = [rgb(f.ink[4:30, 4:60][f.glyph[4:30, 4:60] >> 8 == 0x28]).sum() for f in frames]
    assert all(later < 0.95 * earlier for earlier, later in itertools.pairwise(light))


def test_decay_never_makes_another_digit_and_spares_the_status_and_the_news():
    life = failing(0.4, 0.02, 0.02, 0.05, (20, decision("Sell 42.")))
    for now, stage in life.play(2, start=20.5, fps=30):
        before, after = compose(stage.scene(now)), stage.frame(now, 120, 40)
        words = (before.style | after.style) & URGENT != 0
        assert (before.glyph == after.glyph)[words & glyph_mask(after, "0123456789")].all()
        assert (before.glyph[-1] == after.glyph[-1]).all()
        assert "Sell 42." in after.text()


def test_x_shows_everything_undistorted():
    life = failing(0.05, 0.05, 0.05, 0.05)
    for step in range(8):
        canvas = still(life, 9.01 + step / 4, keys="x")
        assert not glyph_mask(canvas, CORRUPT_GLYPHS + GLITCH_GLYPHS + "$").any()
        assert (margin(canvas), SAID in canvas.text()) == (1, True)


def running_down(**reported):
    return Life(*((second, clocks(1 - second / 400, 0.9, 1, **reported)) for second in range(301)))


def test_the_projected_end_is_reported_or_else_derived():
    assert "end in 80 s (derived from the economic" in still(running_down(), 319.5, keys="f").text()
    assert (
        "end in 9 h (reported)"
        in still(running_down(projected_life_hours=10), 301, keys="f").text()
    )
    assert "No end is projected" in still(failing(), 9, keys="f").text()


def test_the_chart_spans_the_whole_life_in_bounded_points():
    points = running_down().queries.ask(wire.GetChart("golem")).points
    assert 60 <= len(points) <= 128
    assert (points[0].economic, points[-1].economic) == (1, 0.25)
    heights = (still(running_down(), 300, keys="fx").glyph[7:13, 23:80] != 32).sum(axis=0)
    assert heights[:10].mean() > heights[-10:].mean() + 2


def corridor(*left, **more):
    relic = (0, {"payload": {"bloodstainReceived": {"warning": "Beware thin pools"}}})
    return still(failing(*left, relic), 9, keys="fpx", **more)


def test_each_clock_is_a_side_of_the_corridor_and_the_door_draws_near():
    whole = corridor(1, 1, 1, 0.9)

    def count(canvas, glyphs):
        return glyph_mask(canvas, glyphs)[5:32].sum()

    eroded = corridor(0.2, 1, 1, 0.9)
    assert count(eroded, "▒") < 0.4 * count(whole, "▒")
    assert count(whole, "~") == 0 < count(eroded, "~")
    assert ("Beware thin pools" in whole.text(), "Beware thin pools" in eroded.text()) == (
        False,
        True,
    )
    assert count(corridor(1, 0.2, 1, 0.9), "aeiou") < 0.3 * count(whole, "aeiou")
    assert count(whole, "▓") == 0 < count(corridor(1, 1, 0.2, 0.9), "▓")
    assert count(corridor(1, 1, 1, 0.1), "⣿") > 5 * count(whole, "⣿") > 0


def test_a_projection_goes_by_time_keeps_its_report_and_expires():
    flat_day = Life((0, clocks(1, 1, 0.9)), (86000, clocks(1, 1, 0.9)), (86010, clocks(1, 1, 0.85)))
    assert flat_day.at(86010).ends_in_s > 10**6
    reported = Life((0, clocks(1, 1, 1, projected_life_hours=5)), (10, clocks(1, 1, 0.5)))
    assert (reported.at(10).ends_in_s, reported.at(20_000).ends_in_s) == (17_990, None)


def test_with_no_vitality_the_corridor_has_no_door():
    text = still(Life((0, {"type": "vitality.update", "economic": 0.02})), 1, keys="fpx").text()
    assert ("vitality absent" in text, "⣿" in text) == (True, False)
