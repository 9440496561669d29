"""The rules: how each call compares with an agent's earlier ones, and what that does to it."""

import math
import statistics
from collections import deque
from typing import NamedTuple

from msgspec import Struct

from bardo_daemon.spans.calls import Kind
from bardo_daemon.spans.lineage import RecentlyUsed
from bardo_daemon.spans.settings import REMEMBERED_CALLS, TraceSettings

_LEAST_LOOKBACK = 12
_LEAST_OUTCOMES = 5
_LEAST_LATENCIES = 5
_LATENCIES = 30
_PACE_CALLS = 8
_LEAST_SURPRISE_S = 0.25
_LEAST_DEVIATIONS = 4.0
_PACE_WINDOW_S = 120.0
_AROUSAL_PER_DOUBLING = 0.2
_PACE_AROUSAL = (-0.7, 0.5)
# What is left of a mood after each call, so that a run of one kind cannot pin it to an extreme.
_KEPT_PER_CALL = 0.92
_BUDGETS = 256
_FINDINGS_NAMED = 6


class CallRecord(Struct, omit_defaults=True):
    """A record is all that the rules need of a span. It is stored with it, and holds no content."""

    span: str
    kind: Kind
    name: str
    end: float
    seconds: float
    # Calls repeat each other only within one of these: a trace, unless each call is its own.
    task: str = ""
    failed: bool = False
    # The failure of a child, which has been counted, and which this span only passes on.
    echo: bool = False
    asked: str | None = None
    got: str | None = None
    # The budget that it draws on, and that budget's tokens and dollars so far.
    purse: str = ""
    spent: tuple[int, float] | None = None

    @property
    def family(self) -> str:
        return self.kind if self.kind in ("model", "other") else "action"


class RuleFinding(NamedTuple):
    """A finding says that a rule fired, why, and on which spans."""

    rule: str
    why: str
    spans: list[str]


