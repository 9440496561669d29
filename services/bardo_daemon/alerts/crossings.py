"""Which rules each Golem has crossed. Nothing here touches a clock, a file or a socket."""

from collections.abc import Iterable
from typing import NamedTuple

from bardo_daemon.alerts.rules import Rule
from bardo_daemon.core.state import GolemState
from bardo_daemon.core.vitals import Vitals, vitals_of

# For each rule's name and Golem that is not armed: when it crossed, or was last heard.
Marks = dict[tuple[str, str], float]

# An agent that outlived the daemon needs this long to find it again.
_GRACE_S = 30.0


class Alert(NamedTuple):
    rule: Rule
    vitals: Vitals
    raised_at: float
    quiet_s: float | None = None


class Crossings:
    def __init__(self, rules: Iterable[Rule], silence_s: float) -> None:
        self.marks: Marks = {}
        self._rules = tuple(rules)
        self._silences = [(r, r.after_s or silence_s) for r in self._rules if r.when == "silence"]

    def recover(self, heads: Iterable[GolemState], kept: Marks) -> None:
        """Take up from the log, raising nothing. `kept` settles what the log leaves open."""
        for vitals in map(vitals_of, heads):
            for rule in self._rules:
                key = rule.name, vitals.golem
                holds = None if rule.when == "silence" else rule.holds(vitals)
                if rule.covers(vitals.golem) and (key in kept if holds is None else holds):
                    self.marks[key] = kept.get(key, vitals.time)

    def hear(self, vitals: Vitals, now: float) -> list[Alert]:
        """The alerts that one new event raises."""
        raised = []
        for rule in self._rules:
            key = rule.name, vitals.golem
            holds = rule.holds(vitals) if rule.covers(vitals.golem) else None
            if holds is False:
                self.marks.pop(key, None)
            elif holds and key not in self.marks:
                self.marks[key] = vitals.time
                if rule.max_age_s is None or now - vitals.time <= rule.max_age_s:
                    raised.append(Alert(rule, vitals, now))
        return raised

    def wait(self, head: GolemState, quiet_s: float, uptime_s: float, now: float) -> list[Alert]:
        """The alerts that a Golem raises by having said nothing for `quiet_s`."""
        raised = []
        for rule, after_s in self._silences:
            key = rule.name, head.golem
            if (
                quiet_s > after_s
                and uptime_s >= min(after_s, _GRACE_S)
                and head.life != "dead"
                and rule.covers(head.golem)
                and self.marks.get(key, -1.0) < head.heard_at
            ):
                self.marks[key] = head.heard_at
                if rule.max_age_s is None or now - head.heard_at - after_s <= rule.max_age_s:
                    last_heard = vitals_of(head)._replace(time=head.heard_at)
                    raised.append(Alert(rule, last_heard, now, quiet_s))
        return raised
