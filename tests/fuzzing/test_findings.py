"""Inputs with which fuzzing found a fault, each cut down to its cause."""

import msgspec
import pytest
from msgspec.structs import replace

from bardo_daemon.golem.atlas.cathedral import streams_of
from bardo_daemon.golem.snapshot_sampling import sample
from bardo_daemon.share.base_state_redaction import BaseStateRedactor
from bardo_daemon.share.patterns import Patterns
from bardo_daemon.store.base_state import history_of, thaw
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.atlas.knowledge import LORE_KINDS
from bardo_viewer.atlas.grimoire.seal import KINDS
from benchmarks import fuzz_targets
from tests.support.logs import START, Life, clocks, decision, jsonl, marker, mood, vote

GONE = object()
COUNTS = """inner.survivals inner.recital.turns inner.running.fit.decisions inner.running.fit.over
inner.running.territory.sightings inner.running.sleep.dream.count inner.knowledge.unlisted
speech.latest.position speech.latest.first"""


def changed(base, path, value):
    *outer, name = path.split(".")
    part = fields = msgspec.json.decode(base.state)
    for key in outer:
        part = part[int(key) if isinstance(part, list) else key]
    part[name] = value
    if value is GONE:
        del part[name]
    return msgspec.json.encode(fields)


@pytest.fixture(scope="module")
def base():
    life = Life((0, mood(0.2, 0.5, 0)), (1, clocks(0.8, 0.9, 1)), (2, decision("x")))
    return life.recorder.archive.opening("golem", START + 9)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("face.current", "sppurprise"),
        ("eased.economic.since", 1e11),
        ("eased.economic.rate", -1),
        ("eased.arousal.rate", 0),
        ("eased.arousal.target", 2),
        ("heart.beats", 1e18),
        ("time", 1e18),
        ("position", 2**63),
        ("tick", 10**30),
        *((f"eased.{axis}", GONE) for axis in ("pleasure", "arousal", "dominance")),
        *((path, 2**64 - 1) for path in COUNTS.split()),
        ("magi.decided", True),
        ("inner.supply.current.volatility", 1.7e308),
        ("inner.supply.current.agitation", -1.7e308),
        ("inner.recital.waiting", {"since": START, "position": 1, "derived": True}),
    ],
)
def test_a_base_state_that_no_fold_could_make_is_refused(base, path, value):
    with pytest.raises(BardoError, match="damaged"):
        thaw(replace(base, state=changed(base, path, value)))


@pytest.fixture(scope="module")
def rich_base():
    said = {"text": "Thin.", "entry_id": "e", "confidence": 0.5}
    events = [
        *(mood(0.2, 0.5, 0), clocks(0.8, 0.9, 1), marker(), vote("casper", "hold", "Wait.")),
        {"type": "mind.step", "step": "observe"},
        {"type": "workspace.item", "specialist": "risk", "text": "Thin."},
        {"type": "extension.voice", "extension": "risk", **said},
        {"type": "grimoire.insight", "summary": "Thin.", **said},
        {"type": "grimoire.retrieved", "entry_id": "e", "retrievals": 50},
        {"type": "inference.end", "cost_usd": 0.1},
        {"type": "coordination.pheromone_sensed", "strength": 0.5},
        {"type": "consciousness.entropy_spike", "entropy": 0.5},
        {"type": "market.observation", "values": {"price": 7.5}},
        {"type": "grimoire.contradicted", **said},
        *(marker(), decision("x")),
    ]
    return Life(*((0, event) for event in events)).recorder.archive.opening("golem", START + 1)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        *((f"eased.{name}.start", 1.7e308) for name in ("pleasure", "economic", "decline")),
        ("eased.decline.start", -3),
        ("born_at", 1.7e308),
        ("heart.shimmer", -1.7e308),
        ("magi.remarks.0.voice", "zz"),
        ("speech.latest.follows.0.strength", 2),
        ("inner.thought.steps.0.step", "zz"),
        ("inner.thought.steps.0.time", 1.7e308),
        ("inner.thought.percepts.0.specialist", "zz"),
        ("inner.thought.voices.0.confidence", -3),
        ("inner.knowledge.entries.e.kind", "zz"),
        ("inner.episodes.jamais-vu.words", []),
        ("inner.episodes.jamais-vu.since", -1.7e308),
        ("inner.episodes.jamais-vu.levels.confidence after", 2),
        ("inner.running.sleep.entropy.target", 2),
        ("inner.supply.costs.0.value", -3),
        ("inner.supply.scents.0.value", 2),
        ("inner.supply.current.travelled", 1.7e308),
    ],
)
def test_a_base_state_that_no_viewer_could_draw_is_refused(rich_base, path, value):
    assert thaw(rich_base).position == rich_base.position
    with pytest.raises(BardoError, match="damaged"):
        thaw(replace(rich_base, state=changed(rich_base, path, value)))


