"""A failing epistemic clock wavers between real values, and loses what it cites of the Grimoire."""

import re

import pytest

from bardo_viewer.body.forgetting import recalled, with_citations_lost
from bardo_viewer.frontends.narrator import Narrator
from tests.support.logs import Life, clocks, decision, mood, vote
from tests.viewer.atlas.signs import at, event, regime
from tests.viewer.atlas.support import picture
from tests.viewer.atlas.thinking import about, entry, item, step, tick, voice
from tests.viewer.screens.effects.failing import moments

LESSON = "Avoid thin pools"
QUOTED = f'My Grimoire says "{LESSON}".'
WIDE = 160, 50


def unsure(epistemic, *timed):
    return Life((0, mood(0, 0, 0)), (0, clocks(1, epistemic, 1, composite=0.9)), *timed)


def written(life, seconds, start, **preferences):
    """Give the text of each frame, before any glyph of it is corrupted."""
    frames = moments(life, seconds, start, WIDE, fps=1, **preferences)
    return [composed.text() for _, composed, _ in frames]


def wavered(epistemic, *regimes, start=9, **preferences):
    changes = [(second, regime(name)) for second, name in enumerate(regimes)]
    said = at(start - 5, decision("It is Volatile, not rising."), decision("Wait."))
    life = unsure(epistemic, *changes, *said)
    texts = written(life, 20, start, **preferences)
    return {pair for text in texts for pair in re.findall(r"\w+\|\w+", text)}


def test_a_word_wavers_with_the_value_that_it_really_replaced():
    assert wavered(0.5, "crisis", "calm", "volatile") == {"Volatile|calm", "volatile|calm"}
    assert wavered(0.5, "volatile", "calm") == {"Volatile|calm", "calm|volatile"}


def test_nothing_wavers_without_a_recent_change_or_a_failing_clock():
    assert wavered(0.3, "volatile") == set()
    assert wavered(0.3, "calm", "volatile", start=700) == set()
    assert wavered(0.8, "calm", "volatile") == set()
    assert wavered(0.3, "calm", "volatile", undistorted=True) == set()


def test_a_lost_memory_keeps_its_figures():
    assert recalled("Gas falls 40% after 02:00 on Sundays", 1) == "??? 40% ??? 02:00 ???"


def test_memories_go_one_by_one_and_none_comes_back():
    lessons = [f"lesson {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    none, some, most, every = (
        {one for one in lessons if recalled(one, share) == "???"} for share in (0, 0.3, 0.7, 1)
    )
    assert set() == none < some < most < every == set(lessons)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (QUOTED, 'My Grimoire says "???".'),
        ("The grimoire warns: “Sell at 3%”", "The grimoire warns: “??? 3%”"),
        ("By heuristic h3, hold 20%.", "By heuristic ???, hold 20%."),
        ('The Grimoire is empty. I say "hold".', 'The Grimoire is empty. I say "hold".'),
        ("That insight cost 30.", "That insight cost 30."),
    ],
)
def test_only_the_citation_is_lost_from_free_text(text, shown):
    assert with_citations_lost(text, 1) == shown
    assert with_citations_lost(text, 0) == text


ASLEEP = event("dream.start"), event("dream.phase", phase="nrem")
CITATIONS = {
    "an earlier decision": ("hearth", [decision(QUOTED), decision("Wait.")]),
    "a MAGI voice": ("mind", [vote("casper", "cut", QUOTED)]),
    "a retrieval": ("workspace", [tick(), item("retrieve", LESSON, promoted=True)]),
    "a step": ("pipeline", [tick(), step("retrieve", LESSON)]),
    "the parliament": ("parliament", [tick(), voice("grimoire", "cut", LESSON)]),
    "a dream": ("dreams", [entry("e", LESSON), *ASLEEP, about("retrieved", "e")]),
    "the tunnel": ("tunnel", [tick(), entry("e", LESSON), item("retrieve", LESSON, True)]),
}


@pytest.mark.parametrize("where", CITATIONS)
def test_a_citation_is_lost_wherever_it_shows_until_x(where):
    screen, events = CITATIONS[where]

    def shows(epistemic, **preferences):
        text = "".join(
            written(unsure(epistemic, *at(1, *events)), 4, 3, screen=screen, **preferences)
        )
        return "pools" in text, "???" in text

    assert shows(0.5) == (True, False)
    assert shows(0.3) == (False, True)
    assert shows(0.3, undistorted=True) == (True, False)


def test_the_ganzfeld_surfaces_what_is_lost():
    silence = 1, event("consciousness.ganzfeld_entered")
    [text] = written(unsure(0.3, (0, entry("e", LESSON)), silence), 1, 10)
    assert (LESSON in text, "???" in text) == (False, True)


def test_the_grimoire_itself_and_the_log_stay_readable():
    life = unsure(0.3, (1, entry("e", LESSON)))
    assert LESSON in written(life, 1, 9, screen="grimoire")[0]
    assert LESSON in picture(life, 9, "log", size=WIDE).text()


def test_the_narrator_forgets_nothing():
    life = unsure(0.1, (1, vote("casper", "cut", QUOTED)))
    [(now, stage)] = life.play(1, 3, fps=1)
    stage.heard_through = stage.snapshot.position
    assert LESSON in " ".join(Narrator(stage).lines(now))
