"""The file's [traces] table."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from bardo_cli.settings import config_file, viewer_flags
from bardo_daemon.common import setting_values
from bardo_daemon.files.span_and_transcript_translation import Translation
from bardo_daemon.runs.appraisal_settings import (
    REMEMBERED_CALLS,
    RULES,
    BudgetScope,
    Effect,
    Price,
    TraceSettings,
)


def read_traces(file: Path | None) -> TraceSettings:
    if file is None:
        return TraceSettings()
    table = config_file.read_tables(file).get("traces", {})
    readers: dict[str, Callable[[object], Any]] = {
        "content": setting_values.switch,
        "redact": _patterns,
        "golem_by": setting_values.one_of(("service", "agent", "run")),
        "token_budget": setting_values.or_off(setting_values.count),
        "cost_budget": setting_values.or_off(_above(0)),
        "budget_per": setting_values.one_of(get_args(BudgetScope)),
        "context_window": _windows,
        "prices": _prices,
        "failures": _failures,
        "loop_calls": _calls(2, REMEMBERED_CALLS // 4),
        "latency_factor": _above(1),
        "usual_pace": _above(0),
        "failure_window": _calls(1, REMEMBERED_CALLS),
        "fade": setting_values.seconds,
        "rules": _rules,
    }
    config_file.check_keys(table, readers, "[traces]", file)
    found = {
        key.replace("fade", "fade_s"): config_file.checked(readers[key], value, f"{file}: {key}")
        for key, value in table.items()
    }
    return TraceSettings(**found)


def translation_for(golem: str | None) -> Translation:
    """Make the translation for the files that the present command reads."""
    context = click.get_current_context(silent=True)

    def settings() -> TraceSettings:
        if context is None:
            return TraceSettings()
        with context.scope(cleanup=False):  # it may be asked on another thread
            return read_traces(viewer_flags.config_in_use())

    return Translation(settings, golem)


def _patterns(value: object) -> tuple[str, ...]:
    import regex

    patterns = tuple(map(setting_values.text, value if isinstance(value, list) else [value]))
    for number, pattern in enumerate(patterns, 1):
        try:
            regex.compile(pattern)
        except (regex.error, RecursionError) as error:
            raise ValueError(f"pattern {number} is not a regular expression: {error}") from None
    return patterns


def _number(value: object) -> float:
    return (
        float(value) if type(value) in (int, float) and isinstance(value, int | float) else math.nan
    )


def _above(least: float) -> Callable[[object], float]:
    def read(value: object) -> float:
        if not least < _number(value) < math.inf:
            raise ValueError(f"{value!r} is not a number above {least}")
        return _number(value)

    return read


def _calls(least: int, most: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        if not least <= (count := setting_values.count(value)) <= most:
            raise ValueError(f"must be from {least} to {most}")
        return count

    return read


def _windows(value: object) -> dict[str, int]:
    by_model = value if isinstance(value, dict) else {"": value}
    return {model: setting_values.count(size) for model, size in by_model.items()}


def _prices(value: object) -> dict[str, Price]:
    example = 'must be a table such as { "my-model" = { input = 3.0, output = 15.0 } }'
    if not isinstance(value, dict) or not all(isinstance(one, dict) for one in value.values()):
        raise ValueError(example)
    for model, price in value.items():
        for key, number in price.items():
            if key not in Price._fields:
                raise ValueError(
                    f"{model} has no {key}; {setting_values.advice(key, Price._fields)}"
                )
            if not 0 <= _number(number) < 1e9:
                raise ValueError(f"{model}.{key}: {number!r} is not a price in dollars")
        if not {"input", "output"} <= price.keys():
            raise ValueError(example)
    return {model: Price(**price) for model, price in value.items()}


def _failures(value: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(value, dict):
        raise ValueError("must be a table of patterns by tool, headed [traces.failures]")
    return {tool: _patterns(patterns) for tool, patterns in value.items()}


def _rules(value: object) -> dict[str, Effect]:
    if not isinstance(value, dict):
        raise ValueError("must be a table, headed [traces.rules]")
    rules = RULES.copy()
    for name, given in value.items():
        if name not in RULES:
            raise ValueError(f"no rule is named {name}; {setting_values.advice(name, RULES)}")
        changes = dict.fromkeys(Effect._fields, 0) if given in (False, "off") else given
        if not isinstance(changes, dict):
            raise ValueError(f'{name} must be "off", or a table such as {{ pleasure = -0.5 }}')
        for key, number in changes.items():
            if key not in Effect._fields:
                raise ValueError(
                    f"{name} has no {key}; {setting_values.advice(key, Effect._fields)}"
                )
            if not -1 <= _number(number) <= 1:
                raise ValueError(f"{name}.{key}: {number!r} is not a number from -1 to 1")
        rules[name] = RULES[name]._replace(**changes)
    return rules
