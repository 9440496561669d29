"""Bounding the bytes on their way to the terminal, without which a slow link would eat the lead.

Two signs tell of a slow link. Most terminals answer a request for the cursor's place, which
dates the frame before it. For the others there is only the kernel's buffer filling up.
"""

import math
from collections import deque
from typing import NamedTuple

_PROBE_EVERY_S = 0.05
_UNANSWERED_PROBES = 3
_RETRY_PROBE_S = 1.0
# Delays beyond the link's own round trip.
_CLEAR_S = 0.025
_QUEUED_S = 0.06
_STALLED_S = 0.12
_MIN_RATE = 2_000.0
_UNLIMITED_RATE = 8_000_000.0
# Below this, a frame of text takes a noticeable part of the lead to arrive.
_SLOW_RATE = 200_000.0
_HEADROOM = 0.65
_EASED = 0.9
_BURST_S = 0.04
_PROVEN_OVER_S = 1.0
# Answers let a slow link run nearly full, so after an onset it is kept clear for the text.
_KEPT_CLEAR_S = 0.5
_SHARE_MEANWHILE = 0.3
_FULL_AGAIN_WITHIN_S = 0.5
_MEASURED_OVER_S = 1.5
_KERNEL_BUFFER_BYTES = 20_000
# Without answers, only trying full speed tells whether a link has improved. That fills the buffer
# for a moment, so it is put off while markers are being performed.
_BLIND_RETRY_AFTER_S = 60.0
_BLIND_RETRY_QUIET_S = 10.0


class _Probe(NamedTuple):
    column: int
    sent_at: float
    total: int
    drawing_s: float


