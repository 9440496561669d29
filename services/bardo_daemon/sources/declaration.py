"""A source declares its options, its checks and its start.

`bardo --help` loads every declaration. So each one imports its source's libraries only when the
source is checked or started.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple

from bardo_daemon.server.config import Config
from bardo_daemon.server.option import Option

if TYPE_CHECKING:
    from bardo_daemon.server.feature_context import FeatureContext

Attached = AbstractContextManager[object]


class SourceDeclaration(NamedTuple):
    """A declaration is all that the daemon and the command line know of a source."""

    # The first one turns the source on.
    options: tuple[Option[Any], ...]
    attach: Callable[["FeatureContext"], Attached]
    # It raises for what is wrong on this machine, starts nothing, and may give a line to print.
    check: Callable[[Config], str | None] = lambda _: None
    always_runs: bool = False

    def is_on(self, config: Config) -> bool:
        return self.always_runs or bool(config[self.options[0]])
