"""The evidence of a run is its status, its open call and its last error, in plain words.

It is never distorted, and it is drawn after the creature.
"""

from typing import NamedTuple

from bardo_proto.model.run_formatting import count_words, dollar_words, quota_words
from bardo_proto.model.runs import OpenCall, Run
from bardo_viewer.body.palette import BONE, LABEL, WARNING
from bardo_viewer.body.run_signs import STATUS_COLOURS, draw_sign, sign_width
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.typeset import shorten, width_of, wrap

_PLAIN = 0xB09CA8
_MOST_OPEN = 3
_MOST_LINES = 4


class Fact(NamedTuple):
    """A fact is one paragraph of the evidence."""

    text: str
    ink: int
    # This ends its last line whatever else is cut, as a call's age does.
    tail: str = ""


def status_words(run: Run) -> str:
    if run.status == "waiting":
        return "WAITING FOR YOU"
    return "DONE, STILL STUCK" if run.sign != run.status else run.status.upper()


def facts_of(run: Run, time: float) -> list[Fact]:
    """Give the evidence, with what matters most first."""
    ink = STATUS_COLOURS[run.sign]
    facts = []
    if run.status == "failed":
        facts.append(Fact(run.last_error or run.why, ink))
    elif run.status == "waiting":
        since = next((call.since for call in run.open if call.asks), run.heard_at)
        facts.append(Fact(run.why.removeprefix("It needs you: "), ink, _age(since, time)))
    elif run.status == "lost":
        facts.append(Fact("Silent, with no ending", _PLAIN, _age(run.heard_at, time)))
    if run.spell:
        facts.append(Fact(run.spell.text, STATUS_COLOURS["stuck"]))
    if run.status != "waiting":
        facts += [_open_call(call, time) for call in run.open[-_MOST_OPEN:]]
    if run.last_error and run.status != "failed":
        facts.append(Fact(f"last error: {run.last_error}", _PLAIN))
    if spell := run.spell:
        lasted = rough_duration((run.ended or time) - spell.since)
        spent = ("~" if run.cost_is_estimate else "") + dollar_words(spell.usd) if spell.usd else ""
        spent = spent or (f"{count_words(spell.tokens)} tokens" if spell.tokens else "")
        costs = ", ".join(filter(None, [lasted, f"{spell.calls} calls", spent]))
        facts.append(Fact(f"stuck for {costs}", _PLAIN))
    if quotas := quota_words(run, time):
        facts.append(Fact(f"quota used: {quotas}", _PLAIN))
    return facts + ([Fact(run.caveat, WARNING)] if run.caveat else [])


def _open_call(call: OpenCall, time: float) -> Fact:
    if time - call.since > call.overdue_s:
        return Fact(f"▸ {call.text}", WARNING, f"{_age(call.since, time)}, overdue")
    return Fact(f"▸ {call.text}", BONE, _age(call.since, time))


def _age(since: float, time: float) -> str:
    return f" · {rough_duration(time - since)}"


def draw_evidence(canvas: Canvas, scene: Scene, run: Run) -> int:
    """Draw the sign and the evidence. Give the first row that is left free beneath them."""
    sign, area = scene.zones.sign, scene.zones.evidence
    if not sign.empty:
        draw_sign(canvas, sign.x, sign.y, sign.height, run.sign)
    told = scene.evidence
    y = area.y
    if sign.x == area.x and not sign.empty:
        _draw_heading(canvas, run, told, sign._replace(width=area.width))
    facts = facts_of(told, scene.time) if told else []
    if not facts and told and sign.x != area.x:
        facts = [Fact(told.title or told.why, _PLAIN)]
    for fact, lines in zip(facts, _shares(facts, area), strict=True):
        if lines:
            _draw_fact(canvas, area._replace(y=y, height=lines), fact)
            y += lines
    canvas.hotspots += [(sign, Explain("run")), (area._replace(height=y - area.y), Explain("run"))]
    return y


def _draw_heading(canvas: Canvas, run: Run, told: Run | None, beside: Rect) -> None:
    x = beside.x + sign_width(beside.height) + 2
    width = beside.right - x
    word = shorten(status_words(run), width)
    canvas.write(x, beside.y, word, STATUS_COLOURS[run.sign], KEPT | BOLD)
    if told and told.title:
        draw_lines(
            canvas, x, beside.y + 1, fitted(told.title, width, beside.height - 1), LABEL, KEPT
        )


def _shares(facts: list[Fact], area: Rect) -> list[int]:
    """Give each fact a line while there are any, and then more to those that come first."""
    shares = [int(index < area.height) for index in range(len(facts))]
    for index, fact in enumerate(facts):
        wanted = min(len(_lines_of(fact, area.width)), _MOST_LINES)
        shares[index] += max(min(wanted - 1, area.height - sum(shares)), 0)
    return shares


def _lines_of(fact: Fact, width: int) -> list[str]:
    *lines, last = wrap(fact.text, width) or [""]
    if width_of(last + fact.tail) <= width:
        return [*lines, last + fact.tail]
    return [*lines, last, fact.tail.removeprefix(" · ")]


def _draw_fact(canvas: Canvas, area: Rect, fact: Fact) -> None:
    lines = _lines_of(fact, area.width)
    if len(lines) > area.height:
        kept = lines[: area.height - 1]
        rest = " ".join(wrap(fact.text, area.width)[len(kept) :])
        lines = [*kept, shorten(rest, max(area.width - width_of(fact.tail), 1)) + fact.tail]
    canvas.glyph[area.cells] = ord(" ")
    canvas.style[area.cells] = KEPT
    draw_lines(canvas, area.x, area.y, [shorten(one, area.width) for one in lines], fact.ink, KEPT)
