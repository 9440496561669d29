"""Times and durations as people type them."""

import re
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from bardo_proto.wire import GolemSummary

_UNITS_S = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_PART = r"(\d+\.?\d*|\.\d+)(ms|min|s|m|h|d)"
_LONGEST_S = 36_500 * 86_400


class When(NamedTuple):
    counted_from: Literal["start", "epoch", "end"]
    seconds: float = 0.0

    def on(self, golem: GolemSummary) -> float:
        if self.counted_from == "end":
            return golem.now
        return round(self.seconds + (golem.start if self.counted_from == "start" else 0), 6)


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
    if text in ("start", "end"):
        return END if text == "end" else When("start")
    if text.startswith("+"):
        return When("start", duration(text[1:]))
    try:
        return When("epoch", iso_time(text))
    except ValueError as error:
        raise ValueError(f"{error}, nor `end`, nor a time from the start such as +90s") from None