class Baseline:
    """A baseline holds one Golem's earlier calls, against which each new one is judged."""

    def __init__(self, settings: TraceSettings) -> None:
        self._settings = settings
        self._deeds: deque[CallRecord] = deque(maxlen=REMEMBERED_CALLS)
        self.purses = RecentlyUsed[tuple[int, float]](_BUDGETS, lambda _: (0, 0.0))
        # By family, the last failure that no success has followed.
        self._unmended: dict[str, CallRecord] = {}
        self._felt = [0.0, 0.0, 0.0]
        self._lately: deque[RuleFinding] = deque(maxlen=_FINDINGS_NAMED)

    def take(self, deed: CallRecord) -> list[RuleFinding]:
        """Give the rules that it fires, of those that are on."""
        fired = [*self._outcome(deed), *self._latency(deed)]
        fired = [finding for finding in fired if any(self._settings.rules[finding.rule])]
        quiet_s = max(deed.end - self._deeds[-1].end, 0.0) if self._deeds else 0.0
        kept = _KEPT_PER_CALL * 0.5 ** (quiet_s / self._settings.fade_s)
        self._felt = [value * kept for value in self._felt]
        for finding in fired:
            pushes = zip(self._felt, self._settings.rules[finding.rule], strict=False)
            self._felt = [value + push - abs(push) * value for value, push in pushes]
        self._deeds.append(deed)
        self._lately += fired
        if deed.spent:
            self.purses.use(deed.purse)
            self.purses[deed.purse] = deed.spent
        return fired

    def mood(self) -> tuple[list[float], list[RuleFinding]]:
        """Give the mood, with the findings that have moved it last."""
        latest = self._deeds[-1]
        recent = [d for d in self._last(_PACE_CALLS) if latest.end - d.end <= _PACE_WINDOW_S]
        began = min(deed.end - deed.seconds for deed in recent)
        # One call alone has no pace, so a quick first one must not read as a frenzy.
        seconds = max(max(deed.end for deed in recent) - began, 2.0)
        per_minute, (low, high) = 60 * len(recent) / seconds, _PACE_AROUSAL
        pace = _AROUSAL_PER_DOUBLING * math.log2(per_minute / self._settings.usual_pace)
        pleasure, arousal, dominance = self._felt
        arousal = min(max(arousal + min(max(pace, low), high), -1.0), 1.0)
        why = f"{per_minute:.3g} calls a minute"
        return [pleasure, arousal, dominance], [
            *self._lately,
            RuleFinding("pace", why, _ids(recent)),
        ]

    def luck(self) -> tuple[float, RuleFinding]:
        recent = [deed for deed in self._deeds if not deed.echo][-self._settings.failure_window :]
        failed = sum(deed.failed for deed in recent)
        least = min(_LEAST_OUTCOMES, self._settings.failure_window)
        why = f"{failed} of the last {len(recent)} calls failed"
        return 1 - failed / max(len(recent), least), RuleFinding("failure-rate", why, _ids(recent))

    def spenders(self, purse: str) -> list[str]:
        return _ids([deed for deed in self._deeds if deed.spent and deed.purse == purse][-20:])

    def _last(self, count: int) -> list[CallRecord]:
        return [*self._deeds][-count:]

    def _outcome(self, deed: CallRecord) -> list[RuleFinding]:
        lookback = max(_LEAST_LOOKBACK, 4 * self._settings.loop_calls)
        call = deed.kind, deed.name, deed.asked
        same = [d for d in self._last(lookback) if (d.kind, d.name, d.asked) == call]
        if deed.failed:
            self._unmended[deed.family] = deed
            return self._failure(deed, same)
        # Without its arguments and its result, one call of a tool looks like any other.
        idle = [d for d in same if deed.asked and (d.task, d.got) == (deed.task, deed.got)]
        idle = [d for d in idle if not d.failed]
        is_retry = bool(same) and same[-1].failed
        if len(idle) + 1 >= self._settings.loop_calls and not is_retry:
            why = f"{deed.name} gave the same result {len(idle) + 1} times"
            return [RuleFinding("loop", why, _ids([*idle, deed]))]
        mended = [self._unmended.pop(family, None) for family in (deed.family, "other")]
        if failure := mended[0] or mended[1]:
            what = "it" if failure.name == deed.name else failure.name
            why = f"{deed.name} succeeded after {what} failed"
            return [RuleFinding("recovery", why, [failure.span, deed.span])]
        # A model that goes on answering is no comfort while its tools fail.
        if any(failure in self._last(3) for failure in self._unmended.values()):
            return []
        return [RuleFinding("success", f"{deed.name} succeeded", [deed.span])]

    def _failure(self, deed: CallRecord, same: list[CallRecord]) -> list[RuleFinding]:
        fired = [] if deed.echo else [RuleFinding("error", f"{deed.name} failed", [deed.span])]
        streak = [deed]
        while same and same[-1].failed:
            streak.insert(0, same.pop())
        if len(streak) > 1:
            fired.append(RuleFinding("retry", f"{deed.name} failed again", _ids(streak[-2:])))
        if len(streak) >= self._settings.loop_calls:
            fired.append(RuleFinding("loop", f"{deed.name} keeps failing", _ids(streak)))
        return fired

    def _latency(self, deed: CallRecord) -> list[RuleFinding]:
        like = (d for d in self._deeds if (d.kind, d.name) == (deed.kind, deed.name))
        usual = [d for d in like if not d.failed][-_LATENCIES:]
        if len(usual) < _LEAST_LATENCIES:
            return []
        logs = [math.log(max(d.seconds, 1e-6)) for d in usual]
        middle = statistics.median(logs)
        spread = 1.4826 * statistics.median(abs(value - middle) for value in logs)
        off = math.log(max(deed.seconds, 1e-6)) - middle
        far = math.log(self._settings.latency_factor)
        is_far = off >= far or (off <= -2 * far and not deed.failed)
        is_felt = abs(deed.seconds - math.exp(middle)) >= _LEAST_SURPRISE_S
        if not (is_far and is_felt and abs(off) >= _LEAST_DEVIATIONS * spread):
            return []
        why = f"{deed.name} took {deed.seconds:.3g} s, against its usual {math.exp(middle):.3g} s"
        return [RuleFinding("latency", why, _ids([*usual[-_LEAST_LATENCIES:], deed]))]


def _ids(deeds: list[CallRecord]) -> list[str]:
    return [deed.span for deed in deeds]
