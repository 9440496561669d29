"""A whole life's clocks in a bounded number of points, and the end that they point to."""

from msgspec import Struct, field

from bardo_proto.model.snapshot import CLOCKS, ChartPoint

_MAX_POINTS = 128
# The trend is read over this share of the life so far.
_TREND_SHARE = 0.25


class LifeChart(Struct):
    """The chart holds a whole life's clocks in a bounded number of points."""

    points: list[ChartPoint] = field(default_factory=list)
    step_s: float = 0.5


def record(chart: LifeChart, point: ChartPoint) -> None:
    """The last point is always the newest; it stays only if it is a step after the one before."""
    points = chart.points
    if len(points) >= 2 and points[-1].time - points[-2].time < chart.step_s:
        points.pop()
    points.append(point)
    if len(points) > _MAX_POINTS:
        chart.points = [*points[:-1:2], point]
        chart.step_s = 2 * (point.time - points[0].time) / _MAX_POINTS


def projected_end(chart: LifeChart) -> tuple[float, str] | None:
    """Say when the first clock reaches zero if each keeps its recent pace, and which one that
    is.
    """
    if len(chart.points) < 2:
        return None
    now = chart.points[-1]
    since = now.time - _TREND_SHARE * (now.time - chart.points[0].time)
    then = next(point for point in reversed(chart.points) if point.time <= since)
    ends = []
    for clock in CLOCKS:
        left = getattr(now, clock)
        before = getattr(then, clock)
        if (
            left is not None
            and before is not None
            and before - left > 1e-9
            and now.time > then.time
        ):
            ends.append((now.time + left * (now.time - then.time) / (before - left), clock))
    return min(ends, default=None)
