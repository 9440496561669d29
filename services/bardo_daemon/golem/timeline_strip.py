"""A summary of a stretch of a Golem's rows. Two strips join into one, at any scale."""

from msgspec import Struct

from bardo_daemon.golem.state import GolemState
from bardo_proto.model.log_browsing import Feeling


class Standing(Struct, frozen=True, array_like=True, gc=False):
    """A standing holds where a state's mood and vitality are heading."""

    feeling: Feeling | None
    vitality: float | None
    phase: str | None
    dead: bool


class Strip(Struct, array_like=True, gc=False):
    """A strip sums up a stretch of one Golem's rows."""

    first: int
    last: int
    # When the last row came, and how things stood after it.
    time: float
    standing: Standing
    # Bits of `Notable`, and of the kinds of event.
    holds: int
    best: Feeling | None
    worst: Feeling | None
    weakest: float | None
    # Of the ticks that began in it.
    least_tick: int | None = None
    most_tick: int | None = None

    def join(self, other: "Strip") -> None:
        if other.last >= self.last:
            self.last = other.last
            self.time = other.time
            self.standing = other.standing
        if other.first < self.first:
            self.first = other.first
        self.holds |= other.holds
        self._widen(other.best, other.worst, other.weakest)
        self.count_ticks(other.least_tick, other.most_tick)

    def stand(self, now: Standing) -> None:
        self.standing = now
        self._widen(now.feeling, now.feeling, now.vitality)

    def _widen(self, best: Feeling | None, worst: Feeling | None, weakest: float | None) -> None:
        if best and (self.best is None or best.pleasure > self.best.pleasure):
            self.best = best
        if worst and (self.worst is None or worst.pleasure < self.worst.pleasure):
            self.worst = worst
        if weakest is not None and (self.weakest is None or weakest < self.weakest):
            self.weakest = weakest

    def count_ticks(self, least: int | None, most: int | None) -> None:
        if least is not None and (self.least_tick is None or least < self.least_tick):
            self.least_tick = least
        if most is not None and (self.most_tick is None or most > self.most_tick):
            self.most_tick = most


def standing_of(state: GolemState) -> Standing:
    pleasure = state.eased.get("pleasure")
    vitality = state.eased.get("vitality")
    feeling = None
    if pleasure and state.face:
        feeling = Feeling(pleasure.target, state.face.current, pleasure.since)
    level = vitality.target if vitality else None
    return Standing(feeling, level, state.phase, state.life == "dead")


def strip_of(state: GolemState, holds: int) -> Strip:
    """Make a strip for the one row that the state has just taken in."""
    now = standing_of(state)
    position = state.position
    extremes = now.feeling, now.feeling, now.vitality
    return Strip(position, position, state.time, now, holds, *extremes)
