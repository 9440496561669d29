"""The Zone: a regime that this Golem has never seen, and has nothing written for."""

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.episodes import begin, end, under_way
from bardo_daemon.golem.explanations import account_for_episodes
from bardo_daemon.golem.rules.handler_registry import notice, senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, consciousness, tick_steps
from bardo_proto.model.cues import Notice

# To a newborn everything is new, so its first regimes are only its home.
LIVED_SIGHTINGS = 10
PASSES_AFTER = 3
_REGIMES_KEPT = 64
# One that is reported by a Golem that names no regimes might never end.
_UNSIGHTED_S = 60.0

account_for_episodes(
    "zone",
    "Uncharted ground: the edges waver, particles misbehave, and the body feels its way.",
    "heartbeat.market_observation, or consciousness.zone_mode_entered",
    f"After {LIVED_SIGHTINGS} observations, a regime that it has never seen and that no entry or "
    "skill's trigger names, while its exposure is not 0. It ends with an entry for that regime, "
    f"an exposure of 0, or {PASSES_AFTER} observations running of other regimes.",
)


def _is_charted(state: GolemState, regime: str) -> bool:
    knowledge = state.inner.knowledge
    triggers = (trigger for skill in knowledge.skills.values() for trigger in skill.triggers)
    return any(entry.regime == regime for entry in knowledge.entries.values()) or any(
        f" {regime} " in f" {trigger} " for trigger in triggers
    )


def _leave(state: GolemState, ending: str) -> Notice | None:
    left = end(state, "zone", ending)
    return notice(state, "consciousness", f"left the Zone: {ending}") if left else None


@senses
def _sight(state: GolemState, event: catalogue.HeartbeatMarketObservation) -> Notice | None:
    territory = state.inner.running.territory
    regime = state.regime
    if regime is None or state.set_by.get("regime") != state.position or state.life == "dead":
        return None
    territory.sightings += 1
    zone = under_way(state, "zone")
    if zone and zone.until is not None:  # it was reported before any regime was
        words = zone.words or (regime,)
        zone = state.inner.episodes["zone"] = replace(zone, words=words, until=None)
    if regime not in territory.regimes:
        territory.regimes = [*territory.regimes, regime][-_REGIMES_KEPT:]
        is_exposed = territory.sightings > LIVED_SIGHTINGS and state.inner.exposure != 0
        if is_exposed and not (zone and zone.words == (regime,)) and not _is_charted(state, regime):
            territory.elsewhere = 0
            if zone:  # deeper in, and not in again
                state.inner.episodes["zone"] = replace(
                    zone, position=state.position, words=(regime,)
                )
            else:
                begin(state, "zone", derived=True, words=(regime,))
            return notice(state, "consciousness", "entered the Zone (derived)", regime)
    if zone is None:
        return None
    territory.elsewhere = 0 if zone.words == (regime,) else territory.elsewhere + 1
    return _leave(state, "passed") if territory.elsewhere >= PASSES_AFTER else None


@senses
def _entered(state: GolemState, event: consciousness.ZoneModeEntered) -> None:
    regime = safe_labels.label(event.regime) or state.regime
    zone = under_way(state, "zone")
    state.inner.running.territory.elsewhere = 0
    words = (regime,) if regime else ()
    if zone:
        state.inner.episodes["zone"] = replace(
            zone, derived=False, position=state.position, words=words, sources=(zone.position,)
        )
    elif state.life != "dead":
        is_blind = not state.inner.running.territory.sightings
        begin(state, "zone", False, _UNSIGHTED_S if is_blind else None, words=words)


@senses
def _adapt(
    state: GolemState, event: catalogue.GrimoireInsight | catalogue.GrimoireWarning
) -> Notice | None:
    zone = under_way(state, "zone")
    return (
        _leave(state, "adapted") if zone and safe_labels.label(event.regime) in zone.words else None
    )


@senses
def _retreat(state: GolemState, event: tick_steps.TradingExposure) -> Notice | None:
    return _leave(state, "retreated") if event.share == 0 else None


@senses
def _die(state: GolemState, event: catalogue.NecrocracyGolemDied) -> None:
    end(state, "zone", "died")
