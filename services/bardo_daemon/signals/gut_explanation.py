"""Markers at the third tier: as rows, and one by one with their hypervectors decoded."""

from bardo_daemon.golem.senses.marker_history import FeltMarker, pull
from bardo_daemon.signals import hypervectors
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.cues import Marker
from bardo_proto.model.explanation_pages import (
    AnyBlock,
    Formula,
    Page,
    Plot,
    Prose,
    Series,
    Table,
    TableRow,
    number,
)
from bardo_proto.text import safe_text

_BITS_SHOWN = 40
_CURVE_POINTS = 64


def named(marker: Marker, limit: int, quoted: bool = True) -> str:
    if not (marker.situation or "").strip():
        return "something unnamed"
    words = safe_text(marker.situation or "", limit)
    return f"“{words}”" if quoted else words


def when(marker: Marker) -> str:
    return to_iso(marker.time)[11:]


def ending(feeling: FeltMarker) -> str:
    return number(feeling.outcome.value if feeling.outcome else None)


def strip(vector: hypervectors.Vector) -> str:
    return "".join("█" if sign > 0 else "·" for sign in vector[:_BITS_SHOWN])


def marker_table(title: str, feelings: list[FeltMarker]) -> Table:
    rows = [
        TableRow(
            [
                when(one.marker),
                named(one.marker, 26, quoted=False),
                "derived" if one.marker.derived_by else one.marker.kind,
                f"{pull(one.marker):+.2f}",
                ending(one),
            ],
            f"gut-feeling/{one.marker.position}",
        )
        for one in feelings
    ]
    return Table(title, ["time", "situation", "kind", "strength", "outcome"], rows)


def marker_page(feeling: FeltMarker) -> Page:
    marker = feeling.marker
    levels = hypervectors.levels_of(feeling)
    origin = f", derived from a {marker.derived_by.replace('_', ' ')}" if marker.derived_by else ""
    terms = " + ".join(f"L({axis})" for axis in levels) or "0"
    blocks: list[AnyBlock] = [
        Prose(f"{named(marker, 200)}: {marker.kind}, of strength {marker.strength:.2f}{origin}."),
        Formula(f"M = sign(Σ H(word)) ⊙ sign({terms})"),
        Prose(
            f"H is the first {hypervectors.DIMENSIONS:,} bits of a name's SHAKE-256, as ±1. L(x) "
            "takes the share (x + 1) / 2 from its axis's high vector, and the rest from its low."
        ),
        _binding(feeling),
    ]
    if feeling.pad is None:
        blocks.append(Prose("No mood had been reported, so none is bound."))
    blocks += _decoding(feeling) if levels else []
    events = {
        "the mood": feeling.mood_at,
        "the marker": marker.position,
        "its decision": feeling.decided_at,
        f"the outcome, {ending(feeling)}": feeling.outcome.position if feeling.outcome else None,
    }
    rows = [TableRow([str(at), what], f"event/{at}") for what, at in events.items() if at]
    rows.append(TableRow(["", "all of its tick"], f"tick/{marker.position}"))
    blocks.append(Table("Its events", ["position", "event"], rows))
    return Page("Somatic Marker — Binding Vector and PAD Decoding", blocks)


def _binding(feeling: FeltMarker) -> Table:
    key = hypervectors.key_of(feeling.marker.situation)
    vector = hypervectors.encode(feeling)
    parts = {"situation": key, "⊙ feeling": key * vector, "= marker": vector}
    link = f"event/{feeling.marker.position}"
    rows = [TableRow([name, strip(part)], link) for name, part in parts.items()]
    return Table("The binding", ["vector", f"its first {_BITS_SHOWN} signs"], rows)


def _decoding(feeling: FeltMarker) -> list[AnyBlock]:
    situation = feeling.marker.situation
    vector = hypervectors.encode(feeling)
    along = [2 * n / _CURVE_POINTS - 1 for n in range(_CURVE_POINTS + 1)]
    rows = []
    curves = []
    for axis, true in hypervectors.levels_of(feeling).items():
        likeness = hypervectors.likeness(vector, situation, axis)
        decoded = hypervectors.decode(vector, situation, axis)
        cells = [f"{true:+.3f}", f"{decoded:+.3f}", f"{abs(decoded - true):.3f}"]
        source = feeling.marker.position if axis == "valence" else feeling.mood_at
        link = f"event/{source}" if source else None
        rows.append(TableRow([axis, *cells, f"{likeness.max():.2f}"], link))
        curve = likeness[:: hypervectors.DIMENSIONS // _CURVE_POINTS].tolist()
        curves.append(Series(axis, along, curve))
    return [
        Formula("decoded = the x that maximises cos(M ⊙ sign(Σ H(word)), L(x))"),
        Table("Decoded from the vector", ["axis", "true", "decoded", "error", "cosine"], rows),
        Plot("Each axis peaks at its value", "line", curves, "x", "cosine"),
    ]
