"""Sorting events into the seven subsystems, one sample for each tick."""

from bardo_daemon.golem.mortality import counts_anew
from bardo_daemon.golem.rules.handler_registry import SENSORS, note_sense, senses
from bardo_daemon.golem.senses import subsystems
from bardo_daemon.golem.senses.subsystems import ChannelReading, Sample, Subsystems
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import bardo_additions, catalogue, older_runtime_spelling, rust_spelling
from bardo_proto.events.base import Spelled
from bardo_proto.events.registry import FLAT
from bardo_proto.model.snapshot import CLOCKS

# With neither heartbeats nor tick numbers, a sample lasts this long, or until a level repeats.
_UNTICKED_S = 10.0
# A level that repeats after this long shows that the ticks have stopped, and the agent has not.
_STALLED_S = 300.0
_LARGEST = 1e100
_REFUSALS = frozenset({"blocked", "expired"})
# Each subsystem's flat types by their prefixes, and its Rust payloads.
_ACTIVITY: dict[int, tuple[tuple[str, ...], tuple[type[Spelled], ...]]] = {
    subsystems.DREAMS: (
        ("dream.",),
        (
            rust_spelling.DreamStart,
            rust_spelling.DreamPhaseTransition,
            rust_spelling.DreamReplay,
            rust_spelling.DreamCounterfactual,
            rust_spelling.DreamConsolidation,
            rust_spelling.DreamComplete,
            rust_spelling.DreamHypothesis,
            rust_spelling.MicroConsolidation,
        ),
    ),
    subsystems.GRIMOIRE: (
        ("grimoire.",),
        (
            rust_spelling.KnowledgeDecayed,
            rust_spelling.WarningActivated,
            rust_spelling.CuratorCycleComplete,
            rust_spelling.GrimoireWarning,
        ),
    ),
    subsystems.SAFETY: (
        ("permit.",),
        (
            rust_spelling.PermitCreated,
            rust_spelling.PermitStateChange,
            rust_spelling.RiskAssessment,
        ),
    ),
    subsystems.COORDINATION: (
        ("coordination.", "clade."),
        (
            rust_spelling.CladeSyncComplete,
            rust_spelling.BloomUpdated,
            rust_spelling.PheromoneDeposited,
            rust_spelling.PheromoneRead,
            rust_spelling.CausalEdgePublished,
        ),
    ),
}
_WEIGHED_BY = ("confidence", "strength", "intensity", "utility", "quality_score")
# For each type: its channel, and the field that weighs it.
_COUNTED = {
    kind: (channel, next((name for name in _WEIGHED_BY if name in kind.__struct_fields__), None))
    for channel, (prefixes, payloads) in _ACTIVITY.items()
    for kind in (*payloads, *(kind for tag, kind in FLAT.items() if tag.startswith(prefixes)))
}


def _begin(state: GolemState) -> Sample:
    sense = state.senses.subsystems
    if sense.open:
        sense.samples.append(sense.open)
        del sense.samples[: -subsystems.KEPT]
        if counts_anew(sense.tick, state.tick):
            sense.samples.clear()  # a new life, in which everything jumps at once
        note_sense(state, "subsystems")
    sense.open = Sample(state.position, state.time)
    sense.tick = state.tick
    sense.has_beaten = False
    return sense.open


def _sample(state: GolemState, level: int | None = None) -> Sample:
    """Give the one to which the present event belongs."""
    sense = state.senses.subsystems
    sample = sense.open
    if sample is None or sense.tick != state.tick:
        return _begin(state)
    age_s = state.time - sample.time
    is_unticked = state.tick is None and not sense.has_beaten
    if is_unticked and age_s >= _UNTICKED_S:
        return _begin(state)
    if (is_unticked or age_s >= _STALLED_S) and level is not None and sample.trace(level):
        return _begin(state)
    return sample


def _set_level(state: GolemState, channel: int, values: list[float], positions: list[int]) -> None:
    sample = _sample(state, channel)
    if trace := sample.trace(channel):
        trace.values = values
        trace.positions = positions
    else:
        sample.traces.append(ChannelReading(channel, values, positions))


def _set_miss(state: GolemState, channel: int, miss: float | None) -> None:
    if miss is not None and abs(miss) < _LARGEST:
        _set_level(state, channel, [abs(miss)], [state.position])


@senses
def _booted(state: GolemState, event: catalogue.LifecycleBooted) -> None:
    if state.senses.subsystems.samples:
        note_sense(state, "subsystems")
    state.senses.subsystems = Subsystems()


@senses
def _beat(
    state: GolemState, event: catalogue.HeartbeatTick | older_runtime_spelling.HeartbeatSuppressed
) -> None:
    """A numbered tick may have begun before its heartbeat, and may beat once for each phase."""
    sense = state.senses.subsystems
    is_numbered = state.tick is not None and (event.tick is not None or not sense.has_beaten)
    if not (is_numbered and sense.open and sense.tick == state.tick):
        _begin(state)
    sense.has_beaten = True
    _set_miss(state, subsystems.ERROR, getattr(event, "pe", None))


@senses
def _market(state: GolemState, event: bardo_additions.MarketValues) -> None:
    """A tick in which no subsystem did anything is a sample too."""
    if event.tick is not None:
        _sample(state)


@senses
def _gate(state: GolemState, event: catalogue.HeartbeatTierSelected) -> None:
    _set_miss(state, subsystems.ERROR, event.pe)


@senses
def _resolved(
    state: GolemState, event: catalogue.PredictionResolved | rust_spelling.PredictionResolved
) -> None:
    miss = event.residual
    predicted = getattr(event, "predicted", None)
    actual = getattr(event, "actual", None)
    if miss is None and predicted is not None and actual is not None:
        miss = actual - predicted
    _set_miss(state, subsystems.RESIDUAL, miss)


@senses
def _mood(state: GolemState, event: catalogue.DaimonAppraisal) -> None:
    pad = [event.pleasure, event.arousal, event.dominance]
    _set_level(state, subsystems.MOOD, pad, [state.position])


@senses
def _clocks(state: GolemState, event: catalogue.VitalityUpdate) -> None:
    names = [name for name in CLOCKS if name in state.eased] or ["vitality"]
    mean = sum([state.eased[name].target for name in names]) / len(names)
    positions = sorted({state.set_by.get(name, state.position) for name in names})
    _set_level(state, subsystems.CLOCKS, [mean], positions)


def _count(state: GolemState, event: Spelled) -> None:
    channel, weighed_by = _COUNTED[type(event)]
    sample = _sample(state)
    if (trace := sample.trace(channel)) is None:
        sample.traces.append(trace := ChannelReading(channel, [0.0]))
    if len(trace.positions) < subsystems.MOST_COUNTED:
        given = getattr(event, weighed_by) if weighed_by else None
        weight = 1.0 if given is None else min(abs(given), 1.0)
        trace.values[0] += 2.0 if channel == subsystems.SAFETY and _refuses(event) else weight
        trace.positions.append(state.position)


def _refuses(event: Spelled) -> bool:
    if isinstance(event, rust_spelling.PermitStateChange):
        return (event.to or "").lower() in _REFUSALS
    return isinstance(event, catalogue.PermitBlocked | catalogue.PermitExpired)


for _kind in _COUNTED:
    SENSORS.setdefault(_kind, []).append(_count)
