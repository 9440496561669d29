import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bardo_proto.errors import Refused
from bardo_proto.events import MAX_DEPTH, MAX_EVENT_BYTES, Unknown, catalogue, decode, registry
from bardo_proto.events.schema import json_schema
from tests.support.logs import Life, clocks, decision, marker, mood


def read(event):
    return decode(json.dumps(event).encode())


def rust(name, fields):
    return {"seq": 3, "tsMillis": 1790000000000, "tick": 4, "payload": {name: fields}}


FEAR = {"pleasure": -0.6, "arousal": 0.8, "dominance": -0.5}
FEAR_SPELLINGS = [
    {"type": "daimon.appraisal", **FEAR, "emotion": "Fear"},
    {"type": "daimon.appraisal", "pad": FEAR, "plutchik": "Fear"},
    rust("daimonAppraisal", FEAR | {"emotion": "Fear"}),
]
LOOSE_SPELLINGS = [
    {"TYPE": "Daimon.Appraisal", "Emotion": "Fear", **{k.upper(): v for k, v in FEAR.items()}},
    {
        "type": "daimon.appraisal",
        "Plutchik": "Fear",
        "PAD": {k.title(): v for k, v in FEAR.items()},
    },
    {"type": "daimon.appraisal", "emotion": "Fear", **{k: str(v) for k, v in FEAR.items()}},
    rust("DaimonAppraisal", FEAR | {"emotion": "Fear", "added_later": [1]}),
]


@pytest.mark.parametrize("event", FEAR_SPELLINGS + LOOSE_SPELLINGS)
def test_every_spelling_means_the_same(event):
    assert read(event).event == catalogue.DaimonAppraisal(-0.6, 0.8, -0.5, "Fear")


def test_all_rust_payloads_are_typed():
    assert len(registry.RUST) == 62
    needed = FEAR | {"valence": 1, "to": "x", "token": "x", "content": "x"}
    needed |= {"economic": 1, "epistemic": 1, "stochastic": 1}
    for name in registry.RUST:
        decoded = read(rust(name, needed))
        assert not isinstance(decoded.event, Unknown), name
        assert (decoded.time, decoded.tick) == (1790000000.0, 4)


@pytest.mark.parametrize(("name", "kind"), registry.SERDE.items())
def test_consciousness_events_in_each_form(name, kind):
    fields = {key: 0.5 for key in ("new", "entropy") if key in kind.__struct_fields__}
    serde = {name: fields} if kind.__annotations__ else name
    forms = [{"type": registry.tag_of(kind), **fields}, serde, {"payload": serde}]
    assert [read(form).event for form in forms] == [kind(**fields)] * 3
    assert len(registry.SERDE) == 10


@pytest.mark.parametrize(
    "stamp",
    [
        1790000005.25,
        1790000005250,
        1790000005250000,
        1790000005250000000,
        "1790000005250",
        "2026-09-21T14:13:25.250Z",
        "2026-09-21T16:13:25.250+02:00",
        "2026-09-21 14:13:25.25",
    ],
)
def test_timestamps_in_any_unit(stamp):
    assert read(decision("x", timestamp=stamp)).time == 1790000005.25


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b'{"type":"decision.made","text":"x"', "broken JSON"),
        (b'{"type":"x","a":"\xff"}', "broken JSON"),
        (b"[1]", "JSON object"),
        (b'{"pleasure":1}', "needs a `type`"),
        (b'{"type":7}', "`type`"),
        (mood("high", 0, 0), "`pleasure`"),
        (mood(None, 0, 0), "`pleasure`"),
        (mood(True, 0, 0), "`pleasure`"),
        (mood(0, float("nan"), 0), "NaN"),
        (mood(0, "nan", 0), "`arousal` is not a finite"),
        (mood(0, 0, float("-inf")), "Infinity"),
        (b'{"type":"daimon.appraisal","pleasure":1e999}', "out of range"),
        ({"type": "daimon.appraisal", "pleasure": 0, "arousal": 0}, "`dominance`"),
        ({"type": "daimon.appraisal", "pad": FEAR | {"arousal": "inf"}}, "`arousal`"),
        (clocks(None, 1, 1), "`economic`"),
        ({"type": "vitality.update"}, "needs `economic`"),
        ({"type": "vitality.update", "clocks": {}}, "needs `economic`"),
        (rust("vitalityUpdate", {"economic": None, "epistemic": 1, "stochastic": 1}), "`economic`"),
        (marker(None), "`valence`"),
        (decision(None), "`text`"),
        (decision("x", timestamp="soon"), "`timestamp`"),
        ({"type": "market.observation", "values": {"price": "nan"}}, "`price`"),
        (decision("x" * MAX_EVENT_BYTES), "longer than"),
        (b'{"type":"x","a":' + b"[" * MAX_DEPTH + b"]" * MAX_DEPTH + b"}", "nested"),
        (b"[" * 500_000, "nested"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_is_refused_with_its_cause(raw, cause):
    with pytest.raises(Refused, match=cause):
        decode(raw) if isinstance(raw, bytes) else read(raw)


def test_brackets_in_text_are_not_nesting():
    assert read(decision('"[{' * 500)).event.text == '"[{' * 500


def test_out_of_range_is_clamped_and_counted():
    decoded = read(mood(-7, 10**30, 0.5, timestamp=10**30))
    assert (decoded.event.pleasure, decoded.event.arousal, decoded.time) == (-1, 1, None)
    assert decoded.clamped == 3
    assert read({"type": "vitality.update", "clocks": {"economic": 1.5}}).event.economic == 1


def test_half_an_emoji_is_mended_and_a_whole_one_kept():
    assert read(decision("\ud83d and 😀 and \\ud83d")).event.text == "\ufffd and 😀 and \\ud83d"


def test_an_unknown_type_may_use_our_field_names_for_other_things():
    decoded = read({"type": "ours", "timestamp": "noon", "tick": [], "golem_id": "ann"})
    assert decoded[:3] == (Unknown("ours"), None, "ann")


_KEYS = sorted({key for kind in registry.FLAT.values() for key in kind.__struct_encode_fields__})
_SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
_BODY_KEYS = [*FEAR, "economic", "valence", "text", "id", "pe", "threshold", "tick", "phase", "pad"]


@given(
    st.sampled_from(sorted(registry.FLAT)),
    st.dictionaries(st.sampled_from(_KEYS + _BODY_KEYS * 20), _SCALARS | st.lists(_SCALARS)),
)
def test_whatever_is_accepted_can_be_folded(tag, fields):
    try:
        read(event := {**fields, "type": tag})
    except Refused:
        return
    assert Life((0, json.loads(json.dumps(event).replace("NaN", "0")))).at(1).events == 1


def test_the_published_schema_is_current_and_tells_good_from_bad():
    published = json.loads((Path(__file__).parents[2] / "docs/events.schema.json").read_text())
    assert published == json_schema(), "run `make docs`"
    is_valid = jsonschema.Draft202012Validator(published).is_valid
    assert all(map(is_valid, [*FEAR_SPELLINGS, "FlowStateEntered", {"PhiChanged": {"new": 1}}]))
    assert not any(map(is_valid, [mood("high", 0, 0), rust("inferenceToken", {}), "PhiChanged"]))
