"""The events that tell of a span's work: the Mind's steps, its workspace, and the model's words."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from bardo_daemon.spans.lineage import PlacedSpan
from bardo_daemon.spans.messages import ToolCall
from bardo_daemon.spans.privacy import short

# Each has a slot: a name that is its own among the events of its span.
Told = Iterator[tuple[str, dict[str, Any]]]

_LINE_CHARS = 300
_DECISION_CHARS = 32_000
_DOCUMENTS_SHOWN = 8
_OFFERS_KEPT = 64
_LIKENESS_CHARS = 60
_STEPS = {
    "model": "analyze",
    "tool": "execute",
    "retrieval": "retrieve",
    "embedding": "retrieve",
    "guardrail": "gate",
    "evaluation": "validate",
}
# What quoting may change, as a result goes from one span's attribute into another's.
_QUOTING = re.compile(r"\\+(?:u\w{4}|[nrt])?|[\W_]|[^\0-\x7f]")
_SPACING = re.compile(r"\\+[nrt]?|[\W_]")


class _Offer(NamedTuple):
    """A result, which waits until the next prompt tells whether the model was shown it."""

    trace: str
    of_tool: bool
    likeness: str
    item: dict[str, Any]


class EventBuilder:
    """The builder makes the events that tell of one Golem's spans."""

    def __init__(self) -> None:
        self._offers: deque[_Offer] = deque(maxlen=_OFFERS_KEPT)
        self._request = self._trace = ""
        self._has_answered = False

    def beginning(self, step: PlacedSpan) -> Told:
        call = step.call
        text = step.call.name
        if step.span.trace != self._trace or self._has_answered:
            self._trace = step.span.trace
            self._has_answered = False
            yield "heard", _step("observe", call.request or call.asked or step.span.name)
        if call.kind == "model":
            yield from self._context(step)
            yield "start", {"type": "inference.start", "model": call.name}
        elif call.kind == "tool":
            text = str(ToolCall(call.name, call.asked)) if call.asked else call.name
            yield "start", {"type": "tool.start", "tool_name": call.name, "params_hash": step.asked}
        elif call.asked:
            text = f"{call.name}: {call.asked}"
        yield "step", _step(_STEPS[call.kind], text)

    def ending(self, step: PlacedSpan) -> Told:
        call = step.call
        span = step.span
        milliseconds = round((span.end_ns - span.start_ns) / 1e6, 3)
        if call.kind == "model":
            yield from self._answer(step, milliseconds)
        elif call.kind == "tool" and step.is_call:
            result = {"result": "failure" if call.error else "success", "duration_ms": milliseconds}
            yield "end", {"type": "tool.end", "tool_name": call.name, **result}
            outcome = f"failed: {call.error}" if call.error else f"→ {call.got or 'done'}"
            yield "outcome", _step("verify", f"{call.name} {outcome}")
        elif call.kind == "other" and span.parent is None:
            if call.got and "words" not in step.below:
                yield "end", {"type": "decision.made", "text": short(call.got, _DECISION_CHARS)}
            outcome = f"failed: {call.error}" if call.error else "finished"
            yield "outcome", _step("reflect", f"{call.name} {outcome}")
        if call.error and "failure" not in step.below:
            self._offer(step, "risk", f"{call.name}: {call.error}", call.error, 0.9)
        elif call.kind == "tool" and step.is_call and not call.error:
            self._offer(step, "observe", f"{call.name}: {call.got or 'done'}", call.got, 0.6)
        for rank, (text, score) in enumerate(
            call.documents[: (_DOCUMENTS_SHOWN if step.is_call else 0)]
        ):
            salience = score if score is not None and score <= 1 else 0.8 - 0.08 * rank
            self._offer(step, "retrieve", text, text, salience)
        if span.parent is None:
            for number, offer in enumerate(self._taken(span.trace)):
                yield f"unused{number}", offer.item

    def _answer(self, step: PlacedSpan, milliseconds: float) -> Told:
        call = step.call
        self._has_answered = bool(call.got) and not call.wants_tools
        has_words = bool(call.got) and "words" not in step.below
        has_tokens = bool(call.tokens) and "tokens" not in step.below
        if not (step.is_call or has_words or has_tokens):
            return
        end: dict[str, Any] = {"type": "inference.end", "model": call.name}
        counts = [(call.tokens_in, "in"), (call.tokens_out, "out")]
        usage = ", ".join(f"{count:,} tokens {way}" for count, way in counts if count is not None)
        if has_words:
            end["decision"] = short(call.got, _DECISION_CHARS)
        elif step.is_call:
            # In brackets, as these are not the model's words.
            what = f"failed: {call.error}" if call.error else "answered"
            end["decision"] = _line(f"[{call.name} {what}{'; ' if usage else ''}{usage}]")
        if "tokens" not in step.below:
            end |= {"input_tokens": call.tokens_in, "output_tokens": call.tokens_out}
            end |= {"cache_read_tokens": call.cached, "cost_usd": call.usd}
        yield "end", end | {"latency_ms": milliseconds}
        if has_tokens and usage:
            yield "outcome", _step("analyze", f"{call.name}: {usage}")

    def _context(self, step: PlacedSpan) -> Told:
        """Where the prompt is not recorded, it is taken to hold all that came before it."""
        call = step.call
        offers = self._taken(step.span.trace)
        if call.request and (request := _line(call.request)) != self._request:
            self._request = request
            yield "request", _item("observe", request, 0.8) | {"promoted": True}
        prompt = _bare(call.asked, _QUOTING) + _bare(call.asked, _SPACING) if offers else ""
        for number, offer in enumerate(offers):
            is_shown = (
                not call.asked or offer.likeness in prompt or (offer.of_tool and call.hears_tools)
            )
            yield f"offer{number}", offer.item | {"promoted": is_shown}

    def _offer(
        self, step: PlacedSpan, specialist: str, text: str, content: str, salience: float
    ) -> None:
        opening = content[: 4 * _LIKENESS_CHARS]
        likeness = _bare(opening, _QUOTING)
        likeness = likeness if len(likeness) >= 8 else _bare(opening, _SPACING)
        item = _item(specialist, text, salience)
        item["appraised"] = {"rule": step.call.kind, "spans": [step.span.id]}
        self._offers.append(
            _Offer(step.span.trace, step.call.kind == "tool", likeness[:_LIKENESS_CHARS], item)
        )

    def _taken(self, trace: str) -> list[_Offer]:
        taken = [offer for offer in self._offers if offer.trace == trace]
        for offer in taken:
            self._offers.remove(offer)
        return taken


def _bare(text: str, noise: re.Pattern[str]) -> str:
    return noise.sub("", text)


def _line(text: str) -> str:
    return short(" ".join(text[: 4 * _LINE_CHARS].split()), _LINE_CHARS)


def _step(step: str, text: str) -> dict[str, Any]:
    return {"type": "mind.step", "step": step, "text": _line(text)}


def _item(specialist: str, text: str, salience: float) -> dict[str, Any]:
    about = {"specialist": specialist, "text": _line(text), "salience": round(salience, 3)}
    return {"type": "workspace.item", **about, "promoted": False}
