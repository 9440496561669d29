"""A viewer hears in each pulse which runs need a person, whatever screen it shows."""

from collections import Counter, deque

from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.model.roster import NEEDY, Need
from bardo_viewer.model.daemons import full_name

_WORST_FIRST = (*NEEDY, "lost", "working")
_ACTIVE = ("waiting", "stuck", "working")
_MOST_NOTICES = 4


class Attention:
    """This keeps each daemon's latest word, and the sentences that are yet to be announced."""

    def __init__(self) -> None:
        self.notices = deque[str](maxlen=_MOST_NOTICES)
        self._pulses: dict[str, wire.Pulse] = {}
        # This counts the runs of the worst status, as in `2 waiting`.
        self.worst: str | None = None

    def hear(self, label: str, pulse: wire.Pulse | None) -> None:
        """What a daemon's first pulse tells of is no news. None says that the daemon is lost."""
        before = self._pulses.pop(label, None) if pulse is None else self._pulses.get(label)
        if pulse:
            self._pulses[label] = pulse
        if (before and before.statuses) != (pulse and pulse.statuses):
            counts = self._statuses()
            self.worst = next((f"{counts[one]} {one}" for one in _WORST_FIRST if counts[one]), None)
        if before and pulse and pulse.needs != before.needs:
            known = {(one.golem, one.run, one.status) for one in before.needs}
            fresh = (one for one in pulse.needs if (one.golem, one.run, one.status) not in known)
            self.notices += (f"{one.golem}: {one.status}. {one.why}" for one in fresh)

    def hear_alert(self, alert: wire.Alert) -> None:
        if alert.when not in NEEDY:  # the pulse tells of those
            self.notices.append(alert.text or f"{alert.rule}, for {alert.golem}")

    @property
    def needs(self) -> list[Need]:
        found = [
            replace(need, golem=full_name(need.golem, label)) if label else need
            for label, pulse in self._pulses.items()
            for need in pulse.needs
        ]
        return sorted(found, key=lambda need: need.status != "waiting")

    @property
    def active(self) -> int:
        return sum(self._statuses()[status] for status in _ACTIVE)

    def _statuses(self) -> Counter[str]:
        return sum((Counter(pulse.statuses) for pulse in self._pulses.values()), Counter())
