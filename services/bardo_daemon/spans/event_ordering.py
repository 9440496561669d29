"""Spans' events are put in order, on a timeline that never goes back."""

import time
from collections.abc import Iterator

from bardo_daemon.spans.reading import ReadSpan

# Live, a span that is this far out of step was dated by a clock that cannot be believed.
_MAX_AHEAD_S = 1.0
_MAX_BEHIND_S = 60.0


class GolemTimeline:
    """The timeline gives each of one Golem's events its time."""

    def __init__(self, latest: float = 0.0) -> None:
        self.time = latest
        self._heard_at = time.monotonic()

    def place(self, own: float, now: float | None, is_end: bool) -> float:
        """A beginning that is heard of late takes the latest time."""
        if now is not None and is_end and own < self.time - _MAX_BEHIND_S:
            own = min(self.time + time.monotonic() - self._heard_at, now)
        if own > self.time:
            self.time = round(own, 6)
            self._heard_at = time.monotonic()
        return self.time


def bring_back(spans: list[ReadSpan], now: float) -> None:
    """A span cannot end after it is heard, and one that did would stop its Golem's time until then.

    Those of one process move together, so that they keep their spacing.
    """
    now_ns = round(now * 1e9)
    latest = dict[object, int]()
    early = [one for one in spans if one.span.end_ns / 1e9 > now + _MAX_AHEAD_S]
    for one in early:
        process = one.node.service, one.node.process
        latest[process] = max(latest.get(process, 0), one.span.end_ns)
    for one in early:
        reach = one.span.end_ns + round(_MAX_BEHIND_S * 1e9)
        one.ahead_ns = min(latest[one.node.service, one.node.process], reach) - now_ns


def in_order(spans: list[ReadSpan], depths: list[int]) -> Iterator[tuple[ReadSpan, float, bool]]:
    """Yield each span's beginning and end, with its time and whether it is the end.

    At one instant, ends come before beginnings, and children end before their parents.
    """
    moments = []
    for number, (one, depth) in enumerate(zip(spans, depths, strict=True)):
        start, end = one.span.start_ns - one.ahead_ns, one.span.end_ns - one.ahead_ns
        moments.append((start, 1, depth, number, False))
        moments.append((end, 2 if start == end else 0, -depth, number, True))
    for at_ns, _, _, number, is_end in sorted(moments):
        yield spans[number], at_ns / 1e9, is_end
