"""These commands list runs, and the calls that they made."""

from collections.abc import Iterator
from pathlib import Path

import click

from bardo_cli.arguments import options, privacy, run_choice
from bardo_cli.output.durations import format_duration
from bardo_cli.output.printing import print_json, warn
from bardo_cli.output.run_json import call_json, run_json
from bardo_proto import wire
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.run_formatting import caveat_words, context_words, cost_words
from bardo_proto.model.runs import Call, ListedRun
from bardo_proto.transport.client import Ask, all_runs, expect
from bardo_proto.wire.typed_times import When

_SHORT_ID = 12
_as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")


@click.command()
@options.logs
@options.golem
@run_choice.since
@_as_json
@privacy.masking
@options.connect
def runs(
    logs: tuple[Path, ...],
    golem: str | None,
    since: When | None,
    as_json: bool,
    patterns: tuple[str, ...],
    keep_credentials: bool,
    connect: str | None,
) -> None:
    """List runs, newest first, each with its status and why."""
    from bardo_cli.arguments.logs import open_log
    from bardo_daemon.share.masked_replies import MaskedAnswers

    secrets = privacy.Privacy(patterns, keep_credentials).compiled()
    with open_log(logs, golem, connect) as opened:
        name = golem and opened.choose(golem).name
        start = since and run_choice.start_of(opened, since, name, is_file=bool(logs))
        listed = [*all_runs(opened.ask, wire.GetRuns(name, start))]
        found = MaskedAnswers(opened.ask, secrets).mask(listed)
    if as_json:
        print_json([run_json(one.golem, one.run) for one in found])
    elif found:
        from bardo_cli.output.tables import print_table

        headings = ["RUN", "GOLEM", "STATUS", "STARTED", "CALLS", "CONTEXT", "COST", "WHY"]
        print_table(headings, [_run_row(one) for one in found])
    else:
        warn("no runs: they come from transcripts, traces, run and call events, and `bardo run`")
    privacy.tell_of_matches(secrets)


@click.command()
@options.logs
@click.option("--run", "wanted", metavar="ID", help="Only this run; its first letters will do.")
@options.golem
@_as_json
@privacy.masking
@options.connect
def calls(
    logs: tuple[Path, ...],
    wanted: str | None,
    golem: str | None,
    as_json: bool,
    patterns: tuple[str, ...],
    keep_credentials: bool,
    connect: str | None,
) -> None:
    """List the calls of models and tools, oldest first, each with its outcome."""
    from bardo_cli.arguments.logs import open_log
    from bardo_daemon.share.masked_replies import MaskedAnswers

    secrets = privacy.Privacy(patterns, keep_credentials).compiled()
    with open_log(logs, golem, connect) as opened:
        listed = [*all_runs(opened.ask, wire.GetRuns(golem and opened.choose(golem).name))]
        chosen = listed if wanted is None else run_choice.named(listed, wanted)
        found = [call for one in reversed(chosen) for call in _calls(opened.ask, one)]
        found = MaskedAnswers(opened.ask, secrets).mask(sorted(found, key=lambda c: c.started))
    if as_json:
        print_json([*map(call_json, found)])
    elif found:
        from bardo_cli.output.tables import print_table

        print_table(
            ["STARTED", "RUN", "AGENT", "CALL", "TOOK", "OUTCOME", "WHAT"], [*map(_call_row, found)]
        )
    else:
        warn("no calls")
    privacy.tell_of_matches(secrets)


def _calls(ask: Ask, listed: ListedRun) -> Iterator[Call]:
    after = None
    while True:
        page = expect(wire.Calls, ask(wire.GetCalls(listed.golem, listed.run.id, after)))
        yield from page.calls
        if (after := page.next) is None:
            return


def _short(id: str) -> str:
    return id if len(id) <= 2 * _SHORT_ID else id[:_SHORT_ID] + "…"


def _run_row(listed: ListedRun) -> list[str]:
    run = listed.run
    calls = f"{run.calls}, {run.failed_calls} failed" if run.failed_calls else str(run.calls)
    started = to_iso(run.started)[5:16].replace("T", " ")
    figures = calls, context_words(run) or "-", cost_words(run) or "-"
    why = " ".join(filter(None, [run.why, caveat_words(run)]))
    return [_short(run.id), listed.golem, run.status, started, *figures, why]


def _call_row(call: Call) -> list[str]:
    took = "-" if call.duration_s is None else format_duration(call.duration_s)
    what = call.output if call.kind == "model" else call.input
    what = " → ".join(
        filter(None, [what and what[:80], call.error]) if call.error else [what or ""]
    )
    names = _short(call.run), call.agent or "-", call.name
    return [to_iso(call.started)[11:19], *names, took, call.outcome, what]
