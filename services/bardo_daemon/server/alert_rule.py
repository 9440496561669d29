"""When to raise an alert, and what to do then."""

from dataclasses import dataclass, field

from bardo_daemon.golem.mortality import PHASE_FLOORS
from bardo_daemon.golem.vitals import Vitals
from bardo_proto.model.snapshot import CLOCKS

LEVELS = (*CLOCKS, "vitality")
OF_RUNS = ("stuck", "waiting", "failed", "done", "slow_call", "cost")
CONDITIONS = ("phase", *LEVELS, "silence", "dying", "death", *OF_RUNS)
_BEST_FIRST = tuple(PHASE_FLOORS)
# A rule on a phase holds in the worse ones too, so one on the best would always hold.
PHASES = _BEST_FIRST[1:]


@dataclass(frozen=True)
class AlertRule:
    """A rule says when to raise an alert, and what to do then."""

    name: str
    when: str
    golem: str | None = None
    phase: str = "declining"
    below: float = 0.0
    above: float = 0.0
    margin: float = 0.05
    # None means the daemon's own limit of silence, or five minutes for a call.
    after_s: float | None = None
    max_age_s: float = 86_400.0
    # Each may hold a secret.
    command: tuple[str, ...] = field(default=(), repr=False)
    webhook: str | None = field(default=None, repr=False)
    notify: str | None = field(default=None, repr=False)
    timeout_s: float = 10.0
    keep_credentials: bool = False

    @property
    def has_action(self) -> bool:
        return bool(self.command or self.webhook or self.notify)

    def covers(self, golem: str) -> bool:
        return self.golem in (None, golem)

    def holds(self, vitals: Vitals) -> bool | None:
        """None leaves the rule as it stands: the value is absent, or within the margin."""
        if self.when == "phase":
            return self._holds_in_phase(vitals)
        if self.when == "death":
            return vitals.life == "dead"
        if self.when == "dying":
            return vitals.life != "alive"
        if self.when == "silence":
            return False  # an event ends one
        if (level := vitals.levels.get(self.when)) is None:
            return None
        if level < self.below:
            return True
        return False if level >= self._clear_of(self.below) else None

    def _holds_in_phase(self, vitals: Vitals) -> bool | None:
        if vitals.phase not in _BEST_FIRST:
            return None
        rank = _BEST_FIRST.index(self.phase)
        if _BEST_FIRST.index(vitals.phase) >= rank:
            return True
        # An agent that names its own phase may flap between two while its vitality hovers.
        border = PHASE_FLOORS[_BEST_FIRST[rank - 1]]
        vitality = vitals.levels.get("vitality")
        hovers = vitality is not None and border <= vitality < self._clear_of(border)
        return None if hovers else False

    def _clear_of(self, threshold: float) -> float:
        return min(round(threshold + self.margin, 9), 1.0)
