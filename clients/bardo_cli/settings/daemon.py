"""A daemon's configuration comes from flags, and then from the file's [daemon] table."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from bardo_cli.settings import config_file
from bardo_cli.settings.alerts import read_rules
from bardo_cli.settings.traces import read_traces
from bardo_cli.settings.viewer import Setting, Settings
from bardo_daemon.server.config import Config
from bardo_daemon.sources.registry import ALL_OPTIONS


def gather(flags: Mapping[str, Any], file: Path | None) -> tuple[Config, Settings]:
    """Give the configuration, and each key's value with where it came from."""
    found = {key: Setting(option.default, "default") for key, option in ALL_OPTIONS.items()}
    if file is not None:
        tables = config_file.read_tables(file)
        config_file.check_keys(tables.get("daemon", {}), ALL_OPTIONS, "[daemon]", file)
        for key, value in tables.get("daemon", {}).items():
            read = partial(_read, key, file.absolute().parent)
            found[key] = Setting(config_file.checked(read, value, f"{file}: {key}"), str(file))
    for key, value in flags.items():
        if value not in (None, ()):
            read = partial(_read, key, Path())
            found[key] = Setting(config_file.checked(read, value, ALL_OPTIONS[key].flag), "flag")
    given = {key: value for key, (value, _) in found.items() if value != ALL_OPTIONS[key].default}
    traces = read_traces(file)
    return Config(given, traces, read_rules(tables.get("alert", []), file) if file else ()), found


def _read(key: str, folder: Path, value: object) -> object:
    return ALL_OPTIONS[key].read(value, folder)
