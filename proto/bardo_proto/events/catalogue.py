"""The runtime's event catalogue, which is also Bardo's own spelling."""

from msgspec import UNSET, UnsetType

from bardo_proto.events.base import (
    Appraised,
    Count,
    Event,
    Flag,
    Id,
    Ids,
    Loose,
    Number,
    Signed,
    Text,
    Unit,
)


class DaimonAppraisal(Event, tag="daimon.appraisal"):
    pleasure: Signed
    arousal: Signed
    dominance: Signed
    emotion: Text = None
    markers_fired: Count = None
    intensity: Number = None
    appraised: Appraised | None = None


class DaimonSomaticMarker(Event, tag="daimon.somatic_marker"):
    valence: Signed | None = None
    situation: Text = None
    strength: Unit | None = None
    kind: Text = None
    id: Id = None
    source: Loose = None
    strategy_param: Loose = None
    appraised: Appraised | None = None

    def __post_init__(self) -> None:
        if self.valence is None and not self.is_startle:
            raise ValueError("a marker needs a number as its `valence`, unless it is a startle")

    @property
    def is_startle(self) -> bool:
        return self.kind is not None and self.kind.lower() == "startle"


class VitalityUpdate(Event, tag="vitality.update"):
    """A clock may be left out, but not null: that is how the runtime writes NaN."""

    economic: Unit | UnsetType = UNSET
    epistemic: Unit | UnsetType = UNSET
    stochastic: Unit | UnsetType = UNSET
    composite: Unit | None = None
    phase: Text = None
    credit_balance: Number = None
    projected_life_hours: Number = None
    appraised: Appraised | None = None

    def __post_init__(self) -> None:
        clocks = (self.economic, self.epistemic, self.stochastic)
        if self.composite is None and all(clock is UNSET for clock in clocks):
            raise ValueError("needs `economic`, `epistemic`, `stochastic` or `composite`")


class VitalityPhaseTransition(Event, tag="vitality.phase_transition"):
    to: str
    from_: Text = None
    trigger: Loose = None
    vitality_at_transition: Number = None


class VitalityDeathInitiated(Event, tag="vitality.death_initiated"):
    cause: Text = None
    vitality_at_death: Number = None
    ticks_lived: Count = None


class VitalityThanatopsisPhase(Event, tag="vitality.thanatopsis_phase"):
    phase: Text = None
    detail: Loose = None


class VitalitySuccessorSpawned(Event, tag="vitality.successor_spawned"):
    successor_id: Id = None
    generation: Count = None
    genome_entries: Loose = None
    inherited_heuristics: Loose = None


class HeartbeatTick(Event, tag="heartbeat.tick"):
    tier: Text = None
    pe: Number = None
    threshold: Number = None
    cost: Number = None
    # The pipeline's step, where an agent beats once for each.
    phase: Text = None


class HeartbeatComplete(Event, tag="heartbeat.complete"):
    duration_ms: Number = None
    actions_taken: Loose = None
    total_cost: Number = None


class HeartbeatMarketObservation(Event, tag="heartbeat.market_observation"):
    regime: Text = None
    anomalies: Loose = None
    probe_count: Count = None
    domain: Text = None
    # Its stance toward risk, in a word.
    posture: Text = None


class HeartbeatTierSelected(Event, tag="heartbeat.tier_selected"):
    tier: Text = None
    rationale: Text = None
    pe: Number = None
    threshold: Number = None
    vitality: Number = None
    arousal: Number = None


class DaimonEmotionalShift(Event, tag="daimon.emotional_shift"):
    from_: Text = None
    to: Text = None
    trigger: Loose = None


class InferenceStart(Event, tag="inference.start"):
    model: Text = None
    tier: Text = None
    estimated_input_tokens: Count = None
    pipeline_profile: Loose = None


class InferenceToken(Event, tag="inference.token"):
    model: Text = None
    tier: Text = None
    token_count: Count = None


class InferenceEnd(Event, tag="inference.end"):
    decision: Text = None
    model: Text = None
    tier: Text = None
    input_tokens: Count = None
    output_tokens: Count = None
    cache_read_tokens: Count = None
    cost_usd: Number = None
    latency_ms: Number = None


class InferenceCacheHit(Event, tag="inference.cache_hit"):
    pass


class InferenceProviderFallback(Event, tag="inference.provider_fallback"):
    pass


class DreamStart(Event, tag="dream.start"):
    cycle_id: Id = None
    trigger: Loose = None


