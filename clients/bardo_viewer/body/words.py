"""How times and history entries are put into words."""

from datetime import UTC, datetime
from functools import lru_cache

from bardo_proto.cues import Decision, MarkerKind
from bardo_viewer.history import Entry

MARKER_SIGNS: dict[MarkerKind, str] = {"negative": "▾", "positive": "▴", "startle": "◇"}


def span(seconds: float) -> str:
    for limit, unit, size in ((90, "s", 1), (5400, "min", 60), (172_800, "h", 3600)):
        if seconds < limit:
            return f"{int(max(seconds, 0) // size)} {unit}"
    return f"{int(seconds // 86_400)} days"


@lru_cache(maxsize=16)
def moment(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def footnote(entry: Entry) -> str:
    """What the gut said before a decision, and how the decision turned out."""
    parts = []
    if isinstance(entry.cue, Decision):
        parts = [f"{MARKER_SIGNS[m.kind]} {m.situation or m.kind}" for m in entry.cue.follows]
    if entry.outcome:
        parts.append("went well" if entry.outcome > 0 else "went badly")
    return " · ".join(parts)
