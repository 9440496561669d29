"""The ten ConsciousnessEvent variants. Each class bears the name that serde gives its variant."""

from bardo_proto.events.base import Count, Event, Text, Unit


class PhiChanged(Event, tag="consciousness.phi_changed"):
    new: Unit
    old: Unit | None = None


class FlowStateEntered(Event, tag="consciousness.flow_state_entered"):
    pass


class FlowStateBroken(Event, tag="consciousness.flow_state_broken"):
    reason: Text = None


class StrangeLoopDetected(Event, tag="consciousness.strange_loop_detected"):
    self_reference_depth: Count = None


class GanzfeldEntered(Event, tag="consciousness.ganzfeld_entered"):
    duration_ticks: Count = None


class ZoneModeEntered(Event, tag="consciousness.zone_mode_entered"):
    regime: Text = None


class NearDeathSurvival(Event, tag="consciousness.near_death_survival"):
    pass


class QuorumFormed(Event, tag="consciousness.quorum_formed"):
    domain: Text = None
    count: Count = None
    threshold: Count = None


class MurmurationTriggered(Event, tag="consciousness.murmuration_triggered"):
    golem_count: Count = None


class EntropySpike(Event, tag="consciousness.entropy_spike"):
    entropy: float
    phase: Text = None
