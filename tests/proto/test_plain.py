"""The short way of decoding gives what the long way does, or leaves the event to it."""

import importlib
import json

import msgspec
import pytest

from bardo_proto.errors import Refused
from bardo_proto.events import MAX_DEPTH, MAX_EVENT_BYTES, bardo_additions, decode
from bardo_proto.events.fast_decode import PlainReader
from bardo_proto.events.registry import FLAT, HOMONYMS, squash
from tests.support.logs import decision, mood

AWKWARD = [
    *(b"null", b"true", b"-0", b"2", b"0.5", b"1e999", b"9" * 30, b"1" + b"0" * 400),
    *(b'"word"', b'"0.5"', b'"\\ud800"', b'"\xff"', b'["a",1]', b'{"a":1}'),
    b'{"rule":"r","unknown":1e999}',
    *(b"[" * depth + b"]" * depth for depth in (MAX_DEPTH + 1, 20_000)),
]
SOUND = [
    mood(0.1, 0.2, 0.3),
    decision("Hold."),
    {"type": "vitality.update", "economic": 0.5},
    {"type": "heartbeat.market_observation"},
    {"type": "market.observation", "values": {"price": 1}},
]


def outcome(raw):
    try:
        decoded = decode(raw)
    except Refused as refusal:
        return str(refusal)
    return type(decoded.event), repr(decoded)


@pytest.mark.parametrize("event", SOUND, ids=lambda event: event["type"])
def test_both_ways_agree_whatever_a_field_holds(event, monkeypatch):
    sound, keys = json.dumps(event).encode(), FLAT[event["type"]].__struct_encode_fields__
    pairs = [b'"%s":%s' % (k.encode(), v) for k in (*keys, "Tick", "pad", "type") for v in AWKWARD]
    raws = [sound, *(b"{%s,%s" % (pair, sound[1:]) for pair in pairs)]
    raws += [b"%s,%s}" % (sound[:-1], pair) for pair in pairs]
    short = [*map(outcome, raws)]
    monkeypatch.setattr(importlib.import_module(decode.__module__)._PLAIN, "read", lambda raw: None)
    assert short == [*map(outcome, raws)]


def test_a_type_is_read_once_it_is_learnt_and_within_the_limit():
    reader, raw = PlainReader(), msgspec.json.encode(decision("Hold."))
    assert reader.read(raw) is None
    for kind in FLAT.values():
        reader.learn(kind)
    assert reader.read(raw) == bardo_additions.DecisionMade(text="Hold.")
    assert reader.read(raw + b" " * MAX_EVENT_BYTES) is None


@pytest.mark.parametrize("tag", HOMONYMS)
def test_no_key_of_a_type_is_a_telltale_of_its_homonym(tag):
    own = {*map(squash, FLAT[tag].__struct_encode_fields__)}
    assert own.isdisjoint(map(squash, HOMONYMS[tag].telltales))
