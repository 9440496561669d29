"""Asking after the daemon."""

import time
from collections import Counter

import click
import msgspec

from bardo_cli.arguments import options
from bardo_cli.output.printing import print_json, say
from bardo_daemon.common.credential_masking import mask_text
from bardo_proto import wire
from bardo_proto.errors import BardoError, DaemonAbsent
from bardo_proto.events.timestamps import to_iso
from bardo_proto.text import safe_text
from bardo_proto.transport.client import Client, all_runs, expect
from bardo_proto.transport.home import Address

_TIMEOUT_S = 3
_LONGEST_WORD = 20
_MOST_NEEDS = 20
_MOST_GOLEMS = 50
# A question that has waited for longer than this has been abandoned.
_COUNTED_S = 86_400
# tmux reads # as the start of a format or a style, and % as a time. Its versions differ on how to
# escape them, so they are replaced.
_INERT = str.maketrans("#%", "__")


@click.command()
@click.option("--json", "as_json", is_flag=True, help="For programs.")
@click.option("--line", is_flag=True, help="One short line, for a tmux bar.")
@click.option("--all", "lists_all", is_flag=True, help="List every Golem, however many.")
@options.golem
@options.connect
def status(
    as_json: bool, line: bool, lists_all: bool, golem: str | None, connect: str | None
) -> None:
    """Say what the daemon holds. Exits with 0 only if it answers."""
    if as_json and line:
        raise click.UsageError("give --json or --line, not both")
    if golem and not line:
        raise click.UsageError("--golem goes with --line")
    limit = 1 if line else None if lists_all else wire.LISTED_GOLEMS if as_json else _MOST_GOLEMS
    try:
        address = Address.parse(connect)
        with Client(address, timeout_s=_TIMEOUT_S) as client:
            found = expect(
                wire.Status, client.ask(wire.GetStatus(limit, (golem,) if golem else ()))
            )
            if line:
                say(_about(client, found, golem) + ("" if found.recording else " NOT RECORDING"))
                return
            roster = None if as_json else client.ask(wire.GetRoster(limit=_MOST_NEEDS))
    except (BardoError, OSError) as error:
        if line:  # a bar shows only standard output
            say("bardo: no daemon" if isinstance(error, DaemonAbsent) else "bardo: error")
        elif as_json:  # a daemon that refuses our key may or may not be well
            print_json(
                {"running": False if isinstance(error, DaemonAbsent) else None, "error": str(error)}
            )
        raise
    if as_json:
        fields = {k: v for k, v in msgspec.to_builtins(found).items() if k not in ("m", "v", "id")}
        print_json({"running": True, "address": str(address), **fields})
    else:
        _report(found, address)
        if isinstance(roster, wire.Roster):
            _report_needs(roster)


def _report(found: wire.Status, address: Address) -> None:
    say(f"daemon {found.pid} at {address}")
    say(f"{'recording' if found.recording else 'NOT RECORDING'} to {found.log}")
    say(
        f"{found.events:,} events; {found.refused:,} refused, {found.late:,} late, "
        f"{found.missing:,} missing, {found.dropped:,} dropped by producers, "
        f"{found.clamped:,} values clamped"
    )
    if alerts := found.alerts:
        why = f" ({alerts.cause})" if alerts.cause else ""
        ended = f"{alerts.delivered:,} delivered, {alerts.failed:,} failed"
        say(f"alerts: {alerts.waiting:,} waiting{why}, {ended}")
    if found.faults:
        say(f"{found.faults:,} faults in Bardo itself: its messages say where")
    for golem in found.golems:
        phase = golem.phase or "phase absent"
        phase = phase if golem.life == "alive" else golem.life.upper()
        say(f"  {golem.name}: {phase}, {golem.events:,} events, the last at {to_iso(golem.end)}")
    if found.unlisted:
        say(f"  and {found.unlisted:,} that were heard earlier; --all lists them")


def _report_needs(roster: wire.Roster) -> None:
    if roster.needing:
        say(f"{roster.needing:,} need{'s' * (roster.needing == 1)} you; `bardo report` has more")
    for row in (row for row in roster.rows if row.needs_person):
        if row.run:
            say(f"  {row.golem}/{row.run.id} {row.run.status}: {mask_text(row.run.why)[0]}")
        elif own := row.feelings:
            say(f"  {row.golem} {own.phase if own.life == 'alive' else own.life}")


def _about(client: Client, found: wire.Status, name: str | None) -> str:
    golem = next((golem for golem in found.golems if name in (None, golem.name)), None)
    if golem is None:
        return f"{_word(name or 'bardo')}: no events yet"
    state = expect(wire.State, client.ask(wire.GetState(golem.name, golem.now)))
    seen = state.snapshot
    if seen.run and seen.run.client:
        return (
            f"{_word(golem.name, 40)}: {seen.run.status}"
            if name
            else _counts(client) or "agents idle"
        )
    counts = _counts(client) if name is None else ""
    return " · ".join(filter(None, [_vitals(golem.name, state), counts]))


def _counts(client: Client) -> str:
    """Count the runs that are working, waiting and stuck, or give nothing if there are none."""
    query = wire.GetRuns(since=time.time() - _COUNTED_S, open_only=True)
    counts = Counter[str](one.run.status for one in all_runs(client.ask, query))
    shown = (status for status in ("working", "waiting", "stuck") if counts[status])
    return ", ".join(f"{counts[status]} {status}" for status in shown)


def _vitals(name: str, state: wire.State) -> str:
    seen = state.snapshot
    vitality = state.targets.get("vitality")
    if seen.life == "dead":
        return f"{_word(name)}: DEAD"
    words = [f"{_word(name)}:", *(_word(word) for word in (seen.emotion, seen.phase) if word)]
    words += [] if vitality is None else [f"{vitality:.2f}"]
    words += ["DYING"] * (seen.life == "dying") + (["SILENT"] if seen.silent else [])
    return " ".join(words if words[1:] else [*words, "alive"])


def _word(text: str, chars: int = _LONGEST_WORD) -> str:
    return safe_text(text, chars).translate(_INERT)
