"""How a Golem stands just after an event: the targets, with no easing."""

from typing import Any, NamedTuple

from bardo_daemon.golem.run_state import is_lost
from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S
from bardo_daemon.golem.state import GolemState
from bardo_proto.events.runs import Earlier
from bardo_proto.model.runs import Run
from bardo_proto.model.snapshot import CLOCKS, Life


class RunNews(NamedTuple):
    """This is a run just after an event, with how it was before and the call that was touched."""

    run: Run
    was: Earlier | None = None
    call: dict[str, Any] | None = None


class Vitals(NamedTuple):
    """Vitals say how a Golem stands just after an event, with no easing."""

    golem: str
    time: float
    life: Life
    phase: str | None
    # The three clocks and vitality, where they are not absent.
    levels: dict[str, float]
    event: bytes | None
    # This many of the Golem's events have come so far.
    events: int = 0
    # All its runs have ended or wait for a person, so silence is no alarm.
    is_at_rest: bool = False
    # It is read from a coding agent's transcript, perhaps long after that was written.
    is_transcript: bool = False
    news: RunNews | None = None


def vitals_of(state: GolemState, event: bytes | None = None) -> Vitals:
    levels = {
        name: state.eased[name].target for name in (*CLOCKS, "vitality") if name in state.eased
    }
    runs = state.work.runs
    rests = state.has_exited or (
        bool(runs)
        and state.is_appraised
        and all(run.is_at_rest or is_lost(run, state.time, DEFAULT_SILENCE_S) for run in runs)
    )
    where = state.golem, state.time
    is_transcript = bool(runs and runs[-1].client)
    return Vitals(
        *where, state.life, state.phase, levels, event, state.events, rests, is_transcript
    )
