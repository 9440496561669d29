"""One moment of a log, as numbers or as a picture."""

from pathlib import Path

import click
import msgspec

from bardo_cli.arguments import options, privacy
from bardo_cli.output.printing import destination, print_json
from bardo_cli.output.run_json import run_json
from bardo_cli.output.suffixes import form_for
from bardo_cli.settings import viewer_flags
from bardo_proto.errors import BardoError
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.snapshot import Playback
from bardo_proto.wire.typed_times import END, When

_FORMS = {"text": "txt", "ansi": "ans ansi txt", "png": "png"}
_KEY_ALIASES = {"esc": "escape", "return": "enter", "comma": ","}


@click.command()
@options.logs
@options.at
@options.golem
@options.connect
def state(logs: tuple[Path, ...], at: When | None, golem: str | None, connect: str | None) -> None:
    """Print a Golem's state as JSON."""
    from bardo_cli.arguments.logs import open_log

    with open_log(logs, golem, connect) as opened:
        found = opened.state(opened.choose(golem), at)
    fields = msgspec.to_builtins(found.snapshot) | {"targets": found.targets}
    del fields["playback"]
    run = found.snapshot.run and run_json(found.snapshot.golem, found.snapshot.run)
    print_json(_rounded(fields) | {"run": run, "at": to_iso(found.snapshot.time)})


def _rounded(fields: dict[str, object]) -> dict[str, object]:
    return {
        name: _rounded(v) if isinstance(v, dict) else round(v, 6) if isinstance(v, float) else v
        for name, v in fields.items()
    }


@click.command()
@options.logs
@options.at
@click.option("--size", type=options.size, default="120x40", metavar="WxH", show_default=True)
@click.option("--keys", default="", metavar="KEY,KEY", help="Keys to press first.")
@click.option(
    "--format",
    "form",
    type=click.Choice([*_FORMS]),
    help="By default as the output's suffix says, or else text.",
)
@viewer_flags.for_picture
@privacy.masking
@options.output
@options.golem
@options.connect
def frame(
    logs: tuple[Path, ...],
    at: When | None,
    size: tuple[int, int],
    keys: str,
    form: str | None,
    patterns: tuple[str, ...],
    keep_credentials: bool,
    output: Path | None,
    golem: str | None,
    connect: str | None,
) -> None:
    """Draw one frame, with the viewer's own code.

    Only flags change it: by default it is in truecolor and Unicode, whatever the terminal.
    """
    from bardo_cli.arguments.logs import open_log
    from bardo_daemon.share.masked_replies import MaskedAnswers
    from bardo_viewer.frontends.single_frame import draw_still
    from bardo_viewer.model.capabilities import detect
    from bardo_viewer.paint.ansi_encoder import encode_lines
    from bardo_viewer.paint.ascii import to_ascii
    from bardo_viewer.paint.colour_depth import at_depth

    form = form_for(output, _FORMS, form)
    preferences = viewer_flags.flagged_preferences()
    depth, glyphs = detect().under(preferences)
    pressed = _key_names(keys)
    secrets = privacy.Privacy(patterns, keep_credentials).compiled()
    with open_log(logs, golem, connect) as opened:
        chosen = opened.choose(golem)
        at_end = at in (None, END)
        snapshot = opened.state(chosen, at).snapshot
        if not (opened.is_live and at_end):
            still = Playback(1.0, True, chosen.start, chosen.end, 0, 0)
            snapshot = msgspec.structs.replace(snapshot, playback=still)
        masked = MaskedAnswers(opened.ask, secrets)
        canvas = draw_still(
            masked.ask, masked.mask(snapshot), size, preferences, pressed, not at_end
        )
    privacy.tell_of_matches(secrets)
    canvas = at_depth(to_ascii(canvas) if glyphs == "ascii" else canvas, depth)
    if form == "png":
        from bardo_viewer.paint.image import to_image

        image = to_image(canvas)
    with destination(output, logs) as file:
        if form != "png":
            text = encode_lines(canvas, depth) if form == "ansi" else canvas.text().encode()
            file.write(text + b"\n")
        elif file.isatty():
            raise BardoError("a PNG is not for the terminal: add --output frame.png")
        else:
            image.save(file, "png", optimize=True)


def _key_names(keys: str) -> list[str]:
    from bardo_viewer.commands.controls import NAMED_KEYS as KEYS

    names: list[str] = []
    for key in filter(None, map(str.strip, keys.split(","))):
        if key[0] in "/:" and len(key) > 1:  # a prompt, and what is typed into it
            names += key
        else:
            names.append(key if len(key) == 1 else _KEY_ALIASES.get(key.lower(), key.lower()))
    if unknown := [name for name in names if len(name) > 1 and name not in KEYS]:
        raise click.UsageError(f"no key named {unknown[0]!r} (known: {', '.join(KEYS)})")
    return names


@click.command()
def schema() -> None:
    """Print the JSON Schema of the events that Bardo knows."""
    from bardo_proto.events.schema import json_schema

    print_json(json_schema())
