"""Spans to the rows of a body. It happens once, at ingest, so a replay depends on no setting."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from bardo_daemon.spans.baseline import Baseline, CallRecord, RuleFinding
from bardo_daemon.spans.calls import read_call, read_usage
from bardo_daemon.spans.event_builder import EventBuilder, Told
from bardo_daemon.spans.lineage import STATED, Lineage, PlacedSpan, RecentlyUsed
from bardo_daemon.spans.privacy import SpanPrivacy, short
from bardo_daemon.spans.settings import TraceSettings
from bardo_daemon.spans.span import Span
from bardo_daemon.spans.truncation import fitted
from bardo_proto.model.snapshot import AXES
from bardo_proto.text import golem_name

_GOLEMS = 1000
_SEEN_SPANS = 100_000
_NAME_CHARS = 120
_WHY_CHARS = 200
_ATTRIBUTE_BYTES = 256 << 10
_EVENT_BYTES = 128 << 10
_RESOURCE_BYTES = 4 << 10
# Live, a span that is this far out of step was dated by a clock that cannot be believed.
_MAX_AHEAD_S = 1.0
_MAX_BEHIND_S = 60.0
_DAY_S = 86_400


class KeyedEvent(NamedTuple):
    """This is an event with the key by which it is stored once. A span's row has the span's."""

    key: str
    raw: bytes


class Past(NamedTuple):
    """The past is what a log knows of a Golem: its last time, and its last calls, oldest first."""

    time: float = 0.0
    deeds: tuple[CallRecord, ...] = ()


class _Golem:
    def __init__(self, settings: TraceSettings, past: Past) -> None:
        self.baseline = Baseline(settings)
        self.builder = EventBuilder()
        self.time = past.time
        self.heard_at = time.monotonic()
        for deed in past.deeds:
            self.baseline.take(deed)

    def place(self, own: float, now: float | None, is_end: bool) -> float:
        """Time never goes back, so a beginning that is heard of late takes the latest time."""
        if now is not None and is_end and own < self.time - _MAX_BEHIND_S:
            own = min(self.time + time.monotonic() - self.heard_at, now)
        if own > self.time:
            self.time = round(own, 6)
            self.heard_at = time.monotonic()
        return self.time


class Appraiser:
    """The appraiser turns spans into the events of a body."""

    def __init__(
        self,
        settings: TraceSettings,
        default_golem: str | None = None,
        recall: Callable[[str], Past] = lambda _: Past(),
    ) -> None:
        """`recall` is asked once about each Golem, with an empty name for the default one."""
        self._settings = settings
        self._privacy = SpanPrivacy(settings)
        self._lineage = Lineage(settings.golem_by == "agent", default_golem)
        self._golems = RecentlyUsed(_GOLEMS, lambda name: _Golem(settings, recall(name)))
        self._seen = RecentlyUsed[None](_SEEN_SPANS, lambda _: None)

    def appraise(self, spans: Iterable[Span], now: float | None = None) -> Iterator[KeyedEvent]:
        """Appraise spans in the order of time, however they are given.

        Only a live source gives `now`.
        """
        fresh = {span.key: span for span in spans if span.key not in self._seen}
        steps = sorted(map(self._read, fresh.values()), key=lambda step: step.span.start_ns)
        self._lineage.place(steps)
        if now is not None:
            _bring_back(steps, now)
        for at_ns, _, _, number, is_end in sorted(_moments(steps)):
            step = steps[number]
            name = golem_name(step.golem) if step.golem else ""
            golem = self._golems.use(name)
            # In microseconds, which are read back exactly.
            stamp = round(golem.place(at_ns / 1e9, now, is_end) * 1e6)
            around = {"timestamp": stamp, "golem_id": name or None}
            deed = self._deed(step, golem.baseline) if is_end else None
            told = [*self._feelings(step, golem.baseline, deed)] if deed else []
            told += golem.builder.ending(step) if is_end else golem.builder.beginning(step)
            own = _because(RuleFinding(step.call.kind, "", [step.span.id]))
            for slot, event in told:
                event = event | {"appraised": event.get("appraised", own)}
                if self._privacy.alters:  # words that were joined may match where no part did
                    texts = event.keys() & {"text", "decision", "situation"}
                    event |= {key: self._privacy.redacted(event[key]) for key in texts}
                yield KeyedEvent(f"{step.span.key}/{slot}", _encoded(event | around))
            # Last, so that it cannot show the words before their marker, and so that a log which
            # has a span has all that came of it.
            if is_end:
                self._seen.use(step.span.key)
                yield KeyedEvent(step.span.key, _encoded(_stored(step, deed) | around))

    def forget_spans(self) -> None:
        """Forget them, so that one which comes again is appraised again."""
        self._seen.clear()

    def _read(self, given: Span) -> PlacedSpan:
        whole = read_call(given)
        span = self._privacy.cleaned(given)
        call = read_call(span) if self._privacy.alters else whole
        call.name = short(call.name, _NAME_CHARS)
        call.error = call.error or (whole.error and "an error")
        if self._privacy.alters:  # a pattern for card numbers must not stop the clocks
            read_usage(call, given.attributes)
        return PlacedSpan(
            span, call, self._privacy.digest(whole.asked), self._privacy.digest(whole.got)
        )

    def _deed(self, step: PlacedSpan, baseline: Baseline) -> CallRecord | None:
        span = step.span
        call = step.call
        echo = bool(call.error) and "failure" in step.below
        # Where nothing is marked as a call, a whole trace is one.
        is_whole = span.parent is None and "call" not in step.below
        # An agent's span sums up the calls below it.
        counted_by = {"other": "call", "embedding": "embedding"}.get(call.kind, "tokens")
        spends = bool(call.tokens or call.usd) and counted_by not in step.below
        if not (step.is_call or spends or (not echo and (call.error or is_whole))):
            return None
        end = (span.end_ns - step.ahead_ns) / 1e9
        seconds = round((span.end_ns - span.start_ns) / 1e9, 6)
        task = span.trace if span.parent else ""
        deed = CallRecord(span.id, call.kind, call.name, end, seconds, task, bool(call.error), echo)
        deed.asked = step.asked
        deed.got = step.got
        if spends:
            purses = {"run": step.run, "trace": span.trace, "day": f"{end // _DAY_S:.0f}"}
            deed.purse = short(purses.get(self._settings.budget_per, ""), _WHY_CHARS)
            tokens, usd = baseline.purses.use(deed.purse)
            deed.spent = tokens + call.tokens, round(usd + (call.usd or 0), 12)
        return deed

    def _feelings(self, step: PlacedSpan, baseline: Baseline, deed: CallRecord) -> Told:
        fired = baseline.take(deed)
        rules = self._settings.rules
        felt = [one for one in fired if one.rule != "latency" and rules[one.rule].marker]
        if gut := max(felt, key=lambda one: abs(rules[one.rule].marker), default=None):
            situation = f"{gut.why}: {step.call.error}" if step.call.error else gut.why
            yield "marker", _marker(gut, situation, valence=rules[gut.rule].marker)
        for one in fired:
            if one.rule == "latency" and (strength := abs(rules[one.rule].marker)):
                yield "startle", _marker(one, one.why, kind="startle", strength=strength)
        values, causes = baseline.mood()
        mood = {axis: round(value, 4) for axis, value in zip(AXES, values, strict=True)}
        yield "mood", {"type": "daimon.appraisal", **mood, "appraised": _because(*causes)}
        for clock, (level, finding) in self._clocks(step, baseline, deed):
            update = {"type": "vitality.update", clock: round(max(level, 0.0), 6)}
            yield clock, update | {"appraised": _because(finding)}

    def _clocks(
        self, step: PlacedSpan, baseline: Baseline, deed: CallRecord
    ) -> Iterator[tuple[str, tuple[float, RuleFinding]]]:
        settings = self._settings
        call = step.call
        token_budget, cost_budget, window = map(step.stated.get, STATED)
        (tokens, usd), left = deed.spent or (0, 0.0), []
        if tokens and (budget := token_budget or settings.token_budget):
            left.append((1 - tokens / budget, f"{tokens:,} of {budget:,.0f} tokens spent"))
        if usd and (budget := cost_budget or settings.cost_budget):
            left.append((1 - usd / budget, f"${usd:.4g} of ${budget:g} spent"))
        if left:
            level, why = min(left)
            yield "economic", (level, RuleFinding("budget", why, baseline.spenders(deed.purse)))
        window = window or settings.window_of(call.name) or call.window
        if call.kind == "model" and call.tokens and window:
            why = f"{call.held:,} tokens in a window of {window:,.0f}"
            yield "epistemic", (1 - call.held / window, RuleFinding("context", why, [deed.span]))
        yield "stochastic", baseline.luck()


def _bring_back(steps: list[PlacedSpan], now: float) -> None:
    """A span cannot end after it is heard, and one that did would stop its Golem's time until then.

    Those of one process move together, so that they keep their spacing.
    """
    now_ns = round(now * 1e9)
    latest = dict[str, int]()
    early = [step for step in steps if step.span.end_ns / 1e9 > now + _MAX_AHEAD_S]
    for step in early:
        latest[step.run] = max(latest.get(step.run, 0), step.span.end_ns)
    for step in early:
        reach = step.span.end_ns + round(_MAX_BEHIND_S * 1e9)
        step.ahead_ns = min(latest[step.run], reach) - now_ns


def _moments(steps: list[PlacedSpan]) -> Iterator[tuple[int, int, int, int, bool]]:
    """At one instant, ends come before beginnings, and children end before their parents."""
    for number, step in enumerate(steps):
        start, end = step.span.start_ns - step.ahead_ns, step.span.end_ns - step.ahead_ns
        if step.is_call:
            yield start, 1, step.depth, number, False
        yield end, 2 * (start == end), -step.depth, number, True


def _because(*findings: RuleFinding) -> dict[str, Any]:
    spans = [*dict.fromkeys(span for finding in findings for span in finding.spans)]
    why = "; ".join(dict.fromkeys(finding.why for finding in findings))
    rule = ", ".join(dict.fromkeys(finding.rule for finding in findings))
    return {"rule": rule, "spans": spans} | ({"why": why} if why else {})


def _marker(finding: RuleFinding, situation: str, **feeling: object) -> dict[str, Any]:
    about = {"situation": short(situation, _WHY_CHARS), "appraised": _because(finding)}
    return {"type": "daimon.somatic_marker", **feeling, **about}


def _stored(step: PlacedSpan, deed: CallRecord | None) -> dict[str, Any]:
    span = step.span
    events = [{"name": name, "attributes": fields} for name, fields in span.events]
    return {
        "type": "trace.span",
        "span_id": span.id,
        "name": short(span.name, _WHY_CHARS),
        "trace_id": span.trace,
        "parent_id": span.parent,
        "start_ns": span.start_ns,
        "end_ns": span.end_ns,
        "error": step.call.error and short(step.call.error, 2000),
        "attributes": fitted(span.attributes, _ATTRIBUTE_BYTES),
        "events": fitted(events, _EVENT_BYTES) or None,
        "resource": fitted(span.resource, _RESOURCE_BYTES),
        "scope": span.scope and short(span.scope, _WHY_CHARS),
        "deed": deed,
    }


def _encoded(event: dict[str, Any]) -> bytes:
    return msgspec.json.encode({key: value for key, value in event.items() if value is not None})
