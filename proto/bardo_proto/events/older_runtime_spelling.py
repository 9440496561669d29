"""The runtime's older subscription spelling.

Types whose shape the catalogue shares (`dream.start`, `grimoire.insight` …) are not repeated.
"""

from typing import ClassVar

from msgspec import UNSET, Struct, UnsetType

from bardo_proto.events import bardo_additions, catalogue
from bardo_proto.events.base import Count, Event, Flag, Id, Loose, Number, Signed, Text, Unit


class Homonym(Event):
    """Shares its `type` with a catalogue event. Any one of the telltale keys sets it apart."""

    telltales: ClassVar[tuple[str, ...]] = ()


class Pad(Struct):
    pleasure: Signed
    arousal: Signed
    dominance: Signed


class Clocks(Struct):
    economic: Unit | UnsetType = UNSET
    epistemic: Unit | UnsetType = UNSET
    stochastic: Unit | UnsetType = UNSET


class DaimonAppraisal(Homonym, tag="daimon.appraisal"):
    telltales: ClassVar[tuple[str, ...]] = ("pad",)
    pad: Pad
    plutchik: Text = None
    mortality_emotion: Text = None
    intensity: Number = None

    def meaning(self) -> Event:
        pad = self.pad
        return catalogue.DaimonAppraisal(
            pad.pleasure, pad.arousal, pad.dominance, self.plutchik, intensity=self.intensity
        )


class VitalityUpdate(Homonym, tag="vitality.update"):
    telltales: ClassVar[tuple[str, ...]] = ("clocks", "vitality")
    clocks: Clocks | None = None
    vitality: Unit | None = None
    phase: Text = None
    credit_balance: Number = None
    projected_life_hours: Number = None
    # People mix the spellings, and put `vitality` beside flat clocks.
    economic: Unit | UnsetType = UNSET
    epistemic: Unit | UnsetType = UNSET
    stochastic: Unit | UnsetType = UNSET

    def meaning(self) -> Event:
        clocks = self.clocks or self
        return catalogue.VitalityUpdate(
            clocks.economic,
            clocks.epistemic,
            clocks.stochastic,
            self.vitality,
            self.phase,
            self.credit_balance,
            self.projected_life_hours,
        )


class Probe(Struct):
    name: Text = None
    severity: Loose = None
    value: Loose = None


class HeartbeatTick(Homonym, tag="heartbeat.tick"):
    telltales: ClassVar[tuple[str, ...]] = ("probe_summary",)
    phase: Text = None
    tier: Text = None
    probe_summary: list[Probe] | None = None
    cost: Number = None

    def meaning(self) -> Event:
        return catalogue.HeartbeatTick(self.tier, cost=self.cost, phase=self.phase, tick=self.tick)


class InferenceToken(Homonym, tag="inference.token"):
    telltales: ClassVar[tuple[str, ...]] = ("content",)
    content: str
    done: bool = False
    tokens_so_far: Count = None

    def meaning(self) -> Event:
        return bardo_additions.DecisionToken(self.content, self.done)


class LlmStart(Event, tag="llm.start"):
    model: Text = None
    tier: Text = None

    def meaning(self) -> Event:
        return catalogue.InferenceStart(self.model, self.tier)


class LlmEnd(Event, tag="llm.end"):
    decision: Text = None
    model: Text = None
    tier: Text = None
    token_count: Count = None
    cost: Number = None

    def meaning(self) -> Event:
        return catalogue.InferenceEnd(
            self.decision, self.model, self.tier, output_tokens=self.token_count, cost_usd=self.cost
        )


class LlmToken(Event, tag="llm.token"):
    model: Text = None
    tier: Text = None


class HeartbeatSuppressed(Event, tag="heartbeat.suppressed"):
    reason: Text = None


class MortalityWarning(Event, tag="mortality.warning"):
    clock: Text = None
    level: Loose = None
    value: Number = None
    threshold: Number = None


class MortalityDeathImminent(Event, tag="mortality.death_imminent"):
    estimated_ticks_to_death: Number = None
    primary_cause: Text = None
    composite: Number = None


class MortalityStochasticCheck(Event, tag="mortality.stochastic_check"):
    hazard_rate: Number = None
    survived: Flag = None
    survival_probability: Number = None


class MortalitySenescence(Event, tag="mortality.senescence"):
    stage: Loose = None
    fitness: Number = None
    failing_domains: Loose = None


class DeathProtocolStep(Event, tag="death.protocol_step"):
    phase: Text = None
    previous_phase: Text = None
    estimated_remaining_ticks: Number = None
    detail: Loose = None


class DreamOutcome(Event, tag="dream.outcome"):
    cycle_id: Id = None
    quality_score: Number = None


class DreamEnd(Event, tag="dream.end"):
    cycle_id: Id = None


class CladeSync(Event, tag="clade.sync"):
    source_golem_id: Id = None
    entry_count: Count = None


class CladeAlert(Event, tag="clade.alert"):
    source_golem_id: Id = None
    alert_kind: Loose = None


class CladeSiblingDeath(Event, tag="clade.sibling_death"):
    source_golem_id: Id = None


class GrimoireHeuristic(Event, tag="grimoire.heuristic"):
    entry_id: Id = None
    confidence: Number = None
    summary: Text = None
    provenance: Loose = None


class GrimoireCausalLink(Event, tag="grimoire.causal_link"):
    entry_id: Id = None
    confidence: Number = None
    summary: Text = None
    provenance: Loose = None
