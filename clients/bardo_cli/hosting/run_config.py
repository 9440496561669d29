"""What the daemon of a run takes from the settings file."""

from dataclasses import replace
from pathlib import Path

from bardo_cli.settings import daemon
from bardo_daemon.server.config import LISTEN, METRICS, Config
from bardo_daemon.sources.registry import SOURCES
from bardo_proto.errors import BardoError

# They reach beyond the one agent, and would come and go with it.
_LEFT_OUT = (*(source.options[0] for source in SOURCES if source.options), LISTEN, METRICS)


def config_for_run(file: Path | None) -> tuple[Config, str | None]:
    """Give the configuration, and what its owner should be told. No fault stops the recording."""
    try:
        config, _ = daemon.gather({}, file)
    except (BardoError, OSError) as error:
        return Config(), f"recording with default settings, and no alerts: {error}"
    if not (unused := [option.key for option in _LEFT_OUT if config[option]]):
        return config, None
    notice = f"{file}: not using {', '.join(unused)}, which only `bardo daemon` does"
    given = {key: value for key, value in config.given.items() if key not in unused}
    return replace(config, given=given), notice
