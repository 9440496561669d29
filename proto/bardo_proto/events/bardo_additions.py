"""Events that Bardo adds to the runtime's catalogue."""

from bardo_proto.events.base import Event, Id, Text, Unit


class DecisionMade(Event, tag="decision.made"):
    text: str
    tier: Text = None
    id: Id = None
    marker_id: Id = None
    # The MAGI verdict that it follows. Without one, the majority is taken to have prevailed.
    verdict: str | bool | None = None


class DecisionToken(Event, tag="decision.token"):
    """A piece of a decision that is still being written."""

    text: str
    done: bool = False
    tier: Text = None
    id: Id = None
    marker_id: Id = None


class DecisionReply(Event, tag="decision.reply"):
    """A piece of the answer given to a user, which may repeat the tokens just streamed."""

    text: str
    done: bool = False


class DecisionOutcome(Event, tag="decision.outcome"):
    """How a decision turned out: above zero is good."""

    decision_id: str | int
    value: float


class MagiVote(Event, tag="magi.vote"):
    voice: str
    verdict: str | bool | None = None
    confidence: Unit | None = None
    text: Text = None


class MarketValues(Event, tag="market.observation"):
    values: dict[str, float]
    # When the market had these values, where that is not when the agent saw them.
    as_of: Text = None
