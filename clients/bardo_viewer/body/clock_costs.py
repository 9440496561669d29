"""What failing clocks cost: economic takes space, epistemic takes text, stochastic stability."""

from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.paint.caching import cached

# Between the rows, values are interpolated.
_CLOCK = (0.0, 0.1, 0.3, 0.5, 0.7, 1.0)
_MARGIN_COLUMNS = (14, 10, 6, 4, 2, 1)
# At the end a wide terminal gives up more, so that what is left is a narrow strip on any.
_MARGIN_SHARE = (0.3, 0.24, 0, 0, 0, 0)
_LEGIBLE_FROM = 0.8
_CORRUPTING_CLOCK = (*_CLOCK[:-1], _LEGIBLE_FROM)
_CORRUPT_SHARE = (1 / 3, 1 / 5, 1 / 30, 1 / 80, 1 / 200, 0)
_GLITCHES_PER_S = (3.5, 2.5, 1 / 5, 1 / 15, 1 / 60, 0)
_CONTAMINATES_BELOW = 0.3
_COMPOUNDS_BELOW = 0.1
_RUN_DECAYS_BELOW = 0.25
_FORGETS_BELOW = 0.4


def between(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Interpolate linearly. For one value it is several times quicker than numpy's."""
    at = bisect(xs, x)
    if not 0 < at < len(xs):
        return ys[-1 if at else 0]
    return ys[at - 1] + (ys[at] - ys[at - 1]) * ((x - xs[at - 1]) / (xs[at] - xs[at - 1]))


@cached(2)
def _margins(width: int) -> list[float]:
    return [max(n, share * width) for n, share in zip(_MARGIN_COLUMNS, _MARGIN_SHARE, strict=True)]


class ClockCosts(NamedTuple):
    """These are the clocks as the picture feels them. An absent clock costs nothing."""

    economic: float = 1.0
    epistemic: float = 1.0
    stochastic: float = 1.0
    contamination: float = 0.0
    # This follows the epistemic clock as reported, so no other clock can take a word.
    spares_words: bool = True

    def of_a_run(self) -> "ClockCosts":
        """A window or a budget is there to be used, so it costs nothing until it is nearly gone."""
        economic, epistemic = (min(left / _RUN_DECAYS_BELOW, 1.0) for left in self[:2])
        return self._replace(economic=economic, epistemic=epistemic, spares_words=True)

    def margin(self, width: int) -> int:
        return round(between(self.economic, _CLOCK, _margins(width)))

    @property
    def corrupt_share(self) -> float:
        """Poverty, too, corrupts glyphs once the clocks infect each other."""
        share = between(self.epistemic, _CORRUPTING_CLOCK, _CORRUPT_SHARE)
        if self.contamination:
            poverty = between(self.economic, _CORRUPTING_CLOCK, _CORRUPT_SHARE)
            share += 0.12 * self.contamination * poverty
        return share

    @property
    def text_clock(self) -> float:
        """This is the epistemic clock as the words feel it."""
        return 1.0 if self.spares_words else self.epistemic

    @property
    def forgotten_share(self) -> float:
        """The Golem cannot call this share of its memories to mind."""
        lost = (_FORGETS_BELOW - self.text_clock) * 10
        return coarse(min(lost, 1), 16) if lost > 0 else 0.0

    @property
    def glitches_per_s(self) -> float:
        return between(self.stochastic, _CLOCK, _GLITCHES_PER_S)

    @property
    def broken_bones(self) -> float:
        """This share of the frame is missing: uncertain knowledge makes uncertain borders."""
        unsure = self.contamination * max(0.7 - self.epistemic, 0) * 0.4
        return unsure + max(0.3 - self.stochastic, 0)

    @property
    def unsure_of_credit(self) -> float:
        return self.contamination * (1 - self.stochastic)


def clock_costs_of(seen: Snapshot) -> ClockCosts:
    if seen.life == "dead":  # nothing is left to fail
        return ClockCosts()
    vitality = 1.0 if seen.vitality is None else seen.vitality
    clocks = seen.clocks.economic, seen.clocks.epistemic, seen.clocks.stochastic
    spares_words = clocks[1] is None or clocks[1] >= _LEGIBLE_FROM
    if vitality >= _CONTAMINATES_BELOW:
        economic, epistemic, stochastic = [1.0 if clock is None else clock for clock in clocks]
        return ClockCosts(economic, epistemic, stochastic, 0.0, spares_words)
    contamination = (_CONTAMINATES_BELOW - vitality) / (_CONTAMINATES_BELOW - _COMPOUNDS_BELOW)
    compounding = max(1 - vitality / _COMPOUNDS_BELOW, 0.0)
    economic, epistemic, stochastic = (
        1.0 if clock is None else clock - compounding * max(clock - _COMPOUNDS_BELOW, 0)
        for clock in clocks
    )
    return ClockCosts(economic, epistemic, stochastic, min(contamination, 1), spares_words)