class Pacer:
    """The pacer bounds the bytes that are on their way to the terminal."""

    def __init__(self, most: float = math.inf) -> None:
        """Rates are in bytes a second."""
        self.rate = self._most = most
        self._round_trip_s = math.inf
        self._probes: deque[_Probe] = deque(maxlen=64)
        self._probed_at = self._hold_until = self._full_at = self._blind_retry_at = -math.inf
        self._onset_at = -math.inf
        self._column = self._total = self._confirmed = 0
        self._allowance = self._checked_at = self._drawn_at = self._drawing_s = 0.0
        self._fills: deque[tuple[float, int]] = deque()
        self._receipts: deque[tuple[float, int]] = deque()

    @property
    def answers(self) -> bool:
        return self._round_trip_s < math.inf

    @property
    def is_slow(self) -> bool:
        return self.rate < _SLOW_RATE

    @property
    def budget(self) -> int | None:
        return None if self.rate == math.inf else max(int(self._allowance), 0)

    def expects_answer(self, now: float) -> bool:
        return bool(self._probes) and (self.answers or now - self._probed_at < _RETRY_PROBE_S)

    def may_send(self, now: float, written: int, backlog: int) -> bool:
        """Call at every tick, with how many bytes the kernel has taken and how many wait."""
        elapsed_s = min(now - self._checked_at, 1.0)
        self._checked_at = now
        if not self.answers and backlog and now >= self._hold_until:
            self._note_full_buffer(now, written)
        if not self.answers and now > self._blind_retry_at:
            self.rate = self._most
        if self._is_kept_clear(now):
            elapsed_s *= _SHARE_MEANWHILE
        if self.rate < math.inf:
            self._allowance = min(self._allowance + self.rate * elapsed_s, self.rate * _BURST_S)
        overdue = self._probes and now - self._probes[0].sent_at > self._round_trip_s + _STALLED_S
        return not (backlog or overdue or now < self._hold_until)

    def sent(
        self, now: float, size: int, has_onset: bool, width: int, drawing_s: float = 0.0
    ) -> bytes:
        """Note a frame begun at `now`, and give the probe that should follow it, if one should."""
        self._drawn_at = now
        self._drawing_s = drawing_s
        self._total += size
        if self.rate < math.inf:
            self._allowance -= size
        if has_onset:
            self._onset_at = now
            self._blind_retry_at = max(self._blind_retry_at, now + _BLIND_RETRY_QUIET_S)
        due = has_onset or (size and now - self._probed_at >= _PROBE_EVERY_S)
        listens = self.answers or len(self._probes) < _UNANSWERED_PROBES
        return self._probe(now, width) if due and listens else b""

    def nudge(self, now: float, width: int) -> bytes:
        """While held up, send another probe now and then, in case an answer was lost."""
        due = self.answers and self._probes and now - self._probed_at >= _RETRY_PROBE_S
        return self._probe(now, width) if due else b""

    def answered(self, now: float, column: int) -> tuple[float, float] | None:
        """Say when the answered frame was sent, and when it arrived (less the link's fixed
        delay).
        """
        if not self._probes:
            return None
        if any(probe.column == column for probe in self._probes):
            while self._probes[0].column != column:
                self._probes.popleft()
        probe = self._probes.popleft()
        self._round_trip_s = min(self._round_trip_s, now - probe.sent_at)
        delay_s = now - probe.sent_at - self._round_trip_s
        carried = probe.total - self._confirmed
        self._confirmed = probe.total
        proven = self._note_receipt(now)
        # The frame left only once drawn, and its answer lay unread while the latest was drawn.
        own_s = probe.drawing_s + self._drawing_s * (self._drawn_at > probe.sent_at)
        if delay_s - own_s > _QUEUED_S:
            # One hiccup delays several answers, and must not cut the rate again for each.
            least = min(self.rate, proven * _HEADROOM)
            self._lower_rate(max(carried / delay_s, min(self.rate, _UNLIMITED_RATE) / 4))
            self.rate = max(self.rate, least)
        elif delay_s - own_s < _CLEAR_S:
            raised = self.rate * 1.05 if self.rate < _UNLIMITED_RATE else math.inf
            self.rate = self.rate if self._is_kept_clear(now) else min(raised, self._most)
        elif self.is_slow:  # a queue is forming, behind which a key's answer would wait
            self.rate = max(min(self.rate, proven * _EASED), self.rate * _HEADROOM, _MIN_RATE)
        return probe.sent_at, probe.sent_at + delay_s

    def _is_kept_clear(self, now: float) -> bool:
        is_the_limit = self.answers and self.is_slow and self.rate < self._most
        return is_the_limit and now - self._onset_at < _KEPT_CLEAR_S

    def _note_receipt(self, now: float) -> float:
        """Give gives the rate at which the link has lately carried bytes."""
        self._receipts.append((now, self._confirmed))
        while len(self._receipts) > 1 and now - self._receipts[1][0] >= _PROVEN_OVER_S:
            self._receipts.popleft()
        since, before = self._receipts[0]
        return (self._confirmed - before) / max(now - since, _PROVEN_OVER_S)

    def _probe(self, now: float, width: int) -> bytes:
        # The answer repeats the column, which tells one probe from another.
        self._column = self._column % width + 1
        self._probes.append(_Probe(self._column, now, self._total, self._drawing_s))
        self._probed_at = now
        return b"\x1b[%dG\x1b[6n" % self._column

    def _note_full_buffer(self, now: float, written: int) -> None:
        """Between two moments at which the buffer was full, the link carried what we wrote."""
        if now - self._full_at > _FULL_AGAIN_WITHIN_S:
            self._fills.clear()
        self._full_at = now
        # A stall moves nothing, and says nothing of the link's speed.
        if not self._fills or written > self._fills[-1][1]:
            self._fills.append((now, written))
        while now - self._fills[0][0] > 2 * _MEASURED_OVER_S and len(self._fills) > 1:
            self._fills.popleft()
        span_s = now - self._fills[0][0]
        if len(self._fills) < 5 or span_s < _MEASURED_OVER_S:
            return
        measured = (written - self._fills[0][1]) / span_s
        self._lower_rate(measured)
        self._fills.clear()
        self._blind_retry_at = now + _BLIND_RETRY_AFTER_S
        # Frames queued behind a full buffer would arrive closer together than they left.
        unsent = self._total - written + _KERNEL_BUFFER_BYTES
        self._hold_until = now + min(unsent / measured, 5.0)

    def _lower_rate(self, measured: float) -> None:
        self.rate = max(min(self.rate, measured) * _HEADROOM, _MIN_RATE)
        self._allowance = 0.0
