"""What agents, the daemon and viewers share: events, wire messages and the Emitter."""

from bardo_proto.emitter import Emitter, EmitterStats

__all__ = ["Emitter", "EmitterStats"]
