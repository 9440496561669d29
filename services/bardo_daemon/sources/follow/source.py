"""`--follow FILE` records a file as it grows."""

from pathlib import Path
from typing import TYPE_CHECKING

from bardo_daemon.server.config import Config
from bardo_daemon.server.option import Option, several_paths
from bardo_daemon.sources.declaration import Attached, SourceDeclaration

if TYPE_CHECKING:
    from bardo_daemon.server.feature_context import FeatureContext

_FILES = Option[tuple[Path, ...]](
    "follow", "FILE", "Record a file as it grows. May be repeated.", several_paths, ()
)


def _attach(context: "FeatureContext") -> Attached:
    from bardo_daemon.sources.follow.start import attach

    return attach(context, context.config[_FILES])


def _check(config: Config) -> None:
    from bardo_daemon.sources.follow.start import check_followable

    for path in config[_FILES]:
        check_followable(path)


SOURCE = SourceDeclaration((_FILES,), _attach, _check)
