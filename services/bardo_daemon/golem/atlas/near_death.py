"""Near death: coming to the brink, the dead who wait there, and coming back."""

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.episodes import begin, end, under_way
from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.mortality import counts_anew
from bardo_daemon.golem.rules.handler_registry import notice, senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, consciousness, runtime_snapshot
from bardo_proto.model.atlas.life_review import Ancestor
from bardo_proto.model.cues import Notice
from bardo_proto.model.explanation_pages import AnyBlock, Table, TableRow

NAME = "near-death"
RETURN = "back-from-the-river"
_CLEAR, _TERMINAL, _DYING, _DEAD = range(4)
_RETURN_S = 9.0
_ANCESTORS_KEPT = 6
_MOST_GENERATIONS = 10**6
# Beginning to die starts the stages again, unless they are still playing.
_STAGES_S = 26.0
# A report and a recovery this close together are one survival.
_SAME_SURVIVAL_S = 60.0


def _nearness(state: GolemState) -> int:
    if state.life != "alive":
        return _DYING if state.life == "dying" else _DEAD
    # A new life keeps the last one's phase until it reports its own.
    is_own = state.set_by.get("phase", 0) >= state.inner.fate.born
    return _TERMINAL if state.phase == "terminal" and is_own else _CLEAR


@senses
def _weigh(
    state: GolemState,
    event: catalogue.VitalityUpdate
    | catalogue.VitalityPhaseTransition
    | catalogue.VitalityDeathInitiated
    | catalogue.NecrocracyGolemDied
    | catalogue.LifecycleBooted
    | catalogue.HeartbeatTick
    | runtime_snapshot.GolemSnapshot,
) -> Notice | None:
    fate = state.inner.fate
    if fate.nearness and _began_again(state, event):
        end(state, NAME, "it began again")
        if fate.nearness == _DEAD:
            state.inner.survivals = 0
        fate.nearness = _CLEAR
        fate.born = state.position
    before = fate.nearness
    fate.nearness = _nearness(state)
    fate.tick = state.tick
    if fate.nearness == before:
        return None
    episode = under_way(state, NAME)
    if fate.nearness == _DEAD:
        end(state, NAME, "it died")
    elif fate.nearness > before and (episode is None or state.time - episode.since > _STAGES_S):
        begin(state, NAME, derived=fate.nearness == _TERMINAL and state.phase_is_derived)
    elif fate.nearness == _CLEAR and episode:
        _come_back(state, derived=True)
        return notice(state, "consciousness", "back from the river")
    return None


def _began_again(state: GolemState, event: object) -> bool:
    fate = state.inner.fate
    if fate.nearness > _TERMINAL:
        return state.life == "alive"
    restarted = counts_anew(fate.tick, state.tick)
    return restarted or isinstance(event, catalogue.LifecycleBooted)


def _come_back(state: GolemState, derived: bool) -> None:
    inner = state.inner
    brink = under_way(state, NAME)
    end(state, NAME, "it came back")
    inner.survivals += 1
    begin(state, RETURN, derived, _RETURN_S, sources=(brink.position,) if brink else ())


@senses
def _survive(state: GolemState, event: consciousness.NearDeathSurvival) -> None:
    if state.life == "dead":
        return
    if state.life == "dying":
        state.life = "alive"
        state.cause_of_death = None
        state.set_by["life"] = state.position
    state.inner.fate.nearness, last = _nearness(state), state.inner.episodes.get(RETURN)
    if last and state.time - last.since < _SAME_SURVIVAL_S and not under_way(state, NAME):
        sources = (*last.sources[:1], state.position)
        state.inner.episodes[RETURN] = replace(last, derived=False, sources=sources)
    else:
        _come_back(state, derived=False)


def _generation(count: int | None) -> int | None:
    return count if count is not None and 0 <= count <= _MOST_GENERATIONS else None


@senses
def _descend(state: GolemState, event: catalogue.LifecycleBooted) -> None:
    state.inner.fate.generation = _generation(event.generation)


@senses
def _inherit(state: GolemState, event: catalogue.CoordinationBloodstainReceived) -> None:
    fate = state.inner.fate
    name = safe_labels.label(safe_labels.phrase(event.source_golem_id))
    told = _generation(event.source_generation), safe_labels.label(event.death_cause)
    others = [one for one in fate.ancestors if one.name is None or one.name != name]
    fate.ancestors = [*others, Ancestor(name, *told, state.position)][-_ANCESTORS_KEPT:]


@accounts_for(NAME)
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    meaning = (
        "It entered Terminal or began to die. Its life is reviewed from its own log: the most"
        " strongly felt moment of each stretch. Its ancestors are those whose bloodstains reached"
        " it, and the generations before its own."
    )
    send = "vitality.update with a vitality below 0.1, or vitality.death_initiated"
    if (episode := state.inner.episodes.get(NAME)) is None:
        return MechanismExplanation(None, meaning, send)
    ancestors = state.inner.fate.ancestors
    rows = [
        TableRow([one.name or "unnamed", one.cause or "–"], f"event/{one.position}")
        for one in ancestors
    ]
    blocks: list[AnyBlock] = [Table("Its ancestors", ["who", "died of"], rows)] if rows else []
    value = "under way" if episode.holds_at(time) else f"ended: {episode.ending}"
    rule = "Its vitality fell below 0.1." if episode.derived else None
    return MechanismExplanation(
        value, meaning, send, rule, [episode.position, *episode.sources], blocks
    )


@accounts_for(RETURN)
def _account_for_return(state: GolemState, time: float, part: str) -> MechanismExplanation:
    meaning = "How often it has come back from near death. Each return raises its derived Φ."
    send = "consciousness.near_death_survival, or a vitality that recovers from Terminal"
    episode = state.inner.episodes.get(RETURN)
    if episode is None or not state.inner.survivals:
        return MechanismExplanation(None, meaning, send)
    rule = "It left Terminal for a better phase, in the same life." if episode.derived else None
    return MechanismExplanation(
        state.inner.survivals, meaning, send, rule, [episode.position, *episode.sources]
    )
