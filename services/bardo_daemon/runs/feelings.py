"""Rules turn what happens in a run into a mood, markers and clocks."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_records import CallRecord
from bardo_proto.model.runs import Run

Felt = tuple[float, float, float, float]
Fields = dict[str, Any]

_LEAST_OUTCOMES = 5
_LEAST_LATENCIES = 5
_LATENCIES = 30
_LEAST_SURPRISE_S = 0.25
_LEAST_DEVIATIONS = 4.0
_LEAST_OVERDUE_S = 30.0
_PACE_CALLS = 8
_PACE_WINDOW_S = 120.0
_AROUSAL_PER_DOUBLING = 0.2
_PACE_AROUSAL = (-0.7, 0.5)
_RESTING_AROUSAL = -0.5
# This much of a mood is left after each call, so that no run of one kind pins it to an extreme.
_KEPT_PER_CALL = 0.92
# A run that is stuck, or that has failed, feels no better than this.
_TROUBLED = -0.6
_GLAD_FROM = 0.3
_SAD_BELOW = -0.25


class Finding(NamedTuple):
    """A finding says that a rule fired, why, and on which calls."""

    rule: str
    why: str
    calls: Sequence[CallRecord] = ()


def moved(run: Run, findings: list[Finding], time: float, settings: TraceSettings) -> Felt:
    """Let the mood fade, and push it by each finding. While the run is stuck it does not fade."""
    *felt, since = run.felt
    if not run.spell:
        kept = _KEPT_PER_CALL * 0.5 ** (max(time - since, 0.0) / settings.fade_s)
        felt = [value * kept for value in felt]
    for finding in findings:
        if finding.rule == "recovery" and not run.spell:
            felt = [max(felt[0], 0.0), felt[1], max(felt[2], 0.0)]
        pushes = zip(felt, settings.rules[finding.rule], strict=False)
        felt = [value + push - abs(push) * value for value, push in pushes]
    pleasure, arousal, dominance = (round(value, 3) for value in felt)
    return pleasure, arousal, dominance, time if pleasure or arousal or dominance else 0.0


def pleasure_of(run: Run) -> float:
    """Give a run's own pleasure, whichever run its Golem's body shows."""
    return min(run.felt[0], _TROUBLED) if run.status == "failed" or run.spell else run.felt[0]


def mood_event(
    run: Run, recent: Sequence[CallRecord], findings: list[Finding], settings: TraceSettings
) -> Fields:
    pleasure, arousal, dominance, _ = run.felt
    causes = [*findings]
    if run.status == "failed" or (run.spell and any(settings.rules["loop"])):
        pleasure = min(pleasure, _TROUBLED)
        dominance = min(dominance, _TROUBLED / 2)
        causes.append(Finding("loop" if run.spell else "error", run.why, recent[-1:]))
    elif pleasure and not findings:
        failures = [one for one in recent if one.has_failed][-3:]
        causes.append(Finding("error" if pleasure < 0 else "recovery", "it is fading", failures))
    if run.is_at_rest:
        arousal = 0.0 if run.status == "waiting" else _RESTING_AROUSAL
        causes.append(Finding("status", f"the run is {run.status}", recent[-1:]))
    else:
        pace, cause = _pace(recent, settings)
        arousal = min(max(arousal + pace, 0.4 if run.spell else -1.0), 1.0)
        causes.append(cause)
    axes = {"pleasure": pleasure, "arousal": arousal, "dominance": dominance}
    return {
        "type": "daimon.appraisal",
        **{axis: round(value, 2) for axis, value in axes.items()},
        "emotion": _emotion(run, pleasure),
        "appraised": because(*causes),
    }


def _emotion(run: Run, pleasure: float) -> str:
    """Name the emotion, since the prototype that is nearest to a neutral mood is a happy one."""
    if pleasure >= _GLAD_FROM:
        return "joy"
    if pleasure <= _SAD_BELOW:
        return "sadness" if run.is_at_rest or not run.spell else "fear"
    return "calm" if run.status in ("done", "interrupted") and pleasure >= 0 else "anticipation"


def _pace(recent: Sequence[CallRecord], settings: TraceSettings) -> tuple[float, Finding]:
    if not recent:
        return 0.0, Finding("pace", "no call has ended yet")
    latest = max(one.ended for one in recent[-_PACE_CALLS:])
    calls = [one for one in recent[-_PACE_CALLS:] if latest - one.ended <= _PACE_WINDOW_S]
    # One call alone has no pace, so a quick first one must not read as a frenzy.
    per_minute = 60 * len(calls) / max(latest - min(one.started for one in calls), 2.0)
    pace = _AROUSAL_PER_DOUBLING * math.log2(per_minute / settings.usual_pace)
    low, high = _PACE_AROUSAL
    return min(max(pace, low), high), Finding("pace", f"{per_minute:.3g} calls a minute", calls)


def marker_events(findings: list[Finding], settings: TraceSettings) -> Iterator[Fields]:
    """Fire the strongest feeling's marker, and a startle for a surprise."""

    def valence(finding: Finding) -> float:
        return settings.rules[finding.rule].marker

    felt = [one for one in findings if one.rule != "latency" and valence(one)]
    if gut := max(felt, key=lambda one: abs(valence(one)), default=None):
        yield _marker(gut) | {"valence": valence(gut)}
    for one in findings:
        if one.rule == "latency" and valence(one):
            yield _marker(one) | {"kind": "startle", "strength": abs(valence(one))}


