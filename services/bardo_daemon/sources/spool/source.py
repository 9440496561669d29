"""The spool has no options, and is always read."""

from typing import TYPE_CHECKING

from bardo_daemon.sources.declaration import Attached, SourceDeclaration

if TYPE_CHECKING:
    from bardo_daemon.server.feature_context import FeatureContext


def _attach(context: "FeatureContext") -> Attached:
    from bardo_daemon.sources.spool.start import attach

    return attach(context)


SOURCE = SourceDeclaration((), _attach, always_runs=True)
