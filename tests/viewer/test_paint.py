import pytest
from hypothesis import given
from hypothesis import strategies as st

from bardo_sim.life_stream import Simulation
from bardo_viewer.paint.ansi_encoder import Encoder
from bardo_viewer.paint.canvas import KEPT, LOOKS, Canvas
from bardo_viewer.paint.typeset import shorten, width_of, wrap
from tests.support.logs import Life
from tests.support.screen import Emulator

SIZE = 12, 3
_TEXT = st.lists(st.sampled_from(["a", " ", "é", "⣿", "界", "😀", "𝔸", "q\u0307"])).map("".join)
_COLOUR = st.sampled_from([0, 0x060608, 0xAA7088, 0xFFFFFF])
_WRITES = st.lists(
    st.tuples(st.integers(-3, 12), st.integers(-1, 3), _TEXT, _COLOUR, st.integers(0, LOOKS))
)


@given(st.text("a ", max_size=30), st.integers(1, 9))
def test_plain_text_wraps_where_any_other_does(text, width):
    assert [*wrap(text.replace("a", "é"), width)] == [
        line.replace("a", "é") for line in wrap(text, width)
    ]


def test_a_terminal_emulator_shows_every_cell_of_the_real_hearth():
    encoder, terminal = Encoder(100, 30), Emulator(100, 30)
    for now, stage in Life.simulated(Simulation(duration_s=40)).play(2, start=33.8, fps=30):
        canvas = stage.frame(now, 100, 30)
        terminal.feed(encoder.encode(canvas))
        assert terminal.wrong_cells(canvas) == []
    assert "startle" in stage.lead.felt


@given(st.lists(st.tuples(_COLOUR, _WRITES), min_size=1, max_size=4))
def test_and_of_any_frames_with_wide_glyphs_and_styles(frames):
    encoder, terminal = Encoder(*SIZE), Emulator(*SIZE)
    for paper, writes in frames:
        canvas = Canvas(*SIZE, paper)
        for write in writes:
            canvas.write(*write)
        canvas.mend()
        terminal.feed(encoder.encode(canvas))
        assert terminal.wrong_cells(canvas) == []
        assert encoder.encode(canvas) == b""


def test_under_pressure_words_go_first_and_the_rest_follows():
    encoder, terminal, canvas = Encoder(40, 10), Emulator(40, 10), Canvas(40, 10, 0x060608)
    canvas.glyph[:], canvas.ink[:] = ord("⣿"), 0xAA7088
    canvas.write(0, 9, "Hold.", 0xFFFFFF, KEPT)
    terminal.feed(encoder.encode(canvas, budget=0))
    assert "".join(terminal.screen.display).strip() == "Hold."
    for _ in range(20):
        terminal.feed(data := encoder.encode(canvas, budget=500))
        assert len(data) <= 500
    assert terminal.wrong_cells(canvas) == []


@pytest.mark.parametrize(
    "hostile", ["\x1b[2J", "\x9b2J", "\x1b]0;x\x07", "\u202eabc", "\u2066", "\r"]
)
def test_text_cannot_carry_a_control_onto_the_canvas(hostile):
    canvas = Canvas(20, 1)
    canvas.write(0, 0, f"a{hostile}b", 0xFFFFFF)
    assert canvas.text().isprintable()


@given(_TEXT, st.integers(2, 9))
def test_wrapping_keeps_every_glyph_within_the_width(text, width):
    lines = wrap(text, width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(width_of(line) <= width for line in (*lines, shorten(text, width)))


def test_under_pressure_other_words_come_a_whole_row_at_a_time():
    encoder, terminal, canvas = Encoder(40, 10), Emulator(40, 10), Canvas(40, 10)
    for y in range(10):
        canvas.write(0, y, "1234567890" * 3, 0xFFFFFF)
    counts = []
    for _ in range(10):
        terminal.feed(encoder.encode(canvas, budget=100))
        rows = [row.strip() for row in terminal.screen.display]
        assert set(rows) <= {"", "1234567890" * 3}
        counts.append(sum(map(bool, rows)))
    assert counts == list(range(1, 11))
