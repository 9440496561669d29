import re

import pytest

from bardo_daemon.golem.atlas.knowledge import ENTRIES_KEPT
from bardo_proto.model.atlas.knowledge import Knowledge
from tests.viewer.atlas.support import account, panel
from tests.viewer.atlas.thinking import about, awake, entry, seen

FAMILIAR = "Fees are best above 30 gwei"


def library(*more):
    return awake(
        (1, entry("a/1", "Gas is cheap at night", 0.4, domain="fees")),
        (1, entry("b", "Trends outlast doubt", 0.8)),
        (1, entry(7, "Thin books bite", None)),
        *more,
    )


def listed(life, *keys, at=3):
    text = seen(life, at, "grimoire", keys, size=(80, 24))
    return re.findall(r"[◇▸] (\w+).*?(\d+%|–)", text)


def test_entries_are_listed_by_confidence_and_follow_their_events():
    assert listed(library()) == [("Trends", "80%"), ("Gas", "40%"), ("Thin", "–")]
    changes = about("contradicted", "b", confidence=0.1), about("forgotten", 7)
    assert listed(library(*((2, one) for one in changes))) == [("Gas", "40%"), ("Trends", "10%")]


@pytest.mark.parametrize(
    ("keys", "found"),
    [
        ("/ G A S", ["Gas"]),
        ("/ f e e s enter", ["Gas"]),
        ("/ b i t space t h i", ["Thin"]),
        ("/ q x", []),
        ("/ g a s escape", ["Trends", "Gas", "Thin"]),
        ("/ g a s enter escape", ["Trends", "Gas", "Thin"]),
        ("/ g a s enter / c-u enter", ["Trends", "Gas", "Thin"]),
    ],
)
def test_the_filter_works_as_it_is_typed_and_escape_clears_it(keys, found):
    assert [word for word, _ in listed(library(), *keys.split())] == found


@pytest.mark.parametrize("keys", ["down down enter", "/ g a s enter enter"])
def test_enter_gives_the_selected_entrys_account(keys):
    life = library((2, about("retrieved", "a/1")))
    assert "“Gas is cheap at night”" in seen(life, 3, "grimoire", keys.split())
    found = account(life, "grimoire/a/1", 3)
    assert (found.value, found.sources) == (0.4, [2, 5])
    assert account(life, "grimoire/none", 3).provenance == "absent"


def test_it_says_what_it_waits_for_and_when_entries_are_unlisted():
    assert "anything that it learnt" in seen(awake(), 1, "grimoire")
    life = awake(*((1, entry(f"e{n:03}", f"lesson {n}.")) for n in range(ENTRIES_KEPT + 2)))
    assert "up to 2 older unlisted" in seen(life, 2, "grimoire")
    assert "▸ lesson 301." in seen(life, 2, "grimoire", ["up"])


def test_the_rust_spelling_and_a_bare_retrieval_make_entries():
    def rust(name, **fields):
        return 1, {"seq": 0, "subsystem": "grimoire", "payload": {name: fields}}

    life = awake(
        rust("heuristicEvolved", id="h", description="Sell the news"),
        rust("insightPromoted", id="h", category="timing", confidence=0.7),
        (1, about("retrieved", "old", retrievals=9)),
    )
    known, old = panel(life, Knowledge, 2).entries.values()
    assert (known.text, known.confidence, known.domain) == ("Sell the news", 0.7, "timing")
    assert (old.text, old.retrievals) == (None, 9)


def contradicted(retrievals, event=None):
    return awake(
        (1, entry("h", FAMILIAR)),
        *[(1, about("retrieved", "h"))] * retrievals,
        (2, event or about("contradicted", "h", confidence=0.3, reason="fees fell")),
    )


@pytest.mark.parametrize(("retrievals", "fires"), [(49, False), (50, True)])
@pytest.mark.parametrize("event", [None, about("heuristic_demoted", "h")])
def test_jamais_vu_takes_fifty_retrievals(retrievals, fires, event):
    life = contradicted(retrievals, event)
    assert ("JAMAIS VU" in seen(life, 3, "grimoire")) == fires
    assert ("jamais vu" in str(life.cues("notice"))) == fires


def test_its_letters_scramble_and_resettle_as_its_confidence_falls():
    life = contradicted(50)
    texts = [seen(life, 2 + after, "grimoire") for after in (0.8, 3.6, 7.5)]
    assert [" ".join(FAMILIAR) in text for text in texts] == [True, False, True]
    assert [re.search(r"confidence (.*%)", text)[1] for text in texts] == [
        "90%",
        "90% → 60%",
        "90% → 30%",
    ]
    assert "3 0" in texts[1] and "fees fell" in texts[1]
    assert account(life, "jamais-vu", 3).sources == [2, 52, 53]
    assert "confidence before" in seen(life, 3, "grimoire", ["enter"])


@pytest.mark.parametrize(("seconds", "keys"), [(11.1, []), (5, ["escape"]), (5, ["x"])])
def test_it_ends_and_can_be_skipped(seconds, keys):
    text = seen(contradicted(50), seconds, "grimoire", keys)
    assert FAMILIAR in text and "30%▾" in text and "JAMAIS" not in text
