"""The spelling of the runtime's Rust types: an envelope around one of 62 payloads.

A payload's key is its class's name in camelCase.
"""

from bardo_proto.events import bardo_additions, catalogue, older_runtime_spelling
from bardo_proto.events.base import Count, Flag, Id, Loose, Number, Signed, Spelled, Text, Unit


class Payload(Spelled):
    pass


class HeartbeatTick(Payload):
    tick: Count = None
    tier: Text = None
    pe: Number = None
    threshold: Number = None

    def meaning(self) -> Spelled:
        return catalogue.HeartbeatTick(self.tier, self.pe, self.threshold)


class MarketObservation(Payload):
    regime: Text = None
    anomalies: list[str] | None = None
    probe_count: Count = None

    def meaning(self) -> Spelled:
        return catalogue.HeartbeatMarketObservation(self.regime, self.anomalies, self.probe_count)


class DaimonAppraisal(Payload):
    pleasure: Signed
    arousal: Signed
    dominance: Signed
    emotion: Text = None
    markers_fired: Count = None

    def meaning(self) -> Spelled:
        return catalogue.DaimonAppraisal(
            self.pleasure, self.arousal, self.dominance, self.emotion, self.markers_fired
        )


class SomaticMarkerFired(Payload):
    valence: Signed
    situation: Text = None
    source: Text = None

    def meaning(self) -> Spelled:
        return catalogue.DaimonSomaticMarker(self.valence, self.situation, source=self.source)


class VitalityUpdate(Payload):
    economic: Unit
    epistemic: Unit
    stochastic: Unit
    composite: Unit | None = None
    phase: Text = None

    def meaning(self) -> Spelled:
        return catalogue.VitalityUpdate(
            self.economic, self.epistemic, self.stochastic, self.composite, self.phase
        )


class PhaseTransition(Payload):
    to: str
    from_: Text = None
    cause: Text = None

    def meaning(self) -> Spelled:
        return catalogue.VitalityPhaseTransition(self.to, self.from_, self.cause)


class DeathClockAlarm(Payload):
    clock: Text = None
    value: Number = None
    threshold: Number = None

    def meaning(self) -> Spelled:
        return older_runtime_spelling.MortalityWarning(
            self.clock, value=self.value, threshold=self.threshold
        )


class LifecycleTransition(Payload):
    from_: Text = None
    to: Text = None

    def meaning(self) -> Spelled:
        died = self.to is not None and self.to.lower() == "dead"
        return catalogue.NecrocracyGolemDied() if died else self


class DeathInitiated(Payload):
    cause: Text = None

    def meaning(self) -> Spelled:
        return catalogue.VitalityDeathInitiated(self.cause)


class InferenceStart(Payload):
    model: Text = None
    tier: Text = None
    input_tokens: Count = None

    def meaning(self) -> Spelled:
        return catalogue.InferenceStart(self.model, self.tier, self.input_tokens)


class InferenceToken(Payload):
    token: str

    def meaning(self) -> Spelled:
        return bardo_additions.DecisionToken(self.token)


class InferenceComplete(Payload):
    output_tokens: Count = None
    cost: Number = None
    latency_ms: Number = None

    def meaning(self) -> Spelled:
        return catalogue.InferenceEnd(
            output_tokens=self.output_tokens, cost_usd=self.cost, latency_ms=self.latency_ms
        )


class GolemResponseChunk(Payload):
    content: str
    is_final: bool = False

    def meaning(self) -> Spelled:
        return bardo_additions.DecisionReply(self.content, self.is_final)


class ContextAssembled(Payload):
    total_tokens: Count = None
    categories: list[tuple[str, int]] | None = None

    def meaning(self) -> Spelled:
        return catalogue.ContextAssembled(self.total_tokens, dict(self.categories or ()) or None)


class HeartbeatComplete(Payload):
    tick: Count = None
    duration_ms: Number = None
    actions_taken: Count = None

    def meaning(self) -> Spelled:
        return catalogue.HeartbeatComplete(self.duration_ms, self.actions_taken, tick=self.tick)


class InsightPromoted(Payload):
    id: Id = None
    category: Text = None
    confidence: Number = None

    def meaning(self) -> Spelled:
        return catalogue.GrimoireInsight(self.id, self.confidence, domain=self.category)


class HeuristicEvolved(Payload):
    id: Id = None
    description: Text = None

    def meaning(self) -> Spelled:
        return older_runtime_spelling.GrimoireHeuristic(self.id, summary=self.description)