def test_the_cathedral_stands_without_the_values_that_redaction_took(rich_base):
    redacted = BaseStateRedactor(Patterns([r"7\.5"]), {}, str).redact(rich_base)
    assert streams_of(thaw(rich_base)).market == {"price": [7.5]}
    assert streams_of(thaw(redacted)).market == {}


def with_numbers(value, number):
    if isinstance(value, dict):
        return {key: with_numbers(inner, number) for key, inner in value.items()}
    return number if isinstance(value, float) else value


@pytest.mark.parametrize("number", [-1.7e308, -1.0, 0.0, 1.0, 1.7e308])
def test_what_the_most_extreme_events_leave_is_never_taken_for_damage(number):
    examples = [event for event in fuzz_targets.example_events() if isinstance(event, dict)]
    assert len(examples) > 100
    for event in examples:
        fuzz_targets.events(jsonl(with_numbers(event, number) | {"timestamp": None}))


def test_the_viewer_knows_every_kind_of_entry_that_a_state_may_hold():
    assert KINDS.keys() == set(LORE_KINDS)


@pytest.mark.parametrize("path", ["magi.votes.casper.time", "inner.running.sleep.wakes_at"])
def test_an_easing_that_is_asked_about_its_past_does_not_overflow(path):
    asleep = {"type": "dream.start"}, {"type": "consciousness.entropy_spike", "entropy": 0.5}
    events = {"type": "heartbeat.tick", "tier": "T1"}, *asleep
    votes = [vote(voice, "hold") for voice in ("melchior", "balthasar", "casper")]
    life = Life(*enumerate([*events, *votes, decision("x"), votes[-1]]))
    base = life.recorder.archive.opening("golem", START + 9)
    state = thaw(replace(base, state=changed(base, path, 1)))
    seen = sample(state, state.time + 1)
    assert sum(seen.magi.layout.values()) == pytest.approx(1) and 0 <= seen.tenor.entropy <= 1


def test_a_history_whose_positions_no_log_could_hold_is_refused(base):
    [*_, cue] = history_of(base)
    with pytest.raises(BardoError, match="damaged"):
        history_of(replace(base, history=msgspec.json.encode([replace(cue, position=2**63)])))


@pytest.mark.parametrize("stored", [b'{"golem":"\xff"}', b"[" * 100_000], ids=["bytes", "depth"])
def test_a_base_state_that_is_not_json_is_refused(base, stored):
    for read in (thaw, history_of):
        with pytest.raises(BardoError, match="damaged"):
            read(replace(base, state=stored, history=stored))


@pytest.mark.parametrize("missing", [2**63, 2**62, -(2**63)])
def test_an_absurd_count_of_missing_events_does_not_stop_the_daemon(missing):
    origin = wire.Origin("runtime", "name", [wire.Tag(missing=missing)] * 2)
    events = [(START, msgspec.json.encode(decision("x")))] * 2
    fuzz_targets.batches(wire.pack(wire.Batch("run", 1, START, events, origin=origin)))
