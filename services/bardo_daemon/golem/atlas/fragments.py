"""When a fragment may show: one at a time, well apart, and the rarer first."""

from functools import partial

from bardo_daemon.golem.episodes import LOOKOUTS, under_way
from bardo_daemon.golem.explanations import account_for_episodes
from bardo_daemon.golem.mortality import PHASE_FLOORS
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, older_runtime_spelling
from bardo_proto.model.atlas.episode import Episode
from bardo_proto.model.atlas.fragments import APART_S, LASTS_S
from bardo_proto.noise import seed_of, unit_noise

_WHISPER_GAPS_S = (60, 120)
_LOW_WHISPER_GAPS_S = (45, 90)
_LOW_BELOW_PLEASURE = -0.3
# A third is kept for its death.
_APPARITIONS_WHILE_ALIVE = 2
_GREAT_AGE_S = 1000 * 3600.0
_GREAT_PHI = 0.99
_GREAT_GENERATION = 10
_RARITY = {tier: rank for rank, tier in enumerate(LASTS_S)}


def _offer(state: GolemState, tier: str, topic: str) -> bool:
    """Give False if it had to give way."""
    recital = state.inner.recital
    if recital.waiting and recital.waiting.since <= state.time:
        recital.latest = recital.waiting
        recital.waiting = None
    if recital.waiting and _RARITY.get(recital.waiting.words[0], 0) > _RARITY[tier]:
        return False
    since = max(state.time, (recital.latest.until or 0) + APART_S if recital.latest else 0)
    recital.turns += 1
    recital.waiting = Episode(
        since, state.position, True, since + LASTS_S[tier], (tier, topic), {"turn": recital.turns}
    )
    recital.whisper_due = since + _gap_s(state)
    return True


def _is_low(state: GolemState) -> bool:
    pleasure = state.eased.get("pleasure")
    return pleasure is not None and pleasure.target < _LOW_BELOW_PLEASURE


def _gap_s(state: GolemState) -> float:
    least, most = _LOW_WHISPER_GAPS_S if _is_low(state) else _WHISPER_GAPS_S
    return least + (most - least) * unit_noise(seed_of(state.golem), state.inner.recital.turns)


def _is_preoccupied(state: GolemState, is_waking: bool = False) -> bool:
    is_asleep = not is_waking and under_way(state, "dreams") is not None
    return is_asleep or state.regime == "crisis" or state.phase == "terminal"


def _once(state: GolemState, tier: str, topic: str) -> None:
    spent = state.inner.recital.spent
    if topic not in spent and _offer(state, tier, topic):
        spent.append(topic)


def _appear(state: GolemState, topic: str) -> None:
    spent = state.inner.recital.spent
    has_room = spent.count("phase") + spent.count("dream") < _APPARITIONS_WHILE_ALIVE
    is_free = has_room and not _is_preoccupied(state, is_waking=topic == "dream")
    if is_free and _offer(state, "apparition", topic):
        spent.append(topic)


@senses
def _pass_time(
    state: GolemState, event: catalogue.HeartbeatTick | catalogue.DaimonAppraisal
) -> None:
    recital = state.inner.recital
    phi = state.eased.get("phi")
    if recital.whisper_due is None:
        recital.whisper_due = state.time + _gap_s(state)
    # As eased, so that a leap takes some seconds at that height.
    is_whole = phi and phi.target >= _GREAT_PHI and phi.at(state.time) >= _GREAT_PHI
    if not (is_whole or state.time >= recital.whisper_due) or _is_preoccupied(state):
        return
    if is_whole:
        _once(state, "revelation", "phi")
    if state.born_at is not None and state.time - state.born_at >= _GREAT_AGE_S:
        _once(state, "revelation", "age")
    if state.time >= recital.whisper_due:
        # A topic is never redacted, so it is never a word of the agent's own.
        phase = state.phase if state.phase in PHASE_FLOORS else None
        _offer(state, "whisper", "low" if _is_low(state) else phase or "any")


@senses
def _turn(
    state: GolemState, event: catalogue.VitalityUpdate | catalogue.VitalityPhaseTransition
) -> None:
    changed = state.earlier.get("phase")
    if changed and changed[1] == state.time and state.set_by["phase"] == state.position:
        waiting = state.inner.recital.waiting
        if not (
            waiting and waiting.words == ("apparition", "phase") and waiting.since >= state.time
        ):
            _appear(state, "phase")


@senses
def _born(state: GolemState, event: catalogue.LifecycleBooted) -> None:
    state.inner.recital.spent = []
    if event.generation == _GREAT_GENERATION:
        _once(state, "revelation", "lineage")


@senses
def _died(state: GolemState, event: catalogue.NecrocracyGolemDied) -> None:
    _once(state, "apparition", "death")


@senses
def _wake(
    state: GolemState, event: catalogue.DreamComplete | older_runtime_spelling.DreamEnd
) -> None:
    if getattr(event, "insights_crystallized", None):
        _appear(state, "dream")


def _showing(revelation: bool, state: GolemState, time: float) -> Episode | None:
    recital = state.inner.recital
    one = recital.waiting if recital.waiting and recital.waiting.since <= time else recital.latest
    return one if one and (one.words[:1] == ("revelation",)) == revelation else None


for _name in ("fragment", "revelation"):
    LOOKOUTS[_name] = partial(_showing, _name == "revelation")
    account_for_episodes(
        _name,
        "These are Bardo's words, and not the Golem's.",
        "heartbeat.tick or daimon.appraisal",
        "A whisper comes every 60 to 120 s, or 45 to 90 s in displeasure; an apparition with a new "
        "phase, a dream's insight or death; a revelation after 1,000 hours, at a Φ of 0.99, or to "
        "a tenth successor; an epigraph with a change of screen; a remark with near death, the "
        "Ganzfeld, the Zone, the skin or bioluminescence.",
    )
