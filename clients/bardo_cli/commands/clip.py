"""Cutting out an incident."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from bardo_cli.arguments import options, privacy, ranges
from bardo_cli.output.printing import counted, destination, warn
from bardo_cli.output.suffixes import form_for
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events.timestamps import to_iso
from bardo_proto.wire.typed_times import When


@click.command()
@options.logs
@ranges.start
@ranges.end
@privacy.masking
@privacy.history
@options.output
@options.golem
@options.connect
def clip(
    logs: tuple[Path, ...],
    start: When | None,
    end: When | None,
    patterns: tuple[str, ...],
    keep_credentials: bool,
    with_history: bool,
    output: Path | None,
    golem: str | None,
    connect: str | None,
) -> None:
    """Cut a range into one small log that opens anywhere.

    It holds each Golem that has an event in the range, unless you name one, and no text from
    before the range. Credentials of well-known shapes are masked.
    """
    from bardo_cli.arguments.logs import open_log
    from bardo_daemon.share.clip import write_clip

    events: Counter[str] = Counter()
    openings: list[wire.BaseState] = []

    def counting(items: Iterable[wire.Item]) -> Iterator[wire.Item]:
        for item in items:
            events[item.golem] += isinstance(item, wire.Row) and item.source_kind != "derived"
            if isinstance(item, wire.BaseState):
                openings.append(item)
            yield item

    if output is None:
        raise BardoError("say where the clip goes: add --output incident.bardo")
    with (
        destination(output, logs, private=True) as file,
        open_log(logs, golem, connect, needs_body=False) as opened,
    ):
        form_for(output, {"log": "bardo"})
        if file.isatty():
            raise BardoError("a clip is not for the terminal: add --output incident.bardo")
        private = privacy.Privacy(patterns, keep_credentials, with_history)
        cut = private.narrowed(ranges.range_of(opened, ranges.golems_of(opened, golem), start, end))
        write_clip(counting(private.items_of(cut, "Cutting")), file)
    since, until = map(to_iso, cut.span)
    held = f"{counted(events.total(), 'event')} of {counted(len(events), 'Golem')}"
    warn(f"{'standard output' if str(output) == '-' else output}: {held}, {since} to {until}")
    if len(events) > 1 and (quiet := [name for name, count in events.items() if not count]):
        names = ", ".join(quiet[:10]) + " …" * (len(quiet) > 10)
        warn(f"quiet in this range, but included: {names}; --golem keeps one alone")
    if with_history and (earlier := _earlier_data(openings)):
        warn(f"from before the range, it also holds {earlier}")


def _earlier_data(openings: list[wire.BaseState]) -> str | None:
    from bardo_daemon.store.base_state import history_of, thaw

    events = entries = observations = 0
    for base in openings:
        state = thaw(base)
        events = events + state.events
        entries = entries + len(history_of(base))
        observations += len(state.senses.market.observations)
    if not events:
        return None
    return (
        f"{counted(entries, 'history entry', 'history entries')}, "
        f"{counted(observations, 'market observation')}, "
        "and any recent readings, markers, votes and causes"
    )
