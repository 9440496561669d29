"""What `clip`, `export` and `report` share: the range that they take."""

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

import click

from bardo_cli.output.printing import warn
from bardo_cli.output.progress import progress
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events.timestamps import to_iso
from bardo_proto.wire.typed_times import END, When, when

if TYPE_CHECKING:
    from bardo_cli.arguments.logs import OpenLog
    from bardo_daemon.share.log_range import LogRange

_I = TypeVar("_I", bound=wire.Item)

start = click.option(
    "--from", "start", type=when, metavar="T", help="Where to begin, written like --at."
)
end = click.option("--to", "end", type=when, metavar="T", help="Where to end; it is included.")


def range_of(
    opened: "OpenLog", golems: list[wire.GolemSummary], start: When | None, end: When | None
) -> "LogRange":
    """Give one range for all the Golems. Times that depend on a Golem are those of the first."""
    from bardo_daemon.share.log_range import LogRange

    bounds = None if start == when("start") else start, None if end == END else end
    if not golems:
        raise BardoError("the log has no events yet")
    if len(golems) > 1 and any(bound and bound.counted_from != "epoch" for bound in bounds):
        warn(f"--from and --to are counted on the timeline of {golems[0].name}")
    since, until = (
        otherwise if bound is None else opened.time_of(bound, golems[0])
        for bound, otherwise in zip(bounds, (-math.inf, math.inf), strict=True)
    )
    first, last = min(golem.start for golem in golems), max(golem.now for golem in golems)
    if since > until:
        raise BardoError(f"the range is reversed: --from is {since - until:g} s after --to")
    if since == until:
        raise BardoError("the range is empty: --from and --to are the same moment")
    if since > last or until < first:
        raise BardoError(f"the range is empty: the log runs from {to_iso(first)} to {to_iso(last)}")
    return LogRange(opened.ask, [golem for golem in golems if golem.start <= until], since, until)


def golems_of(opened: "OpenLog", name: str | None) -> list[wire.GolemSummary]:
    return opened.status().golems if name is None else [opened.choose(name)]


def with_progress(items: Iterable[_I], cut: "LogRange", doing: str) -> Iterator[_I]:
    since, until = cut.span
    with progress(doing, until - since) as advance_to:
        for index, item in enumerate(items):
            if index % 256 == 0:
                advance_to(max(item.time - since, 0))
            yield item
