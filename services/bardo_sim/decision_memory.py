"""What the Golem remembers of its past decisions."""

import math
from collections import deque
from typing import NamedTuple

_MOMENTS = 60
_RECORD_LENGTH = 5
_FAINTEST_RESEMBLANCE = 0.3


class RememberedTick(NamedTuple):
    """This is the shape of the market at one past tick."""

    tick: int
    # The last move and the trend, each in -1..1.
    shape: tuple[float, float]
    agitated: bool


class Echo(NamedTuple):
    """An echo is a remembered moment. What followed it is in ordinary moves."""

    tick: int
    resemblance: float
    followed: float

    @property
    def ending(self) -> str:
        return "rose" if self.followed > 0 else "sank" if self.followed < 0 else "stood still"


class TrackRecord(NamedTuple):
    """A record sums up what past decisions lost and made."""

    lost: int
    made: int


class Memory:
    """The memory keeps past decisions, and finds one like the present."""

    def __init__(self) -> None:
        self._past: deque[tuple[RememberedTick, float]] = deque(maxlen=_MOMENTS)

    def keep(self, moment: RememberedTick, followed: float) -> None:
        self._past.append((moment, followed))

    def echo(self, now: RememberedTick) -> Echo | None:
        """Give the moment most like this one, if any is like it."""
        if not self._past:
            return None
        then, followed = min(self._past, key=lambda past: math.dist(past[0].shape, now.shape))
        resemblance = math.exp(-2 * math.dist(then.shape, now.shape))
        if resemblance < _FAINTEST_RESEMBLANCE:
            return None
        return Echo(then.tick, resemblance, followed)

    def record(self, now: RememberedTick) -> TrackRecord:
        """Say how many of the last decisions made in this state were followed by a loss."""
        alike = [followed for then, followed in self._past if then.agitated == now.agitated]
        recent = alike[-_RECORD_LENGTH:]
        return TrackRecord(sum(followed < 0 for followed in recent), len(recent))
