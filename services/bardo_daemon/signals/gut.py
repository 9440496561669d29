"""Gut feeling: the markers that are still held, and the strongest of them."""

from typing import Any

from bardo_daemon.golem.senses.marker_history import FeltMarker, pull, strongest
from bardo_daemon.signals import hypervectors
from bardo_daemon.signals.gut_explanation import marker_page, marker_table, named
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import AnyBlock, Formula, Page, Prose

_BARS = 7
_TRAIL = 48
_EARLIER_SHOWN = 16
_RULE = (
    "The strength of the strongest marker that is still held, below zero for unease or a "
    "startle; 0 when none is held."
)


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    recent, held = _feelings(inputs)
    markers = [feeling.marker for feeling in held]
    if markers:
        top = strongest(markers)
        value = pull(top)
        word = "startle" if top.kind == "startle" else "ease" if value >= 0 else "unease"
        others = f", and {len(held) - 1} more" * (len(held) > 1)
        note = f"{word.capitalize()} over {named(top, 44)} awaits a decision{others}."
        finding = SignalFinding(value, note, f"{word} {top.strength:.0%}")
    else:
        note = f"Nothing is held. The last feeling was about {named(recent[-1].marker, 40)}."
        finding = SignalFinding(0.0, note, "calm")
    sources = held or recent[-1:]
    positions = {at for one in sources for at in (one.marker.position, one.mood_at) if at}
    finding.inputs = sorted(positions)
    finding.rule = _RULE
    bars = sorted(markers, key=lambda marker: (-marker.strength, -marker.position))[:_BARS]
    finding.parts = [(named(marker, 24, quoted=False), pull(marker)) for marker in bars]
    earlier = [feeling.tension for feeling in recent]
    earlier = earlier[:-1] if earlier[-1] == finding.value else earlier
    finding.previous = earlier[-1] if earlier else None
    if wanted.trail:
        finding.trail = [*earlier[1 - _TRAIL :], finding.value]
    if wanted.detail:
        finding.detail = {
            "dimensions": hypervectors.DIMENSIONS,
            "markers": [_detail(feeling) for feeling in held],
            "latest": _detail(recent[-1]),
        }
    return {"gut-feeling": finding}


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    recent, held = _feelings(inputs)
    if path:
        [position] = path
        return marker_page({str(one.marker.position): one for one in recent}[position])
    earlier = [feeling for feeling in recent if feeling.marker.position not in inputs.held]
    blocks: list[AnyBlock] = [
        Formula("gut = ± the greatest strength among the held markers"),
        Prose(
            "A marker is held until its decision comes, or for two minutes. Each is a hypervector "
            "that binds its situation to the mood at the time: open one to see it decoded."
        ),
    ]
    for title, feelings in ("Held", held), ("Released", earlier[-_EARLIER_SHOWN:]):
        blocks += [marker_table(title, feelings[::-1])] if feelings else []
    return Page("Somatic Markers — Hyperdimensional Bindings of Situation and Mood", blocks)


def _feelings(inputs: Inputs) -> tuple[list[FeltMarker], list[FeltMarker]]:
    """Give all that are remembered, and those of them that are held."""
    recent = inputs.senses.feelings.recent
    if not recent:
        raise TooFew("Send daimon.somatic_marker events.")
    return recent, [feeling for feeling in recent if feeling.marker.position in inputs.held]


def _detail(feeling: FeltMarker) -> dict[str, Any]:
    marker = feeling.marker
    vector = hypervectors.encode(feeling)
    levels = hypervectors.levels_of(feeling)
    return {
        "position": marker.position,
        "kind": marker.kind,
        "strength": marker.strength,
        "situation": marker.situation,
        "derived_by": marker.derived_by,
        "words": hypervectors.words_of(marker.situation),
        "levels": levels,
        "decoded": {axis: hypervectors.decode(vector, marker.situation, axis) for axis in levels},
        "hypervector": hypervectors.as_hex(vector),
    }
