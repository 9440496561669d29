import numpy as np
import pytest

from bardo_viewer.model.connection import Connection
from bardo_viewer.state import ViewerState
from tests.support.logs import START, Life, decision, mood
from tests.viewer.atlas.support import account, picture

PRICE = {"type": "market.observation", "values": {"price": 1700.0}}
REGIME = {"type": "heartbeat.market_observation", "regime": "calm"}
RUNTIME = {"payload": {"marketObservation": {"regime": "calm"}}}
REPORT = {"type": "consciousness.ganzfeld_entered", "duration_ticks": 3}


def fed(*more, every=1, feed=PRICE, count=10, heard_until=60):
    """Its last observation is at `every * count`."""
    timed = [(every * n, feed) for n in range(count + 1)]
    timed += [(second + 0.5, mood(0.2, 0.1, 0.1)) for second in range(heard_until)]
    return Life(*sorted([*timed, *more], key=lambda pair: pair[0]))


def is_on(life, seconds):
    episode = life.at(seconds).episodes.get("ganzfeld")
    return episode is not None and episode.holds_at(START + seconds)


def lore(*counts):
    for name, count in zip(("ebb", "flood", "gale"), counts, strict=False):
        yield 0, {"type": "grimoire.insight", "entry_id": name, "summary": f"mind the {name}"}
        yield 0, {"type": "grimoire.retrieved", "entry_id": name, "retrievals": count}


@pytest.mark.parametrize("feed", [PRICE, REGIME, RUNTIME])
def test_it_begins_after_five_of_the_feeds_own_gaps(feed):
    quick, slow = fed(feed=feed), fed(feed=feed, every=4, count=5)
    assert (is_on(quick, 15.4), is_on(quick, 15.6)) == (False, True)
    assert (is_on(slow, 40.4), is_on(slow, 40.6)) == (False, True)
    told = account(quick, "ganzfeld", 16)
    assert (told.provenance, len(told.sources)) == ("derived", 2)


@pytest.mark.parametrize(
    "life",
    [
        lambda: fed(count=-1),
        lambda: fed(count=2),
        lambda: fed(heard_until=13),
        lambda: fed((11, {"type": "necrocracy.golem_died"})),
        lambda: fed((11, {"type": "dream.start"})),
        lambda: fed((11, {"type": "dream.start"}), (12, REPORT)),
        lambda: fed((29.9, mood(0, 0, 0)), (29.95, mood(0, 0, 0)), heard_until=10),
    ],
    ids=[
        "no feed",
        "no habit yet",
        "recording ended",
        "dead",
        "asleep",
        "reported asleep",
        "back from a pause",
    ],
)
def test_other_silences_are_not_it(life):
    assert "ganzfeld" not in life().at(30).episodes


@pytest.mark.parametrize("second", [11, 20])
def test_a_phase_that_says_it_is_awake_is_no_sleep(second):
    assert is_on(fed((second, {"type": "dream.phase", "phase": "idle"})), 30)


def test_an_event_that_only_the_runtime_spells_is_heard_too():
    heard = [(second, {"payload": {"microConsolidation": {}}}) for second in range(11, 20)]
    assert is_on(fed(*heard, heard_until=0), 19)


def test_the_feeds_return_ends_it_and_one_outage_is_no_habit():
    life = fed((25, PRICE), (26, PRICE))
    assert [is_on(life, second) for second in (24, 25, 31, 32)] == [True, False, False, True]


def test_a_report_begins_one_or_confirms_the_one_under_way():
    assert [is_on(fed((3, REPORT), count=-1), at) for at in (4, 64)] == [True, False]
    episode = fed((20, REPORT)).at(21).episodes["ganzfeld"]
    assert (episode.since, episode.derived) == (START + 15.5, False)


def test_the_field_is_blank_for_five_seconds_and_then_its_preoccupations_surface():
    blank = picture(fed(*lore(2, 9)), 20.4)
    assert (blank.glyph[:38] == 32).all()
    assert len(np.unique(blank.paper[:38])) == 1
    first, other = (picture(fed(*lore(*counts)), 23).text() for counts in ((2, 9), (9, 2)))
    assert ("mind the flood" in first, "mind the ebb" in first) == (True, False)
    assert ("mind the flood" in other, "mind the ebb" in other) == (False, True)
    skill = 0, {"type": "hermes.skill", "name": "reef", "text": "shorten sail", "activated": True}
    assert "shorten sail" in picture(fed(*lore(2, 9), skill), 30).text()
    assert "told of no lesson" in picture(fed(), 23).text()


@pytest.mark.parametrize("place", ["hearth", "log", "alcove", "signals", "ambient"])
def test_ground_tells_a_silent_feed_from_a_silent_agent_on_every_screen(place):
    assert "● LIVE  FEED SILENT 12 s" in picture(fed(), 22, place, size=(80, 24)).text()
    later = picture(fed(), 400, place).text()
    assert ("AGENT SILENT" in later, "FEED SILENT" in later) == (True, False)


def test_a_lost_link_is_not_a_silent_feed():
    stage = ViewerState()
    stage.snapshot, stage.connection = fed().at(22), Connection("lost", 3.0)
    stage.heard_through = stage.snapshot.position
    text = stage.frame(0, 120, 40).text()
    assert all(word in text for word in ("DAEMON LOST", "⌈ golem ⌋"))
    assert "FEED SILENT" not in text


@pytest.mark.parametrize("key", ["escape", "x", "m"])
def test_it_gives_way_to_a_key_and_ground_goes_on_saying_so(key):
    assert "⌈ golem ⌋" not in picture(fed(), 22).text()
    assert all(w in picture(fed(), 22, keys=[key]).text() for w in ("⌈ golem ⌋", "FEED SILENT"))


def test_it_hides_no_decision():
    assert "Sit still." in picture(fed((21, decision("Sit still."))), 23).text()
