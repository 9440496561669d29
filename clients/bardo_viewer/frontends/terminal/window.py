"""The terminal's window has a title, raises desktop notifications, and reports its focus."""

from collections.abc import Mapping

from bardo_proto.text import safe_text
from bardo_viewer.state import ViewerState

_SAVE_TITLE = b"\x1b[22;2t"
_RESTORE_TITLE = b"\x1b[23;2t"
_REPORT_FOCUS = b"\x1b[?1004h"
_IGNORE_FOCUS = b"\x1b[?1004l"
_NOTICE_CHARS = 200


class Window:
    """The window gives the bytes that keep its title and its notifications up to date."""

    def __init__(self, notifies: bool, environment: Mapping[str, str]) -> None:
        self._notifies = notifies
        self._title: str | None = None
        self._reports_focus = False
        term = environment.get("TERM", "")
        # These know only the sequence of urxvt. The rest that know any know that of iTerm2.
        is_urxvt = term.startswith(("rxvt", "foot")) or "VTE_VERSION" in environment
        self._opening = "777;notify;Bardo;" if is_urxvt else "9;Bardo: "
        self._in_tmux = "TMUX" in environment
        # The Linux console would print a title's words.
        self._has_title = term != "linux"

    def news(self, state: ViewerState) -> bytes:
        sent = b"" if self._reports_focus else _REPORT_FOCUS
        self._reports_focus = True
        if self._has_title and (title := title_of(state)) != self._title:
            sent += _SAVE_TITLE * (self._title is None) + f"\x1b]2;{title}\x1b\\".encode()
            self._title = title
        notices = state.attention.notices
        while notices and state.lead.watermark == float("inf"):
            notice = notices.popleft()
            sent += self._notification(notice) if self._notifies else b""
        return sent

    def restore(self) -> bytes:
        sent = _RESTORE_TITLE * (self._title is not None) + _IGNORE_FOCUS * self._reports_focus
        self._title = None
        self._reports_focus = False
        return sent

    def _notification(self, words: str) -> bytes:
        text = safe_text(words, _NOTICE_CHARS).replace(";", ",")
        sequence = f"\x1b]{self._opening}{text}\x1b\\".encode()
        if self._in_tmux:
            return b"\x1bPtmux;" + sequence.replace(b"\x1b", b"\x1b\x1b") + b"\x1b\\"
        return sequence


def title_of(state: ViewerState) -> str:
    """A title has only our own words, since some terminals can be made to type theirs."""
    seen = state.snapshot
    words = state.attention.worst
    if state.connection.state in ("lost", "refused"):
        words = "no daemon"
    elif seen and seen.playback and seen.playback.now is None:
        words = "replay"
    elif seen and words is None and seen.derived_run is None:
        phase = seen.phase if seen.phase in ("declining", "terminal") else None
        words = seen.life if seen.life != "alive" else "silent" if seen.silent else phase
    return f"{words} - bardo" if words else "bardo"
