"""Recording an agent that prints its events."""

import click

from bardo_cli.arguments import options
from bardo_cli.hosting.startup_speed import GIVEN_ENVIRONMENT
from bardo_cli.settings import viewer_flags


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@options.golem
@options.send_to
@viewer_flags.config
@click.option(
    "--pipe",
    is_flag=True,
    help="Give the agent a pipe to print to, not a terminal. It must then flush each event.",
)
@click.option(
    "--otlp/--no-otlp",
    default=None,
    help="Point its OpenTelemetry exporter at Bardo; by default, unless it has an endpoint.",
)
def run(
    command: tuple[str, ...], golem: str | None, connect: str | None, pipe: bool, otlp: bool | None
) -> None:
    """Run COMMAND, and record the events that it prints and the traces that it exports.

    Its other output, its input, its signals and its exit status pass through. If no daemon is
    running, this command is one for as long as the agent lives, with the alerts, silence and
    limits of config.toml, but not its sources or listeners.
    """
    from bardo_cli.hosting.agent import exit_as, record

    try:
        settings = viewer_flags.config_in_use()
    except OSError:  # the agent runs even so, and whoever reads the file will give the cause
        settings = viewer_flags.config_path()
    returncode = record(command, GIVEN_ENVIRONMENT, golem, connect, pipe, settings, otlp)
    raise click.exceptions.Exit(exit_as(returncode))
