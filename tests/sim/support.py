"""A simulated life, taken apart."""

from typing import NamedTuple

from bardo_proto.events import native


class Sitting(NamedTuple):
    """One deciding tick."""

    events: list
    votes: list
    decision: native.DecisionMade

    @property
    def verdicts(self):
        return {vote.voice: vote.verdict for vote in self.votes}

    @property
    def sides(self):
        return len(set(self.verdicts.values()))


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def sittings(events):
    for decision in of(native.DecisionMade, events):
        tick = [event for event in events if event.tick == decision.tick]
        yield Sitting(tick, of(native.MagiVote, tick), decision)
