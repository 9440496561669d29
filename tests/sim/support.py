"""A simulated life, taken apart."""

from typing import NamedTuple

from bardo_proto.events import bardo_additions


class Sitting(NamedTuple):
    """One deciding tick."""

    events: list
    votes: list
    decision: bardo_additions.DecisionMade

    @property
    def verdicts(self):
        return {vote.voice: vote.verdict for vote in self.votes}

    @property
    def sides(self):
        return len(set(self.verdicts.values()))


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def sittings(events):
    for decision in of(bardo_additions.DecisionMade, events):
        tick = [event for event in events if event.tick == decision.tick]
        yield Sitting(tick, of(bardo_additions.MagiVote, tick), decision)
