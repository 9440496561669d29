"""Which pattern the skin wears. Sleep and the approach of death are laid over it when sampled."""

from bardo_daemon.golem.crossfade import blend_to
from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.mind_level_state import ALARM_S, FADED_AT, FADES_FROM
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, runtime_snapshot
from bardo_proto.model.explanation_pages import Table, TableRow

CONFIDENT_FROM = 0.3
AROUSED_FROM = 0.4
ALARMING_FROM = 0.75
_RATE_PER_S = 2.0
_RULES = {
    "danger": f"a crisis; or for {ALARM_S:g} s, a negative marker of {ALARMING_FROM} or more",
    "dream": "a dream is under way",
    "volatile": f"a volatile regime, and arousal of {AROUSED_FROM} or more",
    "calm": f"a calm regime, dominance of {CONFIDENT_FROM} or more, arousal below {AROUSED_FROM}",
    "fading": f"vitality from {FADES_FROM} down to {FADED_AT} greys and coarsens any of them",
}


@senses
def _set_pattern(
    state: GolemState,
    event: catalogue.DaimonAppraisal
    | catalogue.HeartbeatMarketObservation
    | runtime_snapshot.GolemSnapshot,
) -> None:
    regime = state.regime
    arousal = state.eased.get("arousal")
    skin = state.inner.running.skin
    pattern = "danger" if regime == "crisis" else "plain"
    if arousal and arousal.target >= AROUSED_FROM:
        pattern = "volatile" if regime == "volatile" else pattern
    elif arousal and regime == "calm" and state.eased["dominance"].target >= CONFIDENT_FROM:
        pattern = "calm"
    if skin.pattern or regime:
        before = None if state.time == state.start else skin.pattern
        skin.pattern = blend_to(before, pattern, state.time, _RATE_PER_S)


@senses
def _alarm(state: GolemState, event: catalogue.DaimonSomaticMarker) -> None:
    marker = state.speech.recent[-1]
    skin = state.inner.running.skin
    if skin.pattern and marker.kind == "negative" and marker.strength >= ALARMING_FROM:
        if state.time >= skin.alarmed_until:
            skin.alarmed_at = state.time
        skin.alarmed_until = state.time + ALARM_S
        state.set_by["alarm"] = state.position


@accounts_for("skin")
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    running = state.inner.running
    vitality = state.eased.get("vitality")
    tenor = running.at(time, 0, vitality.at(time) if vitality else None)
    shares = tenor.skin | {"fading": tenor.fading}
    value: str | None = max(shares, key=shares.__getitem__)
    if max(shares.values()) < 0.05:
        value = "plain" if running.skin.pattern else None
    rests_on = ["regime", "arousal"] if running.skin.pattern else []
    rests_on += ["alarm"] * (time < running.skin.alarmed_until) + (
        ["vitality"] if tenor.fading else []
    )
    rests_on += ["sleep"] if tenor.sleep else []
    rows = [TableRow([name, f"{shares.get(name, 0):.0%}", rule]) for name, rule in _RULES.items()]
    return MechanismExplanation(
        value,
        "The pattern on its dots. The eyes, the motion and the glow stay its emotion's.",
        "heartbeat.market_observation and daimon.appraisal",
        "The first pattern below whose condition holds. With none, it wears its emotion's colour.",
        [state.set_by.get(name, 0) for name in rests_on],
        [Table("Its patterns", ["pattern", "worn", "when"], rows)],
    )
