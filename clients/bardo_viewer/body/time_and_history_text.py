"""How times and history entries are put into words."""

from datetime import UTC, datetime

from bardo_proto.model.cues import Decision, MarkerKind
from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.body.typography import TextDistortion
from bardo_viewer.model.daemons import Daemon
from bardo_viewer.model.history import HistoryEntry
from bardo_viewer.paint.caching import cached

MARKER_SIGNS: dict[MarkerKind, str] = {"negative": "▾", "positive": "▴", "startle": "◇"}


def rough_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{int(seconds) if seconds > 0 else 0} s"
    if seconds < 5400:
        return f"{int(seconds // 60)} min"
    return f"{int(seconds // 3600)} h" if seconds < 172_800 else f"{int(seconds // 86_400)} days"


def moment(seconds: float, exactly: bool = False) -> str:
    fraction = f".{min(round(seconds % 1 * 1000), 999):03}" if exactly else ""
    return f"{_second(int(seconds))}{fraction} UTC"


@cached(256)
def _second(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S")


def daemon_trouble(daemon: Daemon) -> str:
    """Say why one of several daemons has no Golem to show."""
    if (lost_s := daemon.connection.lost_s) is not None:
        return f"{daemon.trouble} for {rough_duration(lost_s)}"
    return daemon.trouble or ("no Golems yet" if daemon.is_up else "connecting")


def ending_words(seen: Snapshot) -> str:
    if seen.life != "alive":
        cause = f": {seen.cause_of_death}" if seen.cause_of_death else ""
        return (
            "Dying" if seen.dead_s is None else f"Died {rough_duration(seen.dead_s)} ago"
        ) + cause
    if seen.ends_in_s is None:
        return "No end is projected"
    how = f"derived from the {seen.ends_by} clock's pace" if seen.ends_by else "reported"
    return f"Projected end in {rough_duration(seen.ends_in_s)} ({how})"


def footnote(diction: TextDistortion, entry: HistoryEntry) -> str:
    """Say what the gut said before a decision, and how the decision turned out."""
    parts = []
    if isinstance(entry.cue, Decision):
        parts = [
            f"{MARKER_SIGNS[m.kind]} {diction.recalled(m.situation or m.kind)}"
            for m in entry.cue.follows
        ]
    if entry.outcome:
        parts.append("went well" if entry.outcome > 0 else "went badly")
    return " · ".join(parts)
