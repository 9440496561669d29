"""An event with a Golem, a sequence and a timestamp is stored once."""

import json

import pytest

from tests.support.live import Live
from tests.support.logs import START, decision

SPELLINGS = [
    lambda n: decision("x", sequence=n, timestamp=START + n),
    lambda n: decision("x", seq=n, timestamp=START + n),
    lambda n: {"seq": n, "tsMillis": (START + n) * 1000, "payload": {"novel": {}}},
    lambda n: {"type": "unheard.of", "sequence": n, "timestamp": START + n},
]


@pytest.mark.parametrize("event", SPELLINGS)
@pytest.mark.parametrize("between", [lambda _: None, Live.restart])
def test_overlapping_sendings_store_each_event_once(event, between):
    live = Live()
    live.now = START + 100
    assert live.send(*map(event, [0, 1, 2, 1]), relayed=True).duplicates == 1
    between(live)
    assert live.send(*map(event, range(1, 5)), run="again", relayed=True).duplicates == 2
    assert (live.times(), live.log.losses().late) == ([0, 1, 2, 3, 4], 0)


def test_spacing_order_and_an_exports_golem_id_make_no_difference():
    live, event = Live(), decision("é", sequence=1, timestamp=START)
    respelled = json.dumps(dict(reversed(event.items())) | {"golem_id": "golem"}, indent=1)
    assert live.send(event, respelled.encode()).duplicates == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"sequence": 1, "timestamp": START}, {"text": "other"}),
        ({"sequence": 1, "timestamp": START}, {"golem_id": "bob"}),
        ({"sequence": 1, "timestamp": START}, {"timestamp": START + 0.5}),
        ({"timestamp": START}, {}),
        ({"sequence": 1}, {}),
    ],
)
def test_events_that_differ_or_lack_a_part_of_the_key_are_both_kept(first, second):
    live = Live()
    live.send(decision("x") | first)
    live.send(decision("x") | first | second)
    assert live.recorder.position == 2


def test_an_event_whose_write_failed_is_not_taken_for_stored():
    live = Live()
    live.log.database.execute("PRAGMA max_page_count = 1")
    live.send(decision("x" * 100_000, sequence=1, timestamp=START))
    live.log.database.execute("PRAGMA max_page_count = 100000")
    live.ingest.tend(START + 1.5)
    assert (live.resend().duplicates, live.recorder.position) == (0, 1)
