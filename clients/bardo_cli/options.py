"""Arguments that several commands share."""

import math
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

import click

from bardo_proto.events.decode import golem_name
from bardo_proto.wire import GolemSummary

_UNITS_S = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_PART = r"(\d+\.?\d*|\.\d+)(ms|min|s|m|h|d)"
_LONGEST_S = 36_500 * 86_400
MAX_SIDE = 999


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


def size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)[x×](\d+)", text.lower())
    if not found or not all(0 < int(side) <= MAX_SIDE for side in found.groups()):
        raise ValueError(f"{text!r} is not a size such as 120x40, with sides from 1 to {MAX_SIDE}")
    return int(found[1]), int(found[2])


def speed(text: str) -> float:
    value = float(text.rstrip("x×"))
    if not 0 < value < math.inf:
        raise ValueError("the speed must be above 0")
    return value


_PATH = click.Path(path_type=Path, dir_okay=False)
log = click.argument("log", type=_PATH, required=False)
output = click.option("--output", "-o", type=_PATH, help="Write here, not to standard output.")
golem = click.option("--golem", type=golem_name, metavar="NAME", help="Which Golem.")
connect = click.option(
    "--connect", metavar="ADDR", help="Another daemon: its home, or ipc://SOCKET_DIRECTORY."
)
at = click.option(
    "--at",
    type=when,
    metavar="T",
    help="+90s from the start, an ISO time (UTC unless zoned), or end.",
)
