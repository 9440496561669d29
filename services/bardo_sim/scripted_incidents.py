"""What a scenario has happen to a Golem, besides its market and its clocks."""

from typing import NamedTuple


class Story(NamedTuple):
    """A story is what happens to a Golem besides its market and its clocks."""

    # This many of its first ticks are already past when a paced run begins.
    prelude_ticks: int = 0
    # The ticks in which its market feed is down.
    outage: range = range(0)
    # The ticks at which it falls asleep.
    bedtimes: range = range(0)
    # The tick at which its owner restores its credit.
    rescued_at: int | None = None
    # It inherits warnings from this many dead ancestors.
    generation: int = 0
    # How often each inherited entry had been retrieved before it was born.
    seasoning: int = 0
    # Regimes for which it inherits no entry and no skill.
    uncharted: tuple[str, ...] = ()
    # After this many bad outcomes in a row, it turns to its own reasoning.
    doubts_after: int = 4
    # Whether it marks each decision with a pheromone, of threat or of opportunity.
    leaves_scent: bool = False
    # Without its own figure, the daemon works out Φ.
    reports_phi: bool = True
    # Regimes that come first, each for a number of ticks.
    opening: tuple[tuple[str, int], ...] = ()
