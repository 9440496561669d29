"""What one tick has found, for the faculties that put it into words."""

from typing import NamedTuple

from bardo_sim.decision_memory import Echo


class Facts(NamedTuple):
    """The facts are what one tick has found."""

    tick: int
    tier: str
    price: float
    change: float
    # The same in ordinary moves, and how far it was from the forecast, in 0..1.
    move: float
    error: float
    forecast: float
    regime: str
    situation: str
    pleasure: float
    arousal: float
    stake: float
    credit: float
    ticks_left: float
    drawdown: float
    echo: Echo | None
    decides: bool
