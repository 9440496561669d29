"""Times, durations and speeds as people type them."""

import contextlib
import math
import re
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from bardo_proto.wire import GolemSummary

_UNITS_S = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_PART = r"(\d+\.?\d*|\.\d+)(ms|min|s|m|h|d)"
_DAY_S = 86_400
_LONGEST_S = 36_500 * _DAY_S
_TICK = re.compile(r"(?:tick[ :=]?|t|#)(\d{1,15})", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d.*")


class When(NamedTuple):
    """This is a moment as a person typed it, before it is placed on a Golem's timeline."""

    counted_from: Literal["start", "epoch", "end", "midnight", "tick"]
    # Seconds, or the tick.
    amount: float = 0.0

    def on(self, golem: GolemSummary, near: float | None = None) -> float:
        """A time of day means the one nearest to `near` that the log has. A tick needs the log."""
        if self.counted_from == "midnight":
            near = golem.now if near is None else near
            days = [self.amount + (near // _DAY_S + shift) * _DAY_S for shift in (-1, 0, 1)]
            return min(days, key=lambda t: (max(golem.start - t, t - golem.now, 0), abs(t - near)))
        if self.counted_from == "end":
            return max(golem.now - self.amount, golem.start)
        return round(self.amount + (golem.start if self.counted_from == "start" else 0), 6)


END = When("end")


def duration(text: str) -> float:
    written = text + "s" if text[-1:].isdigit() else text
    if not re.fullmatch(f"({_PART})+", written):
        raise ValueError(f"{text!r} is not a duration such as 90s, 5m or 1h30m")
    seconds = sum(float(amount) * _UNITS_S[unit] for amount, unit in re.findall(_PART, written))
    if seconds > _LONGEST_S:
        raise ValueError(f"{text!r} is longer than a century")
    return seconds


def iso_time(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        raise ValueError(f"{text!r} is not an ISO time such as 2023-08-17T21:30:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def when(text: str) -> When:
    text = text.strip()
    if text in ("start", "end", "now"):
        return When("start") if text == "start" else END
    if text.startswith(("+", "-")):
        return When("start" if text[0] == "+" else "end", duration(text[1:]))
    if tick := _TICK.fullmatch(text):
        return When("tick", int(tick[1]))
    try:
        if _TIME_OF_DAY.fullmatch(text):
            return When(
                "midnight", iso_time(f"1970-01-02T{'0' if text[1] == ':' else ''}{text}") % _DAY_S
            )
        return When("epoch", iso_time(text))
    except ValueError:
        raise ValueError(
            f"{text!r} is not a time: give +90s, -5m, 21:30, 2023-08-17T21:30:00Z, tick:120 or end"
        ) from None


def speed(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < (value := float(text.strip().rstrip("x×"))) < math.inf:
            return value
    raise ValueError("the speed must be a number above 0")


def as_typed(seconds: float) -> str:
    """Write a duration in the largest unit that divides it, as `duration` reads it."""
    units = ("d", 86_400), ("h", 3600), ("m", 60)
    unit, size = next(((u, s) for u, s in units if seconds and not seconds % s), ("s", 1))
    return f"{seconds / size:.10g}{unit}"