class DreamPhase(Event, tag="dream.phase"):
    cycle_id: Id = None
    phase: Text = None
    budget_tokens: Count = None


class DreamHypothesis(Event, tag="dream.hypothesis"):
    cycle_id: Id = None
    hypothesis: Text = None
    seed_episode_tick: Count = None


class DreamCounterfactual(Event, tag="dream.counterfactual"):
    cycle_id: Id = None
    hypothesis: Text = None
    outcome: Loose = None
    lesson: Text = None
    confidence: Number = None


class DreamComplete(Event, tag="dream.complete"):
    cycle_id: Id = None
    episodes_replayed: Count = None
    counterfactuals_generated: Count = None
    insights_crystallized: Count = None
    heuristics_proposed: Count = None
    episodes_depotentiated: Count = None
    playbook_edits: Loose = None


class GrimoireInsight(Event, tag="grimoire.insight"):
    entry_id: Id = None
    confidence: Number = None
    summary: Text = None
    source: Loose = None
    provenance: Loose = None
    domain: Text = None
    # The market regime that it is about.
    regime: Text = None
    # The Golem that it had this entry from.
    source_golem_id: Id = None


class GrimoireWarning(Event, tag="grimoire.warning"):
    entry_id: Id = None
    confidence: Number = None
    summary: Text = None
    provenance: Loose = None
    is_bloodstain: Flag = None
    domain: Text = None
    regime: Text = None
    # The Golem that it had this entry from.
    source_golem_id: Id = None


class GrimoireHeuristicPromoted(Event, tag="grimoire.heuristic_promoted"):
    entry_id: Id = None
    from_tier: Loose = None
    to_tier: Loose = None
    confidence: Number = None
    validation_count: Count = None


class GrimoireHeuristicDemoted(Event, tag="grimoire.heuristic_demoted"):
    entry_id: Id = None
    from_tier: Loose = None
    to_tier: Loose = None
    reason: Text = None


class GrimoireCuratorCycle(Event, tag="grimoire.curator_cycle"):
    entries_processed: Count = None
    entries_pruned: Count = None
    entries_promoted: Count = None
    entries_demoted: Count = None
    duration_ms: Number = None


class GrimoirePlaybookEvolved(Event, tag="grimoire.playbook_evolved"):
    edits: Loose = None
    dream_cycle_id: Id = None


class GrimoireCausalEdge(Event, tag="grimoire.causal_edge"):
    entry_id: Id = None
    from_variable: Text = None
    to_variable: Text = None
    direction: Loose = None
    confidence: Number = None
    lag_ticks: Number = None


class CoordinationPheromoneDeposited(Event, tag="coordination.pheromone_deposited"):
    layer: Loose = None
    signal_class: Loose = None
    strength: Number = None
    domain: Text = None


class CoordinationPheromoneSensed(Event, tag="coordination.pheromone_sensed"):
    layer: Loose = None
    signal_class: Loose = None
    strength: Number = None
    confirmations: Count = None
    source_hash: Loose = None


class CoordinationPheromoneEvaporated(Event, tag="coordination.pheromone_evaporated"):
    layer: Loose = None
    signal_class: Loose = None
    original_strength: Number = None
    age_seconds: Number = None


class CoordinationBloodstainReceived(Event, tag="coordination.bloodstain_received"):
    source_golem_id: Id = None
    source_generation: Count = None
    death_cause: Text = None
    warnings_count: Count = None
    causal_edges_count: Count = None


class CoordinationCladeSync(Event, tag="coordination.clade_sync"):
    entries_sent: Count = None
    entries_received: Count = None
    siblings_online: Loose = None
    clade: Text = None
    # To whom it sent which entries, and what they were worth.
    peer_id: Id = None
    entry_ids: Ids = None
    value: Unit | None = None


class CorticalSignalUpdated(Event, tag="cortical.signal_updated"):
    signal_name: Text = None
    old_value: Loose = None
    new_value: Loose = None
    source: Loose = None


class CorticalThresholdCrossed(Event, tag="cortical.threshold_crossed"):
    signal_name: Text = None
    threshold: Number = None
    direction: Loose = None
    value: Number = None


class PredictionCreated(Event, tag="prediction.created"):
    prediction_id: Id = None
    domain: Text = None
    confidence: Number = None
    interval_low: Number = None
    interval_high: Number = None
    resolves_at: Loose = None


class PredictionResolved(Event, tag="prediction.resolved"):
    prediction_id: Id = None
    domain: Text = None
    predicted: Number = None
    actual: Number = None
    residual: Number = None
    within_interval: Flag = None


