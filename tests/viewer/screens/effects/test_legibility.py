"""What decay must leave alone: figures, the link status, deep dives, and a sound mind's words."""

import re

import numpy as np
import pytest

from bardo_sim.life_stream import Simulation
from bardo_viewer.screens.effects.decay import CORRUPT_GLYPHS, GLITCH_GLYPHS
from bardo_viewer.screens.effects.faults import FAULT_GLYPHS
from tests.daemon.spans.support import life_of
from tests.support.frames import glyph_mask
from tests.support.logs import START, Life
from tests.support.runs import FAILING, archive_of, model, prompt, rows_of, shell
from tests.viewer.atlas.support import picture
from tests.viewer.screens.effects.failing import AFRAID, failing, moments

FIGURE = r"[-+$]?\d(?:[\d.,:]*\d)?[%×]?"
WORD = r"[A-Za-z]+[.,]?"
DECAY = CORRUPT_GLYPHS + GLITCH_GLYPHS + FAULT_GLYPHS
PLACES = [
    ("hearth", (80, 24)),
    ("hearth", (200, 60)),
    ("mind", (120, 40)),
    ("mortality", (80, 24)),
    ("grimoire", (80, 24)),
]


def damaged(pattern, composed, shown):
    """List the matches in the composed picture that are not in their place in the one shown."""
    rows = zip(composed.text().split("\n"), shown.text().split("\n"), strict=True)
    return [
        (found[0], after[found.start() : found.end()])
        for before, after in rows
        for found in re.finditer(pattern, before)
        if after[found.start() : found.end()] != found[0]
    ]


@pytest.mark.parametrize(("screen", "size"), PLACES)
@pytest.mark.parametrize("left", [0.6, 0.25, 0.02])
def test_decay_takes_words_but_no_figure_and_not_the_status(screen, size, left):
    life = failing(max(left, 0.2), left, left, max(left, 0.11), AFRAID)
    lost_words = []
    for _, composed, shown in moments(life, 5, size=size, screen=screen):
        assert damaged(FIGURE, composed, shown) == []
        assert (composed.glyph[-1] == shown.glyph[-1]).all()
        lost_words += damaged(WORD, composed, shown)
    assert lost_words


def test_no_block_stands_where_it_would_read_as_a_lost_digit():
    for _, _, shown in moments(failing(1, 0.02, 0.02), 10):
        assert not re.search(rf"[{DECAY}][.,]?\d|\d[.,]?[{DECAY}]", shown.text())


@pytest.mark.parametrize(("screen", "size"), PLACES)
@pytest.mark.parametrize("vitality", [0.9, 0.15])
def test_text_is_clean_at_eight_tenths_whatever_else_fails(screen, size, vitality):
    life = failing(0.1, 0.8, 0.02, vitality, AFRAID)
    for _, composed, shown in moments(life, 3, size=size, screen=screen):
        assert damaged(f"{WORD}|{FIGURE}", composed, shown) == []
        assert glyph_mask(shown, DECAY).any()


def test_the_last_collapse_takes_no_word_from_a_sound_mind():
    for _, composed, shown in moments(failing(0.5, 0.8, 0.5, 0.01), 5, size=(120, 40)):
        assert damaged(WORD, composed, shown) == []
        assert "an ordinary move." in shown.text()
        assert "a chill" in shown.text()


def test_a_whole_simulated_life_keeps_the_rule():
    life = Life.simulated(Simulation())
    lost_words = []
    for scene, composed, shown in moments(life, 250, start=0, fps=1.3):
        assert damaged(FIGURE, composed, shown) == [], scene.time - START
        lost = damaged(WORD, composed, shown)
        assert not lost or scene.snapshot.clocks.epistemic < 0.8, scene.time - START
        lost_words += lost
    assert lost_words


def on_top(canvas):
    """Give the rows of the uppermost modal, which is the last to begin."""
    top, left = np.argwhere(glyph_mask(canvas, "╔"))[-1]
    right = glyph_mask(canvas, "╗")[top].argmax()
    bottom = top + glyph_mask(canvas, "╚")[top:, left].argmax()
    return [row[left:right] for row in canvas.text().split("\n")[top:bottom]]


@pytest.mark.parametrize("keys", [["enter"], ["enter", "enter"], ["f", "enter"]])
def test_a_deep_dive_reads_the_same_as_with_x(keys):
    life = failing(1, 0.02, 0.02)
    for step in range(6):
        shown, plain = (
            picture(life, 9.01 + step / 4, keys=keys, undistorted=undistorted)
            for undistorted in (False, True)
        )
        assert glyph_mask(shown, DECAY).any()
        assert len(on_top(plain)) > 3
        assert on_top(shown) == on_top(plain)


def test_a_derived_body_decays_and_its_evidence_does_not():
    tries = [[model(tokens=127_000), shell(output=FAILING, error="exit 1")] for _ in range(6)]
    life = life_of(rows_of(archive_of([prompt(), *(event for one in tries for event in one)])))
    has_decayed = False
    for scene, composed, shown in moments(life, 5, start=26):
        assert scene.run
        assert scene.frailty.epistemic < 0.3
        assert damaged(f"{WORD}|{FIGURE}", composed, shown) == []
        assert "last error: shell: exit 1" in shown.text()
        has_decayed |= glyph_mask(shown, CORRUPT_GLYPHS).any()
    assert has_decayed
