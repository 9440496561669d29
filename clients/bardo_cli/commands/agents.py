"""These commands give coding agents a body."""

import os
import sys

import click

from bardo_cli.hook import leave_hook
from bardo_cli.output.printing import say
from bardo_cli.settings import viewer_flags
from bardo_daemon.transcripts.agent_folders import CLIENTS, transcript_folders
from bardo_proto.transport.home import Home


@click.command()
@click.option("--install-hooks", is_flag=True, help="Have the agents say when they wait for you.")
@click.option("--remove-hooks", is_flag=True, help="Take those hooks out again.")
@click.option("--dry-run", is_flag=True, help="Only show how their settings would change.")
@viewer_flags.for_viewer
def agents(install_hooks: bool, remove_hooks: bool, dry_run: bool) -> None:
    """Watch Claude Code, Codex CLI and Gemini CLI, from the transcripts that they write.

    They are followed until you quit. `bardo daemon --agents` follows them with no viewer.
    """
    if install_hooks and remove_hooks:
        raise click.UsageError("give --install-hooks or --remove-hooks, not both")
    if install_hooks or remove_hooks:
        from bardo_cli.hosting.hook_settings import change_hooks

        change_hooks(Home.default(), install_hooks, dry_run)
    elif dry_run:
        raise click.UsageError("--dry-run goes with --install-hooks or --remove-hooks")
    else:
        _watch(Home.default())


@click.command()
@click.option("--client", type=click.Choice([one.name for one in CLIENTS]), help="Whose it is.")
@click.option("--home", metavar="DIR", help="The home to leave it in.")
def hook(client: str | None, home: str | None) -> None:
    """Take a coding agent's hook payload from standard input.

    It prints nothing, and always exits with 0. `bardo agents --install-hooks` sets it up.
    """
    leave_hook(client, home)


def _watch(home: Home) -> None:
    from bardo_cli.hosting.agents_daemon import ensure_daemon
    from bardo_cli.hosting.found_transcripts import golem_of_newest, tell_of_transcripts
    from bardo_cli.hosting.viewer import run_viewer
    from bardo_cli.settings import daemon as daemon_settings
    from bardo_daemon.sources.agents.follow_request import requesting

    preferences = viewer_flags.preferences()
    file = viewer_flags.config_in_use()
    config, _ = daemon_settings.gather({}, file)
    home.make_private()
    found = tell_of_transcripts()
    with requesting(home, transcript_folders(os.environ)):
        kept = "prompts, replies and results" if config.traces.content else "no content"
        if ensure_daemon(home, file):
            say(f"Recording to {home.log}, with {kept}, until you quit.")
        else:
            say(f"The running daemon records them to {home.log}, under its own settings.")
        sys.stdout.buffer.flush()
        golem = golem_of_newest(found, home.address)
        run_viewer(
            home.address, golem, preferences, opens_on_roster=viewer_flags.leaves_screen_open()
        )
