"""The table of handlers, and the steps that several of them take."""

from collections.abc import Callable
from typing import Any, TypeVar

from bardo_daemon.common.handler_table import HandlerTable, event_types
from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.ease import RATES_PER_S, Ease
from bardo_daemon.golem.heartbeat import ARRHYTHMIA_ABOVE_AROUSAL
from bardo_daemon.golem.senses import SenseChanges
from bardo_daemon.golem.signal_values import FAMILIES
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import bardo_additions, catalogue
from bardo_proto.model.cues import Cue, Notice

# The events that may begin or continue a decision.
Deciding = (
    bardo_additions.DecisionMade
    | bardo_additions.DecisionToken
    | bardo_additions.DecisionReply
    | catalogue.InferenceEnd
)
_Handler = Callable[[GolemState, Any], Cue | None]
_H = TypeVar("_H", bound=_Handler)
HANDLERS = HandlerTable[_Handler]()
handles = HANDLERS.register
# After its handler, an event goes to each of these, which keep the inputs of the signals and
# watch for the Atlas's conditions. A sensor's notice counts if the row has no other cue.
SENSORS: dict[type, list[_Handler]] = {}


def senses(sensor: _H) -> _H:
    """Register a sensor for the types that annotate its `event`."""
    for kind in event_types(sensor):
        SENSORS.setdefault(kind, []).append(sensor)
    return sensor


def note_sense(state: GolemState, sense: str) -> None:
    """Call whenever what a signal reads of this sense has changed."""
    seen = state.senses.seen.get(sense)
    state.senses.seen[sense] = SenseChanges(
        seen.count + 1 if seen else 1, state.position, state.time
    )
    for family, recorded in state.recorded.items():
        if recorded.outdated_at is None and sense in FAMILIES[family].senses:
            recorded.outdated_at = state.time


def ease_to(state: GolemState, name: str, value: float) -> None:
    state.set_by[name] = state.position
    ease = state.eased.get(name)
    # At a Golem's first instant nothing has been shown yet that a value could ease from.
    if ease is None or state.time == state.start:
        state.eased[name] = Ease(value, value, state.time, RATES_PER_S[name])
    else:
        state.eased[name] = Ease(ease.at(state.time), value, state.time, ease.rate)


def notice(state: GolemState, topic: str, text: str, detail: object = None) -> Notice:
    if isinstance(detail, str) and detail:
        text = f"{text}: {safe_labels.phrase(detail)}"
    return Notice(position=state.position, time=state.time, topic=topic, text=text)


def update_rhythm(state: GolemState) -> None:
    arousal = state.eased.get("arousal")
    racing = arousal is not None and arousal.target > ARRHYTHMIA_ABOVE_AROUSAL
    state.heart = state.heart.with_rhythm(racing or state.phase == "terminal", state.time)


def pace(state: GolemState) -> float:
    """Give a factor on the rate of transitions: half when dormant, and double when racing."""
    arousal = state.eased.get("arousal")
    return float(2**arousal.target) if arousal else 1.0


def note_change(state: GolemState, name: str, before: str | None, now: str | None) -> None:
    state.set_by[name] = state.position
    if before is not None and before != now:
        state.earlier[name] = before, state.time
