"""Running the daemon."""

import gc
import sys
from collections.abc import Callable
from typing import Any

import click

from bardo_cli.hosting.stop_signals import Stopper
from bardo_cli.settings import viewer_flags
from bardo_daemon.sources.registry import ALL_OPTIONS
from bardo_proto.transport.home import Home


def _with_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(ALL_OPTIONS.values()):
        bare: dict[str, Any] = (
            {"is_flag": False, "flag_value": option.bare_value} if option.bare_value else {}
        )
        command = click.option(
            option.flag,
            metavar=option.metavar,
            help=option.help,
            multiple=option.may_repeat,
            **bare,
        )(command)
    return command


@click.command()
@_with_options
@viewer_flags.config
@click.option("--check", is_flag=True, help="Check the settings and print them. Start nothing.")
def daemon(check: bool, **flags: Any) -> None:
    """Record events and serve viewers, in the foreground.

    Each flag is also a key of [daemon] in config.toml, and wins over it. Without a limit of size
    or age, everything is kept.
    """
    stopper = None if check else Stopper()
    from bardo_cli.settings import daemon as daemon_settings
    from bardo_daemon.common.diagnostic_log import open_journal
    from bardo_daemon.daemon import open_daemon

    file = viewer_flags.config_in_use()
    config, found = daemon_settings.gather(flags, file)
    for key, option in ALL_OPTIONS.items():
        if option.needs and flags[key] and not config[ALL_OPTIONS[option.needs]]:
            raise click.UsageError(f"{option.flag} goes with {ALL_OPTIONS[option.needs].flag}")
    if stopper is None:
        from bardo_cli.output.daemon_check import report

        report(config, found, file)
        return
    journal = open_journal(sys.stderr.fileno())
    with journal as logger, open_daemon(Home.default(), logger, config, stopper.serve) as server:
        gc.freeze()  # a full collection over the imports would cost a frame
        server.run()
