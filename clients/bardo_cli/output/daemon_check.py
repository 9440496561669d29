"""What `bardo daemon --check` prints. It is safe to paste: no URL or argument is shown whole."""

import importlib
from pathlib import Path
from typing import Any

from bardo_cli.output.printing import say
from bardo_cli.settings import viewer
from bardo_daemon.alerts.actions import missing_program
from bardo_daemon.alerts.run_alerts import SLOW_S
from bardo_daemon.server.alert_rule import LEVELS, AlertRule
from bardo_daemon.server.config import METRICS, SILENCE, Config
from bardo_daemon.server.option import Option
from bardo_daemon.sources.registry import ALL_OPTIONS, SOURCES
from bardo_proto.errors import BardoError
from bardo_proto.wire.typed_times import as_typed


def report(config: Config, found: viewer.Settings, file: Path | None) -> None:
    """Print the settings, and raise for what a well-formed file can still get wrong here."""
    viewer.gather({}, {}, file)
    remarks = [source.check(config) for source in SOURCES]
    if config[METRICS]:
        importlib.import_module("bardo_daemon.metrics")
    for rule in config.alerts:
        if program := missing_program(rule):
            raise BardoError(f"the alert {rule.name} runs {program}, which is not a program here")
    say("Daemon")
    for key, (value, source) in found.items():
        say(f"  {key:<18}{_shown(ALL_OPTIONS[key], value):<24} {source}")
    for remark in filter(None, remarks):
        say(remark)
    say("Alerts" if config.alerts else "No alerts")
    for rule in config.alerts:
        say(f"  {rule.name}: {_condition(rule, config[SILENCE])}: {_action(rule)}")


def _shown(option: Option[Any], value: object) -> str:
    items = value if isinstance(value, tuple) else () if value is None else (value,)
    return ", ".join(map(option.show, items)) or option.show_absent


def _condition(rule: AlertRule, silence_s: float) -> str:
    what = rule.when
    if rule.when == "phase":
        what = f"{rule.phase} or worse"
    elif rule.when == "silence":
        what = f"silent for {as_typed(rule.after_s or silence_s)}"
    elif rule.when == "slow_call":
        what = f"a call takes over {as_typed(rule.after_s or SLOW_S)}"
    elif rule.when == "cost":
        what = f"a run costs over ${rule.above:g}"
    elif rule.when in LEVELS:
        what = f"{rule.when} below {rule.below:g}"
    return f"{rule.golem or 'any Golem'}, {what}"


def _action(rule: AlertRule) -> str:
    if rule.command:
        return f"runs {rule.command[0]}"
    if rule.notify:
        return f"notifies by {rule.notify.partition(':')[0]}"
    return "calls a webhook" if rule.webhook else "rings the bell"
