"""This command reports on runs, or on a Golem's life."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from bardo_cli.arguments import options, privacy, ranges, run_choice
from bardo_cli.output.printing import check_destination, destination, warn
from bardo_cli.output.suffixes import form_for
from bardo_cli.reports.document import Document, clock_time
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.text import safe_json, safe_text
from bardo_proto.transport.client import all_runs
from bardo_proto.wire.typed_times import When

if TYPE_CHECKING:
    from bardo_cli.arguments.logs import OpenLog
    from bardo_cli.reports.run_reports import Figures, RunReporter

_FORMS = {"text": "txt", "html": "html htm", "markdown": "md markdown", "json": "json"}


def how_many(text: str) -> int:
    if text != "all" and not text.isdecimal():
        raise ValueError(f"{text!r} is neither a count nor `all`")
    return sys.maxsize if text == "all" else int(text)


@click.command()
@options.logs
@run_choice.since
@click.option("--run", "wanted", metavar="ID", help="One run, with its transcript.")
@click.option("--compare", "other", metavar="ID", help="Show where that run and this diverge.")
@click.option(
    "--format",
    "form",
    type=click.Choice([*_FORMS]),
    help="By default as the output's suffix says, or else text.",
)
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
    since: When | None,
    wanted: str | None,
    other: str | None,
    form: str | None,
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
    """Sum up runs, or a Golem's life, as text or as a page to share.

    --since gives a digest of all runs, and --run covers one. A Golem that reports its own feelings
    has a report on its life, or on the range from --from to --to.
    """
    from bardo_cli.arguments.logs import open_log

    check_destination(output, logs)
    form = form_for(output, _FORMS, "json" if as_json else form)
    if other and not wanted:
        raise click.UsageError("--compare needs the other run too: add --run ID")
    if (since or wanted) and (start or end):
        raise click.UsageError("--from and --to are for a life: with runs, use --since")
    private = privacy.Privacy(patterns, keep_credentials)
    with destination(output, logs) as file, open_log(logs, golem, connect) as opened:
        is_of_a_life = form == "json" or start or end or not _is_derived(opened, golem)
        if is_of_a_life and not (since or wanted):
            file.writelines(_on_life(opened, golem, (start, end), private, listed, form))
            return
        from bardo_cli.reports.run_reports import RunReporter

        name = golem and opened.choose(golem).name
        began = since and run_choice.start_of(opened, since, name, is_file=bool(logs))
        reporter = RunReporter(opened.ask, secrets := private.compiled(), form, began)
        document, figures = _on_runs(opened, reporter, wire.GetRuns(name, began), wanted, other)
        if form == "json":
            file.write(safe_json(msgspec.json.format(msgspec.json.encode(figures))) + b"\n")
        else:
            file.writelines(_written(document, form, file.isatty()))
    privacy.tell_of_matches(secrets)
    if form == "html" and document.stories and not wanted:
        warn(f"it holds the transcripts of {', '.join(one.name for one in document.stories)}")


def _is_derived(opened: "OpenLog", name: str | None) -> bool:
    golem = next((one for one in opened.status().golems if name in (None, one.name)), None)
    state = golem and opened.ask(wire.GetState(golem.name, golem.now))
    return isinstance(state, wire.State) and state.snapshot.derived_run is not None


def _on_runs(
    opened: "OpenLog",
    reporter: "RunReporter",
    query: wire.GetRuns,
    wanted: str | None,
    other: str | None,
) -> tuple[Document, "Figures"]:
    listed = [*all_runs(opened.ask, query)]
    if not listed:
        since = f" since {clock_time(query.since)}" if query.since else ""
        raise BardoError(f"the range is empty: no run was heard{since}")
    if wanted is None:
        return reporter.on_many(listed)
    chosen = run_choice.one_named(listed, wanted)
    if other is None:
        return reporter.on_one(chosen)
    return reporter.on_two(chosen, run_choice.one_named(listed, other))


def _on_life(
    opened: "OpenLog",
    golem: str | None,
    bounds: tuple[When | None, When | None],
    private: privacy.Privacy,
    most_decisions: int,
    form: str,
) -> Iterable[bytes]:
    from bardo_cli.reports.life_report import life_report

    cut = ranges.range_of(opened, [opened.choose(golem)], *bounds)
    report = life_report(cut, private, most_decisions, form == "json")
    if form in ("text", "json"):
        return report
    title, subtitle, rest = b"".join(report).decode().split("\n", 2)
    return _written(Document(title, subtitle, laid_out=rest.strip("\n")), form, False)


def _written(document: Document, form: str, is_terminal: bool) -> Iterable[bytes]:
    if form == "html":
        from bardo_cli.reports.as_page import page_of

        return [page_of(document).lstrip().encode()]
    from bardo_cli.output.tables import terminal_columns
    from bardo_cli.reports import as_markdown, as_text

    if form == "markdown":
        lines = as_markdown.lines_of(document)
    else:
        lines = as_text.lines_of(document, terminal_columns() if is_terminal else None)
    return (f"{safe_text(line)}\n".encode() for line in lines)
