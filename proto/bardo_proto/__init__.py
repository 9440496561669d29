"""What agents, the daemon and viewers share: events, wire messages and the Emitter."""

from typing import TYPE_CHECKING

__all__ = ["Emitter", "EmitterStats"]

if TYPE_CHECKING:
    from bardo_proto.emitter import Emitter, EmitterStats
else:

    def __getattr__(name):
        """The emitter brings every kind of event with it, and a viewer needs none."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from bardo_proto import emitter

        return getattr(emitter, name)
