"""This writes docs/commands.md from the commands' own help."""

from pathlib import Path

import click

from bardo_cli.command_groups import EXAMPLES, summary_of
from bardo_cli.main import bardo

PAGE = Path(__file__).with_name("commands.md")
OPENING = """# Commands

This page is generated from the code. `bardo help COMMAND` explains each option.
Commands that open a viewer also take
the viewer's [settings](settings.md) as flags, and `bardo daemon` takes the daemon's.
"""


def usage_of(command, context):
    """The flags that are settings are left to their own page."""
    words = []
    for given in command.params if command.name != "daemon" else ():
        if isinstance(given, click.Argument):
            words.append(given.make_metavar(context))
        elif given.expose_value and not given.hidden:
            words.append(f"[{given.opts[0]}]")
    if isinstance(command, click.Group):
        words.append("|".join(command.commands))
    return " ".join(["bardo", command.name, *words])


def page():
    context = click.Context(bardo)
    lines = [OPENING]
    for job, examples in EXAMPLES.items():
        lines += [f"## {job}", ""]
        for name, example in examples.items():
            command = bardo.get_command(context, name)
            lines += [f"`{usage_of(command, context)}`\\", summary_of(command.help)]
            lines += [f"Example: `{example}`", ""] if example != f"bardo {name}" else [""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
