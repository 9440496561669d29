"""The file's [[alert]] tables, as rules."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

from bardo_cli.settings import config_file
from bardo_daemon.common import setting_values
from bardo_daemon.server.alert_rule import CONDITIONS, LEVELS, PHASES, AlertRule
from bardo_proto.errors import BardoError
from bardo_proto.text import golem_name

_FIELDS = {"after": "after_s", "max_age": "max_age_s", "timeout": "timeout_s"}
# The keys that only some conditions have, and which of them those conditions cannot do without.
_ONLY_WITH = {
    "phase": ("phase",),
    "below": LEVELS,
    "margin": ("phase", *LEVELS),
    "after": ("silence", "slow_call"),
    "above": ("cost",),
}
_NEEDED = {"phase": 'phase = "declining"', "below": "below = 0.2", "above": "above = 5.0"}


def read_rules(tables: list[dict[str, Any]], file: Path) -> tuple[AlertRule, ...]:
    rules: dict[str, AlertRule] = {}
    for number, table in enumerate(tables, 1):
        rule = _rule(table, f"[[alert]] {number}", file)
        if rules.setdefault(rule.name, rule) is not rule:
            raise BardoError(f"{file}: two alerts are called {rule.name}: give each its own `name`")
    return tuple(rules.values())


def _rule(table: dict[str, Any], heading: str, file: Path) -> AlertRule:
    readers: dict[str, Callable[[object], Any]] = {
        "name": setting_values.text,
        "when": setting_values.one_of(CONDITIONS),
        "golem": lambda value: golem_name(setting_values.text(value)),
        "phase": setting_values.one_of(PHASES),
        "below": setting_values.fraction,
        "margin": setting_values.fraction,
        "after": setting_values.seconds,
        "max_age": setting_values.seconds,
        "command": partial(_command, folder=file.absolute().parent),
        "webhook": setting_values.url("http", "https"),
        "above": _dollars,
        "notify": _service,
        "timeout": setting_values.seconds,
        "keep_credentials": setting_values.switch,
    }
    config_file.check_keys(table, readers, heading, file)
    where = f"{file}: {heading}"
    found = {
        key: config_file.checked(readers[key], value, f"{where}: {key}")
        for key, value in table.items()
    }
    if fault := _fault_in(found):
        raise BardoError(f"{where}: {fault}")
    found.setdefault("name", found["when"])
    return AlertRule(**{_FIELDS.get(key, key): value for key, value in found.items()})


def _fault_in(found: dict[str, Any]) -> str | None:
    if (when := found.get("when")) is None:
        return f"`when` is missing (known: {', '.join(CONDITIONS)})"
    for key, conditions in _ONLY_WITH.items():
        if key in found and when not in conditions:
            return f"`{key}` does not go with {when}, only with {', '.join(conditions)}"
        if key in _NEEDED and key not in found and when in conditions:
            return f"`{key}` is missing, as in {_NEEDED[key]}"
    if found.get("below") == 0:
        return "nothing falls below 0: raise `below`"
    if len(actions := [key for key in ("command", "webhook", "notify") if key in found]) > 1:
        return f"it has both a `{actions[0]}` and a `{actions[1]}`: write a rule for each"
    return None


def _dollars(value: object) -> float:
    if type(value) not in (int, float) or not 0 <= cast(float, value) < 1e12:
        raise ValueError("must be a number of dollars, such as 5.0")
    return float(cast(float, value))


def _service(value: object) -> str:
    from bardo_daemon.alerts.services import service_at

    service_at(url := setting_values.text(value))
    return url


def _command(value: object, folder: Path) -> tuple[str, ...]:
    words = value if isinstance(value, list) else []
    if not words or not all(isinstance(word, str) and "\0" not in word for word in words):
        raise ValueError('must be a list of strings, such as ["logger", "-t", "bardo"]')
    program = setting_values.text(words[0])
    return (str(setting_values.path(program, folder)) if "/" in program else program, *words[1:])
