"""A viewer's preferences, from flags, then the environment, then a TOML file."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

from bardo_cli.settings.config_file import read_tables
from bardo_daemon.common.setting_values import advice
from bardo_proto.errors import BardoError
from bardo_viewer.model.preferences import Preferences

_KINDS = get_type_hints(Preferences)
_SPELLINGS = {name: name for name in _KINDS} | {"color": "colour"}
_TRUE = ("true", "1", "yes", "on")
_FALSE = ("false", "0", "no", "off")


class Setting(NamedTuple):
    """A setting is a value, with where it came from."""

    value: Any
    source: str


Settings = dict[str, Setting]


def choices(name: str) -> tuple[str, ...]:
    if name == "screen":
        from bardo_viewer.screens.places import PLACES

        return tuple(PLACES)
    return get_args(_KINDS[name])


def gather(flags: Mapping[str, Any], environment: Mapping[str, str], file: Path | None) -> Settings:
    """Give every setting, with where it came from."""
    found = {name: Setting(v, "default") for name, v in dataclasses.asdict(Preferences()).items()}
    if file is not None:
        found |= _from_file(file)
    # Reversed, so that our own spelling wins.
    for spelling, name in reversed(_SPELLINGS.items()):
        variable = f"BARDO_{spelling.upper()}"
        if text := environment.get(variable):
            found[name] = Setting(_checked(name, text, variable), variable)
    for name, value in flags.items():
        found[name] = Setting(_checked(name, value, f"--{name.replace('_', '-')}"), "flag")
    return found


def preferences_of(settings: Settings) -> Preferences:
    return Preferences(**{name: setting.value for name, setting in settings.items()})


def _from_file(path: Path) -> Settings:
    found: Settings = {}
    for key, value in read_tables(path).get("viewer", {}).items():
        if key not in _SPELLINGS:
            raise BardoError(f"{path}: unknown key {key} in [viewer]; {advice(key, _KINDS)}")
        if (name := _SPELLINGS[key]) in found:
            raise BardoError(f"{path}: {name} is set twice in [viewer]")
        found[name] = Setting(_checked(name, value, f"{path}: {key}"), str(path))
    return found


def _checked(name: str, value: object, where: str) -> object:
    text = str(value).lower()
    if _KINDS[name] is bool:
        if text not in _TRUE + _FALSE:
            raise BardoError(f"{where}: {value!r} is neither true nor false")
        return text in _TRUE
    text = text.replace("truecolour", "truecolor")
    if text not in (known := choices(name)):
        problem = f"no screen named {value!r}" if name == "screen" else f"cannot be {value!r}"
        raise BardoError(f"{where}: {problem} (known: {', '.join(known)})")
    return text
