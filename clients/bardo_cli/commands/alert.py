"""Trying an alert's action by hand."""

import time

import click

from bardo_cli.output.printing import say, warn
from bardo_cli.settings import viewer_flags
from bardo_daemon.common.setting_values import advice
from bardo_proto.errors import BardoError


@click.command()
@click.argument("name")
@viewer_flags.config
def alert(name: str) -> None:
    """Run the action of the rule NAME, with an alert marked as a test.

    Needs no daemon. Exits with 1 if the action fails.
    """
    import asyncio

    from bardo_cli.settings import daemon
    from bardo_daemon.alerts.actions import ActionFailed, act
    from bardo_daemon.alerts.payload import rehearsal

    config, _ = daemon.gather({}, viewer_flags.config_in_use())
    if not (rules := {rule.name: rule for rule in config.alerts}):
        raise BardoError(f"there is no [[alert]] in {viewer_flags.config_path()}")
    if name not in rules:
        raise BardoError(f"no alert is called {name}; {advice(name, rules)}")
    if not (rule := rules[name]).has_action:
        raise BardoError(f"{name} has no command or webhook to try: it only rings viewers' bells")
    try:
        asyncio.run(act(rule, rehearsal(rule, time.time())))
    except ActionFailed as failure:
        warn(str(failure))
        raise click.exceptions.Exit(1) from None
    taker = "webhook" if rule.webhook else "service"
    say(f"{name}: {'the command succeeded' if rule.command else f'the {taker} accepted it'}")