class KnowledgeDecayed(Payload):
    count: Count = None
    reason: Text = None


class WarningActivated(Payload):
    id: Id = None
    severity: Loose = None


class ScarRecorded(Payload):
    source_golem: Id = None
    warning: Text = None

    def meaning(self) -> Spelled:
        return catalogue.GrimoireWarning(summary=self.warning, is_bloodstain=True)


class CausalLinkUpdated(Payload):
    from_: Text = None
    to: Text = None
    strength: Number = None

    def meaning(self) -> Spelled:
        return catalogue.GrimoireCausalEdge(None, self.from_, self.to, confidence=self.strength)


class CuratorCycleComplete(Payload):
    entries_validated: Count = None
    entries_pruned: Count = None
    entries_promoted: Count = None


class GrimoireWarning(Payload):
    is_bloodstain: Flag = None


class DreamStart(Payload):
    trigger: Text = None


class DreamPhaseTransition(Payload):
    from_: Text = None
    to: Text = None


class DreamReplay(Payload):
    episode_id: Id = None
    utility: Number = None


class DreamCounterfactual(Payload):
    hypothesis: Text = None
    outcome: Loose = None


class DreamConsolidation(Payload):
    playbook_edits: Count = None
    insights_generated: Count = None


class DreamComplete(Payload):
    cycles_completed: Count = None


class MicroConsolidation(Payload):
    entries_processed: Count = None
    depotentiation_count: Count = None


class DreamHypothesis(Payload):
    confidence: Number = None


class ContextPolicySelfTuned(Payload):
    revision: Count = None
    adjustments: list[str] | None = None


class ToolStart(Payload):
    tool: Text = None
    category: Text = None

    def meaning(self) -> Spelled:
        return catalogue.ToolStart(self.tool, self.category)


class ToolProgress(Payload):
    tool: Text = None
    step: Loose = None
    pct: Number = None


class ToolComplete(Payload):
    tool: Text = None
    success: Flag = None
    duration_ms: Number = None

    def meaning(self) -> Spelled:
        result = None if self.success is None else "success" if self.success else "failure"
        return catalogue.ToolEnd(self.tool, result, duration_ms=self.duration_ms)


class PermitCreated(Payload):
    id: Id = None
    action: Text = None
    value_limit: Id = None


class PermitStateChange(Payload):
    id: Id = None
    from_: Text = None
    to: Text = None


class RiskAssessment(Payload):
    layer: Loose = None
    result: Loose = None


class CladeSyncComplete(Payload):
    entries_sent: Count = None
    entries_received: Count = None


class BloomUpdated(Payload):
    domains: list[str] | None = None


class PheromoneDeposited(Payload):
    layer: Loose = None
    domain: Text = None
    intensity: Number = None


class PheromoneRead(Payload):
    threats: Count = None
    opportunities: Count = None
    wisdom: Count = None


class BloodstainReceived(Payload):
    source_generation: Count = None
    warning: Text = None

    def meaning(self) -> Spelled:
        return catalogue.GrimoireWarning(summary=self.warning, is_bloodstain=True)


class CausalEdgePublished(Payload):
    from_var: Text = None
    to_var: Text = None


class SuccessorSpawned(Payload):
    successor_id: Id = None


class UserMessage(Payload):
    content: Text = None
    session_id: Id = None


class CreatureFormEvolved(Payload):
    from_form: Count = None
    to_form: Count = None


class ExpressionUpdated(Payload):
    expression: Text = None


class ParticleEffectTriggered(Payload):
    effect_type: Text = None


class AchievementUnlocked(Payload):
    id: Id = None
    description: Text = None


class MilestoneReached(Payload):
    name: Text = None
    value: Number = None


class HealthStatus(Payload):
    process: Text = None
    ok: Flag = None
    message: Text = None


class ShutdownInitiated(Payload):
    phase: Loose = None


class ResourceWarning(Payload):
    resource: Text = None
    utilization: Number = None


class ClockGammaTick(Payload):
    arousal: Number = None


class ClockThetaTick(Payload):
    predictions_resolved: Count = None


class ClockDeltaTick(Payload):
    entries_processed: Count = None


class ClockFrequencyAdjusted(Payload):
    scale: Number = None


class PredictionCreated(Payload):
    confidence: Number = None


class PredictionResolved(Payload):
    residual: Number = None
    within_interval: Flag = None
    confidence: Number = None


class SwapExecuted(Payload):
    pnl_usd: Number = None


class PositionLiquidated(Payload):
    loss_usd: Number = None