class PredictionAccuracyUpdated(Event, tag="prediction.accuracy_updated"):
    domain: Text = None
    accuracy_7d: Number = None
    accuracy_30d: Number = None
    calibration_ece: Number = None
    total_resolved: Count = None


class PredictionExpired(Event, tag="prediction.expired"):
    pass


class ClockGammaTick(Event, tag="clock.gamma_tick"):
    interval_ms: Number = None
    arousal: Number = None
    signals_sampled: Loose = None


class ClockThetaTick(Event, tag="clock.theta_tick"):
    interval_ms: Number = None
    predictions_resolved: Count = None
    actions_evaluated: Count = None


class ClockDeltaTick(Event, tag="clock.delta_tick"):
    interval_ms: Number = None
    consolidation_type: Loose = None
    entries_processed: Count = None


class ClockFrequencyAdjusted(Event, tag="clock.frequency_adjusted"):
    scale: Text = None
    old_interval_ms: Number = None
    new_interval_ms: Number = None
    trigger: Loose = None


class NecrocracyGolemDied(Event, tag="necrocracy.golem_died"):
    generation: Count = None
    ticks_lived: Count = None
    cause: Text = None
    testament_hash: Loose = None


class NecrocracyKnowledgeBequeathed(Event, tag="necrocracy.knowledge_bequeathed"):
    entries_count: Count = None
    warnings_count: Count = None
    causal_edges_count: Count = None
    successor_id: Id = None
    entry_ids: Ids = None


class NecrocracyLetheContribution(Event, tag="necrocracy.lethe_contribution"):
    entries_count: Count = None
    anonymized: Loose = None
    entry_ids: Ids = None


class ToolStart(Event, tag="tool.start"):
    tool_name: Text = None
    action_kind: Loose = None
    params_hash: Loose = None
    risk_tier: Loose = None
    permit_id: Id = None


class ToolUpdate(Event, tag="tool.update"):
    tool_name: Text = None
    progress: Number = None
    step: Loose = None
    intermediate: Loose = None


class ToolEnd(Event, tag="tool.end"):
    tool_name: Text = None
    result: Loose = None
    tx_hash: Text = None
    gas_used: Loose = None
    duration_ms: Number = None
    block_reason: Text = None


class PermitCreated(Event, tag="permit.created"):
    permit_id: Id = None
    action_kind: Loose = None
    risk_tier: Loose = None


class PermitCommitted(Event, tag="permit.committed"):
    permit_id: Id = None
    action_kind: Loose = None
    risk_tier: Loose = None


class PermitExpired(Event, tag="permit.expired"):
    permit_id: Id = None
    action_kind: Loose = None
    risk_tier: Loose = None


class PermitBlocked(Event, tag="permit.blocked"):
    permit_id: Id = None
    action_kind: Loose = None
    risk_tier: Loose = None
    block_reason: Text = None


class TradingSwapExecuted(Event, tag="trading.swap_executed"):
    pair: Loose = None
    side: Text = None
    amount_in: Loose = None
    amount_out: Loose = None
    price: Number = None
    slippage_bps: Number = None
    gas_usd: Number = None
    pnl_usd: Number = None
    tx_hash: Text = None
    venue: Text = None


class TradingPositionLiquidated(Event, tag="trading.position_liquidated"):
    position_id: Id = None
    protocol: Text = None
    loss_usd: Number = None
    cause: Text = None
    tx_hash: Text = None


class TradingLpRebalanced(Event, tag="trading.lp_rebalanced"):
    pass


class TradingVaultDeposit(Event, tag="trading.vault_deposit"):
    pass


class TradingVaultWithdrawal(Event, tag="trading.vault_withdrawal"):
    pass


class LifecycleBooted(Event, tag="lifecycle.booted"):
    generation: Count = None
    config_hash: Loose = None
    simulated: Flag = None
    clade: Text = None
    archetype: Text = None
    domain: Text = None
    predecessor_id: Id = None


class LifecycleShutdown(Event, tag="lifecycle.shutdown"):
    reason: Text = None


class ContextAssembled(Event, tag="context.assembled"):
    total_tokens: Count = None
    category_sizes: Loose = None
    policy_revision: Loose = None
    steer_present: Flag = None


class ContextCompaction(Event, tag="context.compaction"):
    pass


class ContextToolsPruned(Event, tag="context.tools_pruned"):
    pass
