"""Market observations, and signals that the agent reports itself."""

import contextlib
import math

from bardo_daemon.golem.rules.handler_registry import note_sense, senses
from bardo_daemon.golem.senses import market
from bardo_daemon.golem.signal_values import SignalValue
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import bardo_additions, catalogue, consciousness
from bardo_proto.model.signals import BURST_NATS, SIGNALS, slug
from bardo_proto.text import safe_text

_BETTI = ("betti-0", "betti-1", "betti-2")
_LARGEST = 1e100
_TRAIL = 48
# Each signal under its label and its technical term, and under the runtime's name for it.
_NAMES = {
    **{slug(name): key for key, signal in SIGNALS.items() for name in (key, signal.term)},
    **{name: name for name in _BETTI},
    "topology-signal": "structure-change-rate",
    "contradiction-dimension": "consistency-detector",
    "phi-score": "coherence",
}


@senses
def _observe(state: GolemState, event: bardo_additions.MarketValues) -> None:
    named = sorted(event.values.items())
    if len(named) > market.MAX_FEATURES:
        named.sort(key=lambda item: item[0].lower() not in market.PRICE_NAMES)
    values = {
        safe_text(name, market.MAX_NAME_CHARS): value
        for name, value in named[: market.MAX_FEATURES]
        if abs(value) < _LARGEST
    }
    if values:
        kept = state.senses.market.observations
        kept.append(market.Observation(state.position, state.time, values))
        del kept[: -market.KEPT]
        note_sense(state, "market")


@senses
def _cortical(state: GolemState, event: catalogue.CorticalSignalUpdated) -> None:
    name = _NAMES.get(slug(event.signal_name or ""))
    value = math.nan
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        value = float(event.new_value)
    if name is None or not abs(value) < _LARGEST:
        return
    before = state.reported.get(name)
    _report(state, name, value, strikes=name == "belief-shift" and value > BURST_NATS)
    if name in _BETTI:
        count = sum(state.reported[betti].value for betti in _BETTI if betti in state.reported)
        cracks = name == "betti-0" and before is not None and before.value != value
        _report(state, "feature-count", count, strikes=cracks)


@senses
def _phi(state: GolemState, event: consciousness.PhiChanged) -> None:
    _report(state, "coherence", event.new, strikes=False)


def _report(state: GolemState, name: str, value: float, strikes: bool) -> None:
    before = state.reported.get(name)
    previous = before.level(state.time, "reported").value if before else None
    struck = state.time if strikes else before.struck if before else None
    state.reported[name] = SignalValue(value, state.time, previous, struck)
    state.reported_trails[name] = [*state.reported_trails.get(name, [])[1 - _TRAIL :], value]
    state.set_by[name] = state.position
