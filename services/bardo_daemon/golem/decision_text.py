"""Which markers a decision follows, and which pieces of text are one decision."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from bardo_daemon.golem.state import Speech
from bardo_proto.model.cues import Decision, Marker
from bardo_proto.text import safe_lines, safe_text

HOLD_S = 120.0
# Cues are for showing; the log has the whole text.
MAX_TEXT_CHARS = 8000
_MAX_MARKERS = 64
# A stream that stalls for longer than this is taken to have ended.
_STREAM_GAP_S = 30.0


class DecisionPiece(NamedTuple):
    """A piece is the text that one event adds to a decision."""

    position: int
    time: float
    text: str
    done: bool = True
    tier: str | None = None
    id: str | None = None
    marker_id: str | None = None


def feel(speech: Speech, marker: Marker) -> Marker:
    speech.recent = [*speech.recent[1 - _MAX_MARKERS :], marker]
    awaited_since = speech.awaited.pop(marker.id, None) if marker.id else None
    if awaited_since is None or marker.time - awaited_since > HOLD_S:
        speech.held = [*still_held(speech, marker.time)[1 - _MAX_MARKERS :], marker]
    return marker


def still_held(speech: Speech, time: float) -> list[Marker]:
    return [marker for marker in speech.held if time - marker.time <= HOLD_S]


def start_thinking(speech: Speech, tier: str | None) -> None:
    speech.closed = True
    speech.tier = tier


def add_token(speech: Speech, piece: DecisionPiece) -> Decision | None:
    current = _unclosed(speech, piece)
    if current is None or current.done or speech.reply is not None:
        return _begin(speech, piece)
    return _rewrite(speech, current, piece, current.as_written + piece.text)


def add_reply(speech: Speech, piece: DecisionPiece) -> Decision | None:
    """A reply that repeats the tokens just streamed is the same decision."""
    current = _unclosed(speech, piece)
    if current is not None and (speech.reply is not None or _repeats(current, piece)):
        speech.reply = reply = _with_lines((speech.reply or "") + piece.text)
        longest = current.as_written if current.text.startswith(_shown(reply)) else reply
        decision = _rewrite(speech, current, piece, longest)
    elif decision := _begin(speech, piece):
        speech.reply = decision.as_written
    speech.closed |= piece.done
    return decision


def end_thinking(speech: Speech, piece: DecisionPiece) -> Decision | None:
    """The model has finished, with or without a closing text."""
    current = _unclosed(speech, piece)
    has_text = bool(piece.text.strip())
    if current is None:
        decision = _begin(speech, piece)
    else:
        decision = _rewrite(speech, current, piece, piece.text if has_text else current.as_written)
    speech.closed |= has_text
    return decision


def state_decision(speech: Speech, piece: DecisionPiece) -> Decision | None:
    current = _unclosed(speech, piece)
    if current is not None and current.done and not _repeats(current, piece):
        speech.closed = True
    return end_thinking(speech, piece)


def _unclosed(speech: Speech, piece: DecisionPiece) -> Decision | None:
    current = speech.latest
    if current is None or speech.closed or piece.time - current.time > _STREAM_GAP_S:
        return None
    if piece.id and current.id and piece.id != current.id:
        return None
    led_by = {speech.named_marker, *(marker.id for marker in current.follows)}
    if piece.marker_id and piece.marker_id not in led_by and (speech.named_marker or current.done):
        return None
    marker_since_its_end = current.done and any(m.position > current.position for m in speech.held)
    return None if marker_since_its_end and not _repeats(current, piece) else current


def _repeats(current: Decision, piece: DecisionPiece) -> bool:
    old = current.text.strip()
    new = _shown(piece.text).strip()
    same_id = piece.id is not None and piece.id == current.id
    return same_id or old.startswith(new) or new.startswith(old)


def _shown(text: str) -> str:
    return safe_text(text, MAX_TEXT_CHARS).lstrip()


def _with_lines(text: str) -> str:
    return safe_lines(text, MAX_TEXT_CHARS).lstrip()


def _breaks(text: str) -> tuple[int, ...]:
    if "\n" not in text:
        return ()
    return tuple(found.start() for found in re.finditer("\n", _with_lines(text)))


def _rewrite(speech: Speech, current: Decision, piece: DecisionPiece, text: str) -> Decision | None:
    speech.latest = replace(
        current,
        position=piece.position,
        time=piece.time,
        text=_shown(text),
        breaks=_breaks(text),
        done=piece.done,
        tier=piece.tier or current.tier,
        id=piece.id or current.id,
    )
    if piece.marker_id:
        speech.held = [marker for marker in speech.held if marker.id != piece.marker_id]
    return speech.latest


def _begin(speech: Speech, piece: DecisionPiece) -> Decision | None:
    if not (text := _shown(piece.text)):
        return None
    held = still_held(speech, piece.time)
    awaits = None
    if piece.marker_id is None:
        previous = speech.latest.first if speech.latest else 0
        follows = [marker for marker in held if marker.position > previous]
    else:
        named = [marker for marker in speech.recent if marker.id == piece.marker_id][-1:]
        follows = [marker for marker in named if piece.time - marker.time <= HOLD_S]
        if not named:
            awaits = piece.marker_id
            speech.awaited = dict([*speech.awaited.items()][1 - _MAX_MARKERS :])
            speech.awaited[awaits] = piece.time
    # Only a marker with an id can still be claimed by a later decision.
    speech.held = [marker for marker in held if marker.id and marker not in follows]
    speech.latest = Decision(
        position=piece.position,
        time=piece.time,
        first=piece.position,
        first_time=piece.time,
        text=text,
        breaks=_breaks(piece.text),
        done=piece.done,
        tier=piece.tier or speech.tier,
        id=piece.id,
        follows=_merged(follows),
        awaits=awaits,
    )
    speech.closed = False
    speech.reply = None
    speech.tier = None
    speech.named_marker = piece.marker_id
    return speech.latest


def _merged(markers: list[Marker]) -> tuple[Marker, ...]:
    """Give the latest of each kind. A startle leads a decision only where no gut feeling does."""
    latest = {marker.kind: marker for marker in markers}
    if len(latest) > 1:
        latest.pop("startle", None)
    return tuple(sorted(latest.values(), key=lambda marker: marker.position))
