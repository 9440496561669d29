"""A life or a range, summed up."""

import contextlib
import sys
from pathlib import Path

import click
from msgspec.structs import replace

from bardo_cli.arguments import options, privacy, ranges
from bardo_cli.output.printing import destination
from bardo_proto.wire.typed_times import When


def how_many(text: str) -> int:
    if text != "all" and not text.isdecimal():
        raise ValueError(f"{text!r} is neither a count nor `all`")
    return sys.maxsize if text == "all" else int(text)


@click.command()
@options.logs
@ranges.start
@ranges.end
@click.option("--json", "as_json", is_flag=True, help="The same figures, for a program.")
@click.option(
    "--decisions",
    "listed",
    type=how_many,
    default="20",
    metavar="N|all",
    show_default=True,
    help="How many of the latest decisions to list.",
)
@privacy.masking
@options.output
@options.golem
@options.connect
def report(
    logs: tuple[Path, ...],
    start: When | None,
    end: When | None,
    as_json: bool,
    listed: int,
    patterns: tuple[str, ...],
    keep_credentials: bool,
    output: Path | None,
    golem: str | None,
    connect: str | None,
) -> None:
    """Sum up a Golem's life, or a range of it: phases, moods, decisions and death."""
    from bardo_cli.arguments.logs import open_log
    from bardo_cli.output import report_json, report_text
    from bardo_daemon.share.decision_list import DecisionList
    from bardo_daemon.share.life_summary import RangeSummary
    from bardo_daemon.store.base_state import thaw

    with destination(output, logs) as file, contextlib.closing(DecisionList()) as ledger:
        with open_log(logs, golem, connect) as opened:
            chosen = opened.choose(golem)
            cut = ranges.range_of(opened, [chosen], start, end)
            redactor = privacy.Privacy(patterns, keep_credentials).redactor_for(cut)
            base = redactor.redact(replace(cut.base(chosen), history=b"[]"))
            bookmarks = [*map(redactor.redact, cut.bookmarks())]
            summary = RangeSummary(thaw(base), max(cut.start, chosen.start), ledger)
            rows = ranges.with_progress(cut.rows(chosen, base.position), cut, "Summing up")
            summary.read(map(redactor.redact, rows), min(cut.end, chosen.now))
        tally = ledger.tally()
        omitted = max(tally.count - listed, 0)
        figures = report_json.figures(base.golem, summary, tally, omitted, bookmarks)
        decisions = map(report_json.decision, ledger.entries(omitted))
        as_json |= output is not None and output.suffix.lower() == ".json"
        write = report_json.write if as_json else report_text.write
        file.writelines(write(figures, decisions))
    privacy.tell_of_redaction(redactor)
