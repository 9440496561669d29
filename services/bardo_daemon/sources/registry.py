"""These are the daemon's sources, in the order that `--help` lists their options."""

from importlib import import_module

from bardo_daemon.server.config import OPTIONS
from bardo_daemon.sources.declaration import SourceDeclaration

# Each of these modules has a `SOURCE`.
_MODULES = (
    "spool.source",
    "follow.source",
    "agents.source",
    "runtime.source",
    "otlp.source",
    "nats.source",
)
SOURCES: list[SourceDeclaration] = [
    import_module(f"{__package__}.{name}").SOURCE for name in _MODULES
]
ALL_OPTIONS = {
    option.key: option for option in (*(o for source in SOURCES for o in source.options), *OPTIONS)
}
