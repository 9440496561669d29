"""A viewer's questions in flight: one for each subject, so that a slow one holds up no other."""

import itertools
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from bardo_proto import wire
from bardo_viewer.link.channel import Channel
from bardo_viewer.model.fetched_panels import PanelRequest, Panels

OnReply = Callable[[Any, float], None]
_SHORT_S = 1.0
_GIVE_UP_S = 3.0
_MOST_PATIENCE_S = 24.0


class _Question(NamedTuple):
    id: int
    asked_at: float
    on_reply: OnReply
    takes_failure: bool
    patience_s: float


class QueriesInFlight:
    """These are a viewer's unanswered queries, one for each subject."""

    def __init__(self, channel: Channel) -> None:
        self.now = 0.0
        self._channel = channel
        self._ids = itertools.count(1)
        self._open: dict[str, _Question] = {}
        self._fetched: dict[str, tuple[PanelRequest, float]] = {}

    def ask(
        self, subject: str, query: wire.AnyQuery, on_reply: OnReply, takes_failure: bool = False
    ) -> None:
        """A failure that is not taken counts as no reply, so it is not asked again at once."""
        # An answer that always takes longer than the wait for it would never be heard.
        waited_s = self._open[subject].patience_s if self.is_overdue(subject) else 0.0
        patience_s = min(max(2 * waited_s, _GIVE_UP_S), _MOST_PATIENCE_S)
        self._open[subject] = _Question(
            next(self._ids), self.now, on_reply, takes_failure, patience_s
        )
        self._channel.send(replace(query, id=self._open[subject].id))

    def fetch(self, wants: Iterable[PanelRequest], panels: Panels) -> bool:
        """Say whether one of them has to wait for its interval, and that is short."""
        is_waiting = False
        for want in wants:
            if not self._is_due(want):
                last = self._fetched.get(want.panel)
                has_news = want.changes or last is None or want.query != last[0].query
                is_waiting |= has_news and want.every_s < _SHORT_S
                continue
            self._fetched[want.panel] = want, self.now
            self.ask(want.panel, want.query, partial(_fill, panels, want.panel), want.takes_failure)
        return is_waiting

    def is_overdue(self, subject: str) -> bool:
        question = self._open.get(subject)
        return question is not None and self.now - question.asked_at >= question.patience_s

    def is_free(self, subject: str) -> bool:
        return subject not in self._open or self.is_overdue(subject)

    def forget(self, subject: str | None = None) -> None:
        self._open = {name: q for name, q in self._open.items() if subject not in (None, name)}
        if subject is None:
            self._fetched.clear()

    def hear(self) -> bool:
        """Say whether any answer came."""
        has_come = False
        for reply in self._channel.replies():
            has_come = True
            for subject, question in self._open.items():
                if question.id == reply.id:
                    if question.takes_failure or not isinstance(reply, wire.Failure):
                        self.forget(subject)
                        question.on_reply(reply, self.now)
                    break
        return has_come

    def _is_due(self, want: PanelRequest) -> bool:
        if want.panel in self._open or want.panel not in self._fetched:
            return self.is_free(want.panel)
        last, asked_at = self._fetched[want.panel]
        has_news = want.changes or want.query != last.query
        return want.about != last.about or (has_news and self.now - asked_at >= want.every_s)


def _fill(panels: Panels, panel: str, reply: wire.AnyReply, now: float) -> None:
    panels.take(panel, reply)