def _marker(finding: Finding) -> Fields:
    error = finding.calls[-1].error if finding.calls else None
    situation = f"{finding.why}: {error}" if error else finding.why
    return {"type": "daimon.somatic_marker", "situation": situation, "appraised": because(finding)}


def clock_levels(
    run: Run, recent: Sequence[CallRecord], settings: TraceSettings
) -> Iterator[tuple[str, float, Finding]]:
    """Give each clock that the run has the figures for."""
    spenders = [one for one in recent if one.tokens or one.usd]
    if budget := run.budget:
        why = f"{budget.used:,.0f} of {budget.limit:,.0f} tokens spent"
        why = f"${budget.used:.4g} of ${budget.limit:g} spent" if budget.in_usd else why
        yield "economic", 1 - budget.used / budget.limit, Finding("budget", why, spenders[-20:])
    if (context := run.context) and context.window:
        why = f"{context.used:,} tokens in a window of {context.window:,}"
        yield "epistemic", 1 - context.used / context.window, Finding("context", why, spenders[-1:])
    failed, count = run.lately
    if count:
        why = f"{failed} of the last {count} calls failed"
        level = 1 - failed / max(count, min(_LEAST_OUTCOMES, settings.failure_window))
        yield "stochastic", level, Finding("failure-rate", why, recent[-count:])


def latency_finding(
    call: CallRecord, recent: Sequence[CallRecord], settings: TraceSettings
) -> Finding | None:
    usual = _like(call.name, recent)
    if len(usual) < _LEAST_LATENCIES or call.seconds is None:
        return None
    logs = [math.log(max(one.seconds or 0.0, 1e-6)) for one in usual]
    middle = statistics.median(logs)
    spread = 1.4826 * statistics.median(abs(value - middle) for value in logs)
    off = math.log(max(call.seconds, 1e-6)) - middle
    far = math.log(settings.latency_factor)
    is_far = off >= far or (off <= -2 * far and not call.has_failed)
    is_felt = abs(call.seconds - math.exp(middle)) >= _LEAST_SURPRISE_S
    if not (is_far and is_felt and abs(off) >= _LEAST_DEVIATIONS * spread):
        return None
    why = f"{call.name} took {call.seconds:.3g} s, against its usual {math.exp(middle):.3g} s"
    return Finding("latency", why, [*usual[-_LEAST_LATENCIES:], call])


def overdue_s(name: str, recent: Sequence[CallRecord], settings: TraceSettings) -> float:
    """Say after how long an open call of this name is late."""
    seconds = [one.seconds or 0.0 for one in _like(name, recent)]
    usual = statistics.median(seconds) if seconds else 0.0
    return round(min(max(usual * settings.latency_factor, _LEAST_OVERDUE_S), 1e6), 1)


def _like(name: str, recent: Sequence[CallRecord]) -> list[CallRecord]:
    timed = (one for one in recent if one.name == name and one.seconds is not None)
    return [one for one in timed if one.outcome == "ok"][-_LATENCIES:]


def because(*findings: Finding) -> Fields:
    spans = [*dict.fromkeys(one.span for f in findings for one in f.calls if one.span)]
    why = "; ".join(dict.fromkeys(finding.why for finding in findings))
    rule = ", ".join(dict.fromkeys(finding.rule for finding in findings))
    return {"rule": rule, "spans": spans, "why": why}
