"""Each fragment bears Bardo's name, and a remark comes with its own mechanism."""

import pytest

from bardo_proto import wire
from bardo_sim.life_stream import Simulation
from bardo_sim.market import EPOCH
from bardo_viewer.commands.controls import Controls
from bardo_viewer.fragments import BYLINE, HEADING, fragment
from bardo_viewer.fragments.pages import pages_of
from bardo_viewer.model.connection import Connection
from bardo_viewer.state import ViewerState
from tests.daemon.world.support import Many, born, world_of
from tests.support.frames import fetch_panels
from tests.support.logs import START, Life, clocks, mood
from tests.viewer.atlas.showings import SHOWINGS
from tests.viewer.atlas.signs import regime
from tests.viewer.atlas.support import picture

MECHANISMS = ("near-death", "ganzfeld", "bioluminescence", "skin", "zone")
SMALL = 80, 24
# This is the room for a line on the bottom bone of a sound body, at 80 columns.
ROOM = 67


def remarks(mechanism):
    return {fragment("remark", mechanism, turn) for turn in range(12)}


def remarked_on(canvas):
    """Name each mechanism of which a remark is on screen, whole and under Bardo's name."""
    text = canvas.text()
    return [
        name
        for name in MECHANISMS
        if any(f"{BYLINE} {pages_of(one, ROOM)[0]} " in text for one in remarks(name))
    ]


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_each_has_several_that_fit_one_line_and_none_is_a_quotation(mechanism):
    assert len(remarks(mechanism)) >= 3
    for remark in remarks(mechanism):
        assert len(pages_of(remark, ROOM)) == 1
        assert not set(remark) & set('"“”')


@pytest.mark.parametrize("mechanism", ["near-death", "ganzfeld", "zone"])
def test_an_episode_brings_its_remark_for_a_while(mechanism):
    showing = SHOWINGS[mechanism]
    life = showing.life(after_s=20)
    began = life.at(showing.second).episodes[mechanism].since - START

    def after(seconds, **more):
        return remarked_on(picture(life, began + seconds, showing.place, size=SMALL, **more))

    assert [after(seconds) for seconds in (-1, 2, 8, 10, 17)] == [[], [], *[[mechanism]] * 2, []]
    assert after(8, keys=["x"]) == after(8, keys=["escape"]) == []


def test_near_death_is_remarked_on_only_where_it_shows():
    life = Life((0, clocks(1, 1, 1)), (60, clocks(1, 1, 1, composite=0.09)))
    found = [remarked_on(picture(life, 66, place, size=SMALL)) for place in ("mortality", "hearth")]
    assert found == [["near-death"], []]


@pytest.mark.parametrize(("market", "expected"), [("calm", {"skin"}), ("trending", set())])
def test_the_skin_takes_some_whispers_while_it_is_worn(market, expected):
    life = Life((0, regime(market)), *((at, mood(0.4, 0, 0.4)) for at in range(0, 400, 4)))
    episodes = (life.at(at).episodes.get("fragment") for at in range(0, 400, 8))
    frames = [
        picture(life, since - START + 4, size=SMALL)
        for since in {one.since for one in episodes if one}
    ]
    found = [remarked_on(frame) for frame in frames]
    assert all(BYLINE in frame.text() for frame in frames)
    assert {name for names in found for name in names} == expected
    assert [] in found


def arrived_in_the_world(many):
    stage = ViewerState()
    stage.size, stage.connection = SMALL, Connection("up")
    for second in (6, 10):
        stage.snapshot = many.queries.ask(wire.GetState("sim", EPOCH + second)).snapshot
        stage.heard_through = stage.snapshot.position
        if second == 6:
            Controls(stage).press("w")
        fetch_panels(many, stage)
    return stage.frame(0, *SMALL)


def test_bioluminescence_is_remarked_on_where_golems_exchange_something():
    assert remarked_on(arrived_in_the_world(world_of("bioluminescence"))) == ["bioluminescence"]
    assert remarked_on(arrived_in_the_world(Many([(0, "sim", born())]))) == []


@pytest.mark.parametrize("size", [(60, 20), SMALL, (120, 40), (200, 60)])
def test_the_words_on_a_death_are_all_shown_and_always_signed(size):
    life = Life.simulated(Simulation())
    episode = life.at(252).episodes["fragment"]
    assert episode.words == ("apparition", "death")
    texts = [picture(life, episode.since - START + at, size=size).text() for at in range(1, 13)]
    assert all(f" {BYLINE} " in text or f"─ {HEADING} ─" in text for text in texts)
    seen = " ".join(texts)
    written = (fragment("apparition", "death", turn) for turn in range(3))
    assert any(all(word in seen for word in one.split()) for one in written)


def test_pages_say_that_there_is_more_and_keep_a_credit_whole():
    text = "Many work in the dark.\nOne reaches the lamp.\nafter Baars, 1988"
    assert pages_of(text, 30) == (
        "Many work in the dark.…",
        "…One reaches the lamp.…",
        "…(after Baars, 1988)",
    )
    assert pages_of(text, 12) == pages_of(text, -3) == ()
