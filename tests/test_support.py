"""The tests' own terminal, on which every check of a real viewer depends."""

from types import SimpleNamespace

import pytest

from tests.support.screen import FRAME_BEGIN, FRAME_END, Watched, leads

RIPPLE = FRAME_BEGIN + "\x1b[2;1H∿".encode() + FRAME_END
WORDS = FRAME_BEGIN + b"\x1b[1;1HHold.\x1b[3;1H..." + FRAME_END


@pytest.mark.parametrize("piece", [1, 2, 3, 5, 7, 11, 13])
def test_text_shows_exactly_when_its_lead_can_be_read(piece):
    pty, output = SimpleNamespace(chunks=[]), RIPPLE + WORDS
    screen = Watched(pty)
    for at in range(0, len(output), piece):
        assert "Hold." not in screen.text and not leads(pty, "Hold")
        pty.chunks.append((at, output[at : at + piece]))
    assert "Hold." in screen.text and leads(pty, "Hold")["Hold"] > 0


def test_what_is_printed_outside_a_frame_shows_at_once():
    assert Watched(SimpleNamespace(chunks=[(0, WORDS + b"Bye")])).text.endswith("...Bye")
