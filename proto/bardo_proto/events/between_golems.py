"""Events between Golems, for which the runtime's catalogue has no type."""

from bardo_proto.events.base import Event, Id, Ids, Number, Text, Unit


class SkillShared(Event, tag="coordination.skill_shared"):
    """Reported by the Golem that gives."""

    peer_id: str | int
    skill: Text = None
    entry_ids: Ids = None
    value: Unit | None = None


class MarketplaceTrade(Event, tag="marketplace.trade"):
    """Reported by the seller of some knowledge."""

    buyer_id: str | int
    entry_ids: Ids = None
    price: Number = None
    value: Unit | None = None


class CoordinatorSignal(Event, tag="coordination.coordinator_signal"):
    """Reported by each Golem that the signal reaches."""

    text: Text = None
    coordinator: Id = None


class Connection(Event, tag="coordination.connection"):
    """Whether the Golem can reach its clade and its coordinator."""

    online: bool
