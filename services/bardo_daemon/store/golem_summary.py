"""What is known of a Golem without waking it."""

from msgspec import Struct

from bardo_daemon.golem.state import GolemState
from bardo_daemon.golem.vitals import Vitals, vitals_of


class HeadSummary(Struct, array_like=True):
    """A summary is what is known of a Golem without waking it."""

    vitals: Vitals
    heard_at: float
    position: int
    last_event: int
    events: int
    clamped: int
    face: str | None
    has_heir: bool

    @property
    def golem(self) -> str:
        return self.vitals.golem


def summary_of(state: GolemState) -> HeadSummary:
    counts = state.position, state.last_event, state.events, state.clamped
    face = state.face.current if state.face else None
    return HeadSummary(vitals_of(state), state.heard_at, *counts, face, state.has_heir)
