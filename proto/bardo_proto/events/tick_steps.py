"""Events from inside a tick: its steps, what reached the context, who spoke, what was recalled."""

from bardo_proto.events.base import Count, Event, Text, Unit


class MindStep(Event, tag="mind.step"):
    """One of the pipeline's nine steps begins."""

    step: str
    text: Text = None


class WorkspaceItem(Event, tag="workspace.item"):
    """A specialist's output. It is `promoted` if it entered the model's context."""

    specialist: str
    text: str
    promoted: bool = False
    salience: Unit | None = None


class ExtensionVoice(Event, tag="extension.voice"):
    """An extension's part in a deliberation. The decision's `verdict` says if it was followed."""

    extension: str
    text: str
    stance: Text = None
    confidence: Unit | None = None
    # The other extensions whose output it used.
    draws_on: list[str] | None = None


class HermesSkill(Event, tag="hermes.skill"):
    """A skill was considered."""

    name: str
    text: Text = None
    triggers: list[str] | None = None
    activated: bool = False


class GrimoireRetrieved(Event, tag="grimoire.retrieved"):
    entry_id: str | int
    # How often it has been retrieved in all, where the agent keeps count.
    retrievals: Count = None


class GrimoireContradicted(Event, tag="grimoire.contradicted"):
    entry_id: str | int
    # What is left of the confidence in it.
    confidence: Unit | None = None
    reason: Text = None


class GrimoireForgotten(Event, tag="grimoire.forgotten"):
    entry_id: str | int


class TradingExposure(Event, tag="trading.exposure"):
    """The share of its means that is at stake, and in how many positions."""

    share: Unit
    positions: Count = None
