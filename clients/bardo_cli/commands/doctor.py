"""What Bardo makes of this terminal, and why."""

import os
import sys

import click

from bardo_cli.arguments import options
from bardo_cli.output.printing import say
from bardo_cli.settings import viewer, viewer_flags
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.transport.client import Client, expect
from bardo_proto.transport.home import Address
from bardo_proto.transport.sockets import is_listening


@click.command()
@viewer_flags.for_viewer
@options.connect
def doctor(connect: str | None) -> None:
    """Show what was found of the terminal, the settings, the daemon, and a test card."""
    from bardo_cli.output.test_card import draw_card
    from bardo_viewer.model.capabilities import detect
    from bardo_viewer.paint.ansi_encoder import encode_lines
    from bardo_viewer.paint.ascii import to_ascii

    found = detect()
    is_terminal = sys.stdout.isatty()
    say("Terminal")
    _row("colour", found.colour, found.colour_reason)
    _row("glyphs", found.glyphs, found.glyphs_reason)
    if is_terminal:
        _row("size", "{}x{}".format(*os.get_terminal_size(sys.stdout.fileno())))
    else:
        _row("size", "unknown", "standard output is not a terminal")

    path = viewer_flags.config_path()
    trouble = None
    _heading(f"Settings ({path}{'' if path.exists() else ' does not exist'})")
    try:
        in_force = viewer_flags.in_force()
    except (BardoError, OSError) as error:
        # The rest of the report is still of use.
        in_force = viewer.gather({}, {}, None)
        trouble = error
        say("  These are the defaults, because of the error at the end.")
    for name, (value, source) in in_force.items():
        _row(name, str(value).lower(), source)

    _heading("Daemon")
    say(f"  {_daemon(Address.parse(connect))}")

    preferences = viewer.preferences_of(in_force)
    depth, glyphs = found.under(preferences)
    plain = not is_terminal and preferences.colour == "auto"
    _heading(f"Test card ({'plain text' if plain else f'colour {depth}'}, glyphs {glyphs})")
    card = to_ascii(draw_card()) if glyphs == "ascii" else draw_card()
    text = "\n".join(line.rstrip() for line in card.text().split("\n"))
    sys.stdout.buffer.write((text.encode() if plain else encode_lines(card, depth)) + b"\n")
    if trouble:
        sys.stdout.flush()
        raise trouble


def _heading(text: str) -> None:
    say("")
    say(text)


def _row(name: str, value: str, why: str = "") -> None:
    say(f"  {name:<16}{value:<11}{why}".rstrip())


def _daemon(address: Address) -> str:
    try:
        if not is_listening(address, "query"):
            return f"none answers at {address}; start one with `bardo daemon`"
        with Client(address, timeout_s=2) as client:
            status = expect(wire.Status, client.ask(wire.GetStatus()))
            rights = client.rights() if address.tcp else None
    except (BardoError, OSError) as error:
        return str(error)
    recording = "recording" if status.recording else "NOT RECORDING"
    found = f"answers at {address}: process {status.pid}, {recording}, {status.events:,} events"
    if rights:
        found += f"; our key, {rights.name}, may {'view and emit' if rights.may_emit else 'view'}"
    return found
