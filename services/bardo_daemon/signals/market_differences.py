"""Market observations as each feature's steps, from one observation of it to the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_daemon.golem.senses.market import MAX_FEATURES, PRICE_NAMES, Observation
from bardo_proto.model.explanation_pages import Plot, Series, Table, TableRow, number

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

TRAIL = 48
# A pause is a gap if it is longer than both: this many usual pauses, and this many seconds.
_GAP_PAUSES = 10
_GAP_S = 300.0
# A smaller change, as a share of the value, is rounding.
_ROUNDING = 1e-12


class Steps(NamedTuple):
    """These are one feature's steps, from each observation of it to the next."""

    feature: str
    # Changes of the logarithm if the feature is always positive, and otherwise plain changes.
    sizes: Floats
    is_relative: bool
    # The observations that each step leads from and to, as indices into the window.
    starts: Indices
    ends: Indices

    def count_through(self, index: int) -> int:
        return int(self.ends.searchsorted(index, "right"))

    def positions(self, window: list[Observation], first: int = 0) -> list[int]:
        used = np.union1d(self.starts[first:], self.ends[first:])
        return [window[index].position for index in used]


def steps_of(window: list[Observation], feature: str, only_positive: bool = False) -> Steps:
    """No step crosses a gap: a day's change is not to be judged as a minute's."""
    having = [i for i, seen in enumerate(window) if feature in seen.values]
    indices = np.array(
        [i for i in having if not only_positive or window[i].values[feature] > 0], np.intp
    )
    values = np.array([window[index].values[feature] for index in indices], float)
    pauses = np.diff([window[index].time for index in indices])
    is_relative = bool((values > 0).all())
    sizes = np.diff(np.log(values) if is_relative else values)
    sizes[np.abs(np.diff(values)) <= _ROUNDING * np.abs(values[1:])] = 0
    kept = pauses <= max(_GAP_PAUSES * float(np.median(pauses)) if len(pauses) else 0, _GAP_S)
    return Steps(feature, sizes[kept], is_relative, indices[:-1][kept], indices[1:][kept])


def all_steps(window: list[Observation]) -> list[Steps]:
    """Give the steps of the features that were seen last."""
    names = dict.fromkeys(name for seen in reversed(window) for name in seen.values)
    return [steps_of(window, name) for name in [*names][:MAX_FEATURES]]


def price_steps(window: list[Observation]) -> Steps | None:
    names = {name.lower(): name for seen in window for name in seen.values}
    name = next((names[price] for price in PRICE_NAMES if price in names), None)
    return steps_of(window, name, only_positive=True) if name else None


def trail_indices(window: list[Observation], is_wanted: bool) -> range:
    """Without a trail, the last two are still needed: the value, and the one before."""
    return range(len(window))[-(TRAIL if is_wanted else 2) :]


def part_number(part: str, count: int) -> int:
    if not 0 <= int(part) < count:
        raise LookupError(part)
    return int(part)


def history(title: str, unit: str, values: Sequence[float | None]) -> Plot:
    """The last value is that of the latest observation."""
    known = {i + 1.0 - len(values): v for i, v in enumerate(values) if v is not None}
    line = Series(unit, [*known], [*known.values()])
    return Plot(title, "line", [line], "observations before the latest", unit)


def step_table(
    title: str,
    window: list[Observation],
    steps: Steps,
    chosen: Sequence[int],
    more: dict[str, Floats] | None = None,
) -> Table:
    """Each row leads to the observation that ended a step. `more` has a value for every step."""
    more = more or {}
    rows = []
    for step in chosen:
        before = window[steps.starts[step]]
        after = window[steps.ends[step]]
        values = [before.values[steps.feature], after.values[steps.feature], steps.sizes[step]]
        cells = map(brief, [*values, *(column[step] for column in more.values())])
        rows.append(TableRow([str(after.position), *cells], f"tick/{after.position}"))
    change = "log change" if steps.is_relative else "change"
    return Table(title, ["event", "from", "to", change, *more], rows)


def brief(value: float) -> str:
    """An amount in wei would not fit a column."""
    return f"{value:.4g}" if abs(value) >= 1e9 else number(None if np.isnan(value) else value)
