"""One series for each subsystem: its changes from tick to tick, with its trend taken out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_daemon.golem.senses import subsystems
from bardo_daemon.golem.senses.subsystems import Sample

Array = NDArray[np.float64]

_LEAST_READINGS = 8
_LEAST_ACTIVE_TICKS = 3
_TREND_DEGREE = 3
# Below these shares, of its size and of its movement about a line, what is left is not its own.
_ROUNDING = 1e-9
_UNEXPLAINED = 0.02

MEANINGS = {
    subsystems.ERROR: "the tick's prediction error",
    subsystems.RESIDUAL: "the size of the last resolved prediction's residual",
    subsystems.MOOD: "the mood (PAD), along the axis on which it moves most",
    subsystems.CLOCKS: "the mean of the clocks, or the vitality where only that is sent",
    subsystems.DREAMS: "dream events in the tick, each weighted by any confidence",
    subsystems.GRIMOIRE: "grimoire events in the tick, each weighted by any confidence",
    subsystems.SAFETY: "permit and risk events in the tick, of which a refusal counts double",
    subsystems.COORDINATION: "clade and pheromone events in the tick, weighted by any strength",
}
# Of a subsystem's channels, the first that varies is used.
CHANNELS = {
    "Oracle": (subsystems.ERROR, subsystems.RESIDUAL),
    "Daimon": (subsystems.MOOD,),
    "Mortality": (subsystems.CLOCKS,),
    "Dreams": (subsystems.DREAMS,),
    "Grimoire": (subsystems.GRIMOIRE,),
    "Safety": (subsystems.SAFETY,),
    "Coordination": (subsystems.COORDINATION,),
}


class ChannelSeries(NamedTuple):
    """A series holds one channel's changes from tick to tick."""

    channel: int
    # With a mean of 0 and a variance of 1. There is one fewer than there are samples.
    changes: Array
    positions: list[int]


def courses(samples: list[Sample]) -> tuple[dict[str, ChannelSeries], dict[str, str]]:
    """Give the subsystems that vary, and why each of the others is left out."""
    found = {}
    left_out = {}
    for name, channels in CHANNELS.items():
        tried = [_course(samples, channel) for channel in channels]
        if usable := [one for one in tried if isinstance(one, ChannelSeries)]:
            found[name] = usable[0]
        else:
            left_out[name] = next((str(why) for why in tried if why != "silent"), "silent")
    return found, left_out


def _course(samples: list[Sample], channel: int) -> ChannelSeries | str:
    traces = {n: trace for n, sample in enumerate(samples) if (trace := sample.trace(channel))}
    is_activity = channel >= subsystems.DREAMS
    if len(traces) < (_LEAST_ACTIVE_TICKS if is_activity else _LEAST_READINGS):
        return "too rare" if traces else "silent"
    # No event means no activity; but a level that was not reported is not known.
    known = np.arange(len(samples)) if is_activity else np.array([*traces])
    values = np.array([traces[n].values if n in traces else [0.0] for n in known.tolist()])
    values /= np.abs(values).max() or 1.0
    if np.ptp(values, axis=0).max() <= _ROUNDING:
        return "constant"
    about_line, changes = (_changes(known, values, len(samples), n) for n in (1, _TREND_DEGREE))
    if changes.std() <= _ROUNDING or changes.var() < _UNEXPLAINED * about_line.var():
        return "only a trend"
    axis = np.linalg.eigh(changes.T @ changes).eigenvectors[:, -1]
    series = changes @ (axis * np.sign(axis[np.abs(axis).argmax()]))
    positions = [position for trace in traces.values() for position in trace.positions]
    return ChannelSeries(channel, series / series.std(), positions)


def _changes(known: NDArray[np.int_], values: Array, count: int, degree: int) -> Array:
    """The trend goes first, or two that drift and report on the same ticks would jump together."""
    basis = np.vander(np.interp(known, known[[0, -1]], (-1, 1)), degree + 1)
    about_trend = values - basis @ np.linalg.lstsq(basis, values)[0]
    latest = np.maximum(np.searchsorted(known, np.arange(count), side="right") - 1, 0)
    changes = np.diff(about_trend[latest], axis=0)
    return np.asarray(changes - changes.mean(axis=0))
