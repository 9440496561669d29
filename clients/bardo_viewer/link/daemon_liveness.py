"""Whether a daemon is there, by what its feed has said and when."""

from bardo_proto import wire
from bardo_proto.text import safe_text
from bardo_viewer.model.connection import Connection

LOST_AFTER_S = 3 * wire.PULSE_EVERY_S
TOPICS = (wire.ALERT_TOPIC, wire.ADRIFT_TOPIC, wire.PULSE_TOPIC)
_CONNECTING_S = 0.5


class Presence:
    """This judges whether a daemon is there, by what its feed has said and when."""

    def __init__(self) -> None:
        self.pulse: wire.Pulse | None = None
        self._heard_at: float | None = None
        self._adrift: tuple[str, float] | None = None

    def hear(self, message: wire.FeedMessage, now: float) -> None:
        if isinstance(message, wire.Adrift):
            self._adrift = safe_text(message.why, 300), now
            return
        self._heard_at = now
        self._adrift = None
        if isinstance(message, wire.Pulse):
            self.pulse = message

    def unheard_s(self, now: float) -> float:
        """Say how long the daemon has been unheard: at first, since this was first asked."""
        self._heard_at = now if self._heard_at is None else self._heard_at
        return now - self._heard_at

    def absence(self, refusal: str | None, now: float) -> Connection:
        """Give the words for a daemon that is not heard."""
        unheard_s = self.unheard_s(now)
        why = self._adrift[0] if self._adrift and now - self._adrift[1] < LOST_AFTER_S else ""
        if refusal:
            return Connection("refused", why=refusal)
        if self.pulse is None:
            return Connection("connecting" if unheard_s < _CONNECTING_S else "lost", why=why)
        return Connection("lost", lost_s=unheard_s, why=why)
