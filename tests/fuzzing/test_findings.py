"""Inputs with which fuzzing found a fault, each cut down to its cause."""

import msgspec
import pytest
from msgspec.structs import replace

from bardo_daemon.core.sample import sample
from bardo_daemon.store.base_state import history_of, thaw
from bardo_proto import wire
from bardo_proto.errors import BardoError
from benchmarks import fuzz_targets
from tests.support.logs import START, Life, clocks, decision, mood, vote

GONE = object()
COUNTS = """inner.survivals inner.recital.turns inner.running.fit.decisions inner.running.fit.over
inner.running.territory.sightings inner.running.sleep.dream.count inner.knowledge.unlisted
speech.latest.position speech.latest.first"""


def changed(base, path, value):
    *outer, name = path.split(".")
    part = fields = msgspec.json.decode(base.state)
    for key in outer:
        part = part[key]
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
