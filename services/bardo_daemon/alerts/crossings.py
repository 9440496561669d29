"""Which rules each Golem has crossed. Nothing here touches a clock, a file or a socket."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bardo_daemon.golem.vitals import Vitals
from bardo_daemon.server.alert_rule import OF_RUNS, AlertRule

# For each rule's name and Golem that is not armed: when it crossed, or was last heard.
Marks = dict[tuple[str, str], float]

# An agent that outlived the daemon needs this long to find it again.
_GRACE_S = 30.0


class Alert(NamedTuple):
    """An alert says that a Golem has crossed a rule."""

    rule: AlertRule
    vitals: Vitals
    raised_at: float
    quiet_s: float | None = None
    # An alert of a run brings its own sentence.
    text: str | None = None


class Crossings:
    """This tracks which rules each Golem stands across, so that each crossing fires once."""

    def __init__(
        self,
        rules: Iterable[AlertRule],
        silence_s: float,
        recent_step_s: Callable[[], float] = lambda: 0.0,
        started_at: float = 0.0,
    ) -> None:
        # A transcript that had fallen silent before we started is history.
        self._history_before = started_at - silence_s
        self._recent_step_s = recent_step_s
        self.marks: Marks = {}
        # For each mark that has been set or removed since this was cleared: what it was before.
        self.changed: dict[tuple[str, str], float | None] = {}
        self._rules = tuple(rule for rule in rules if rule.when not in OF_RUNS)
        self._silences = [(r, r.after_s or silence_s) for r in self._rules if r.when == "silence"]

    def recover(self, last_heard: Iterable[Vitals], kept: Marks) -> None:
        """Take up from the log, raising nothing. `kept` settles what the log leaves open."""
        for vitals in last_heard:
            for rule in self._rules:
                key = rule.name, vitals.golem
                holds = None if rule.when == "silence" else rule.holds(vitals)
                if rule.covers(vitals.golem) and (key in kept if holds is None else holds):
                    self.marks[key] = kept.get(key, vitals.time)

    def hear(self, vitals: Vitals, now: float) -> list[Alert]:
        """Give the alerts that one new event raises."""
        raised = []
        for rule in self._rules:
            key = rule.name, vitals.golem
            holds = rule.holds(vitals) if rule.covers(vitals.golem) else None
            if holds is False and key in self.marks:
                self.changed.setdefault(key, self.marks.pop(key))
            elif holds and key not in self.marks:
                self._mark(key, vitals.time)
                if self.is_news(rule, vitals, now - vitals.time):
                    raised.append(Alert(rule, vitals, now))
        return raised

    def awaits_silence(self, last: Vitals) -> bool:
        """Say whether a Golem could yet raise an alert by saying nothing after `last`."""
        return any(self._is_armed(rule, last) for rule, _ in self._silences)

    def wait(self, last: Vitals, quiet_s: float, listening_s: float, now: float) -> list[Alert]:
        """Give the alerts that a Golem raises by having said nothing for `quiet_s` since `last`."""
        raised = []
        for rule, after_s in self._silences:
            is_due = quiet_s > after_s and listening_s >= min(after_s, _GRACE_S)
            if is_due and self._is_armed(rule, last):
                self._mark((rule.name, last.golem), last.time)
                if self.is_news(rule, last, now - last.time - after_s):
                    raised.append(Alert(rule, last._replace(event=None), now, quiet_s))
        return raised

    def undo(self) -> None:
        """Put back every mark that is in `changed`."""
        for key, before in self.changed.items():
            if before is None:
                self.marks.pop(key, None)
            else:
                self.marks[key] = before
        self.changed.clear()

    def is_news(self, rule: AlertRule, vitals: Vitals, age_s: float) -> bool:
        """Say whether a crossing is recent, by our clock or by what that said before it leapt."""
        if vitals.is_transcript and vitals.time < self._history_before:
            return False
        return age_s <= rule.max_age_s or abs(age_s - self._recent_step_s()) <= rule.max_age_s

    def _is_armed(self, rule: AlertRule, last: Vitals) -> bool:
        is_announced = self.marks.get((rule.name, last.golem), -1.0) >= last.time
        may_speak = last.life != "dead" and not last.is_at_rest
        return may_speak and rule.covers(last.golem) and not is_announced

    def _mark(self, key: tuple[str, str], time: float) -> None:
        self.changed.setdefault(key, self.marks.get(key))
        self.marks[key] = time
