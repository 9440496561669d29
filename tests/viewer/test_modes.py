"""Fewer colours, and fewer glyphs."""

import colorsys
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bardo_sim.life_stream import Simulation
from bardo_viewer.body.gut import ONSET_SIGNS, TENSION
from bardo_viewer.paint import braille
from bardo_viewer.paint.ansi_encoder import Encoder
from bardo_viewer.paint.ascii import to_ascii
from bardo_viewer.paint.canvas import BOLD, LOOKS, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import channels, mix
from bardo_viewer.paint.colour_depth import at_depth
from bardo_viewer.paint.typeset import sign
from tests.support.frames import contrast
from tests.support.logs import Life
from tests.support.screen import Emulator

VOID = 0x060608
HUES = {
    "rose": (0xAA7088, 95),
    "violet": (0x9468C8, 35),
    "red": (0xCC4848, 91),
    "gold": (0xD4B85C, 93),
    "indigo": (0x7C7CA8, 94),
    "green": (0x70887A, 32),
    "amber": (0xAA8855, 33),
    "peach": (0xE0A080, 33),
    "blue-grey": (0x7088A8, 36),
    "olive": (0x88984C, 32),
}


def cell(ink, paper=VOID, style=0):
    canvas = Canvas(1, 1, paper)
    canvas.write(0, 0, "x", ink, style)
    return canvas


def shown(canvas, depth):
    terminal = Emulator(canvas.width, canvas.height)
    terminal.feed(Encoder(canvas.width, canvas.height, depth).encode(canvas))
    return terminal.screen.buffer[0][0]


def plain(text):
    canvas = Canvas(len(sign(text).codes), 1)
    canvas.place(0, 0, sign(text), 0xFFFFFF)
    return to_ascii(canvas).text()


@pytest.fixture(scope="module")
def hearth():
    played = Life.simulated(Simulation(duration_s=40)).play(2, start=33.8, fps=15)
    return [stage.frame(now, 100, 30) for now, stage in played]


@pytest.mark.parametrize("name", HUES)
def test_a_colour_keeps_its_hue(name):
    ink, basic = HUES[name]
    before = colorsys.rgb_to_hsv(*channels(ink))
    after = colorsys.rgb_to_hsv(*bytes.fromhex(shown(cell(ink), "256").fg))
    assert abs((after[0] - before[0] + 0.5) % 1 - 0.5) * 360 < 25 and after[1] > 0.15
    assert f"\x1b[{basic}m".encode() in Encoder(1, 1, "16").encode(cell(ink))


@pytest.mark.parametrize("name", HUES)
def test_a_glow_does_not_become_a_coloured_block(name):
    for share in np.linspace(0, 0.45, 10):
        canvas = cell(0xFFFFFF, mix(VOID, HUES[name][0], share))
        assert len(set(bytes.fromhex(shown(canvas, "256").bg))) == 1
        assert shown(canvas, "16").bg == "black"


@pytest.mark.parametrize("depth", ["256", "16"])
def test_what_could_be_read_still_can(depth):
    canvas, random = Canvas(300, 300), np.random.default_rng(1)
    canvas.glyph[:] = ord("x")
    canvas.planes[1:3] = random.integers(0, 1 << 24, (2, 300, 300))
    canvas.paper[:100] = VOID
    canvas.paper[100:200] &= 0x3F3F3F
    assert contrast(at_depth(canvas, depth))[contrast(canvas) >= 3].min() >= 3


def test_an_emulator_shows_the_entries_that_were_chosen(hearth):
    encoder, terminal = Encoder(100, 30, "256"), Emulator(100, 30)
    for canvas in hearth:
        terminal.feed(encoder.encode(canvas))
        expected = at_depth(canvas, "256")
        expected.planes[1:3] &= 0xFFFFFF
        assert terminal.wrong_cells(expected) == []


def test_fewer_colours_cost_fewer_bytes(hearth):
    depths = ("truecolor", "256", "16", "none")
    streams = [b"".join(map(Encoder(100, 30, depth).encode, hearth)) for depth in depths]
    assert sorted(streams, key=len, reverse=True) == streams
    assert b"8;2;" not in streams[1] and b"8;5;" not in streams[2]
    assert not re.search(rb"[\[;]\d\d+m", streams[3])
    encoder = Encoder(1, 1, "256")
    assert encoder.encode(cell(0xAA7088, 0x080606))
    assert not encoder.encode(cell(0xAC728A, 0x06060A))


def test_without_colour_ambience_is_dropped_or_faint_and_words_stay():
    def sent(ink, style=0):
        return Encoder(1, 1, "none").encode(cell(ink, style=style))

    assert b"x" not in sent(0x302830)
    assert b"\x1b[0;2mx" in sent(0x302830, URGENT)
    assert b"\x1b[0;2mx" in sent(0x584858, BOLD)
    assert b"\x1b[0;3;4;7;2mx" in sent(0x584858, LOOKS)
    assert b"\x1b[0mx" in sent(0x988090)
    assert shown(cell(VOID, 0xC8B890), "none").reverse


def test_only_the_negative_marker_is_a_tilde():
    canvas = Canvas(512, 512)
    canvas.glyph[:] = np.arange(512 * 512).reshape(512, 512)
    glyphs = to_ascii(canvas).glyph
    assert glyphs.min() >= 32 and glyphs.max() < 127
    assert canvas.glyph[glyphs == ord("~")].tolist() == [ord("∿")]


def test_signs_stay_apart_in_ascii():
    for family in (
        "∿≈✦✧◆◇ ",
        "╌─═━",
        "╎│║┃",
        "░▒▓█",
        "▁▂▃▄▅▆▇█",
        "↑↓←→",
        "▴▾◇Φ…◆*†¶◉─",
        "◉◎●◯◊—",
        "✗✓",
    ):
        assert len(set(plain(family))) == len(family)
    assert len({plain(glyphs) for glyphs in (*ONSET_SIGNS.values(), TENSION)}) == 4
    assert "?" not in plain("╳⌀†Φ⌈⌋•∙·˙°◦○▾▴▸╱╲┊┄⚠…–—×‹›╸╍╏")


def test_braille_keeps_its_place_and_weight():
    canvas = Canvas(4, 1)
    canvas.stamp(Rect(0, 0, 4, 1), braille.curve(np.full(8, 3.0), 1), 0xFFFFFF)
    assert to_ascii(canvas).text() == "____"
    assert plain("⠀⠁⡀⠒⡇⡜⢣⣿") == " '.-|/\\#"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Ångström", "Angstrom"), ("界😀q\u0307", "????q"), ("ＯＫ", "O K "), ("10²≮~3", "10??=3")],
)
def test_text_in_ascii(text, expected):
    canvas = Canvas(len(expected), 1)
    canvas.write(0, 0, text, 0xFFFFFF)
    assert to_ascii(canvas).text() == expected


@given(st.text(max_size=20))
def test_any_text_keeps_its_width_and_the_canvas_is_untouched(text):
    canvas = Canvas(50, 1)
    end = canvas.write(0, 0, text, 0xFFFFFF)
    canvas.write(end, 0, "|", 0xFFFFFF)
    before, line = canvas.text(), to_ascii(canvas).text()
    assert line.isascii() and line.rindex("|") == end and canvas.text() == before
