"""Flow: challenge has matched skill for a while. It breaks when either outruns the other."""

import math
import re

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.atlas.flow_ending import interrupt_flow
from bardo_daemon.golem.atlas.knowledge import entry_named
from bardo_daemon.golem.episodes import begin, end, under_way
from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.mind_level_state import Fit
from bardo_daemon.golem.rules.handler_registry import Deciding, notice, senses
from bardo_daemon.golem.senses.market import PRICE_NAMES
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import (
    bardo_additions,
    catalogue,
    consciousness,
    runtime_snapshot,
    tick_steps,
)
from bardo_proto.model.cues import Notice
from bardo_proto.model.explanation_pages import AnyBlock, Prose, Table, TableRow
from bardo_proto.model.readings import written

MATCHES_WITHIN = 0.06
BREAKS_BEYOND = 0.15
MATCHES_NEEDED = 5
# A mean move of the price between two observations: no challenge, and the most.
_DULLEST = 1e-4
_WILDEST = 1e-2
_FOLLOWS = 0.2
# A report this soon after a flow has ended is of that same end.
_SAME_BREAK_S = 60.0
_LOAD_SHARE = 0.25
_FULL_POSITIONS = 8
_FULL_ENTRIES = 60
_FULL_SKILLS = 20
_HALF_MATURE = 300
_BORED = re.compile(r"bore|under.?challeng|too (easy|simple)|skill.?exceed")
_OVERWHELMED = re.compile(r"overwhelm|anxi|over.?challeng|too hard|challenge.?exceed")
_MEANING = "In flow the body is still, and all around it falls into orbit."
_RULE = (
    f"Challenge within {MATCHES_WITHIN} of skill for {MATCHES_NEEDED} observations running, awake "
    f"and outside the Zone. It breaks when they are over {BREAKS_BEYOND} apart."
)
_Parts = dict[str, float]


def _demands(state: GolemState) -> _Parts:
    known = state.inner
    fit = state.inner.running.fit
    parts = {}
    if fit.swing is not None:
        wildness = math.log(max(fit.swing, _DULLEST) / _DULLEST) / math.log(_WILDEST / _DULLEST)
        parts["volatility"] = min(wildness, 1.0)
    elif fit.error is not None:
        parts["volatility"] = fit.error
    if known.exposure is not None:
        held = known.positions
        spread = (
            known.exposure if held is None else min(max(held, 0), _FULL_POSITIONS) / _FULL_POSITIONS
        )
        parts["positions"] = (known.exposure + spread) / 2
    return parts


def _means(state: GolemState) -> _Parts:
    knowledge = state.inner.knowledge
    fit = state.inner.running.fit
    parts = {}
    if knowledge.entries:
        parts["depth"] = min(len(knowledge.entries) / _FULL_ENTRIES, 1.0)
    if knowledge.skills:
        parts["skills"] = min(len(knowledge.skills) / _FULL_SKILLS, 1.0)
    if parts:
        trials = max(fit.decisions + fit.most_retrieved, 0)
        parts["maturity"] = trials / (trials + _HALF_MATURE)
    return parts


def _balance(state: GolemState) -> tuple[float, float] | None:
    """Give challenge and skill, if both are known."""
    if not (means := _means(state)) or "volatility" not in (demands := _demands(state)):
        return None
    market = demands["volatility"]
    challenge = market + _LOAD_SHARE * (demands.get("positions", market) - market)
    return challenge, sum(means.values()) / len(means)


def _enter(state: GolemState, derived: bool) -> None:
    # The body's motion runs down from where it is.
    shimmer = state.heart.shimmer_at(state.eased.get("arousal"), state.time)
    begin(state, "flow", derived, levels={"shimmer": shimmer})


def _assess(state: GolemState) -> Notice | None:
    fit = state.inner.running.fit
    flow = under_way(state, "flow")
    if (balance := _balance(state)) is None:
        if flow and flow.derived:  # it has forgotten all that its skill was measured by
            interrupt_flow(state)
        return None
    gap = balance[0] - balance[1]
    fit.position = state.position
    is_lost = under_way(state, "zone") is not None
    fit.over += gap > MATCHES_WITHIN
    fit.under += gap < -MATCHES_WITHIN
    fit.even += (matches := abs(gap) <= MATCHES_WITHIN)
    is_able = not is_lost and state.life == "alive" and not under_way(state, "dreams")
    fit.streak = fit.streak + 1 if matches and is_able else 0
    if flow is None and fit.streak >= MATCHES_NEEDED:
        _enter(state, derived=True)
        return notice(state, "consciousness", "entered flow (derived)")
    if flow and flow.derived and (is_lost or abs(gap) > BREAKS_BEYOND):
        ending = "overwhelmed" if is_lost or gap > 0 else "bored"
        end(state, "flow", ending)
        return notice(state, "consciousness", f"flow broke (derived): {ending}")
    return None


def _followed(mean: float | None, value: float) -> float:
    return value if mean is None else mean + _FOLLOWS * (value - mean)


@senses
def _price(state: GolemState, event: bardo_additions.MarketValues) -> Notice | None:
    seen = state.senses.market.observations
    fit = state.inner.running.fit
    if len(seen) < 2 or seen[-1].position != state.position:
        return None
    for name, price in seen[-1].values.items():
        if name.lower() in PRICE_NAMES and min(price, before := seen[-2].values.get(name, 0)) > 0:
            # One wild print is no worse than ten times the wildest market.
            move = min(abs(math.log(price) - math.log(before)), 10 * _WILDEST)
            fit.swing = _followed(fit.swing, move)
            return _assess(state)
    return None


@senses
def _error(state: GolemState, event: catalogue.HeartbeatTick) -> Notice | None:
    fit = state.inner.running.fit
    if fit.swing is not None or event.pe is None:
        return None
    full = 2 * event.threshold if event.threshold and event.threshold > 0 else 1.0
    fit.error = _followed(fit.error, min(abs(event.pe) / full, 1.0))
    return _assess(state)


@senses
def _count_decision(state: GolemState, event: Deciding) -> None:
    if (decision := state.speech.latest) and decision.first == state.position:
        state.inner.running.fit.decisions += 1


@senses
def _note_retrieval(state: GolemState, event: tick_steps.GrimoireRetrieved) -> None:
    fit = state.inner.running.fit
    entry = entry_named(state, event.entry_id)
    if entry and entry.retrievals > fit.most_retrieved:
        fit.most_retrieved = entry.retrievals


@senses
def _entered(state: GolemState, event: consciousness.FlowStateEntered) -> None:
    if flow := under_way(state, "flow"):
        state.inner.episodes["flow"] = replace(flow, derived=False, sources=(state.position,))
    elif state.life != "dead":
        _enter(state, derived=False)


@senses
def _broken(state: GolemState, event: consciousness.FlowStateBroken) -> None:
    reason = (safe_labels.phrase(event.reason) or "").lower()
    balance = _balance(state)
    gap = balance[0] - balance[1] if balance else 0.0
    if _BORED.search(reason) or _OVERWHELMED.search(reason):
        gap = -1.0 if _BORED.search(reason) else 1.0
    last = state.inner.episodes.get("flow")
    if last is None or (last.until is not None and state.time - last.until > _SAME_BREAK_S):
        _entered(state, consciousness.FlowStateEntered())  # its beginning was not heard
    end(state, "flow", "overwhelmed" if gap > 0 else "bored" if gap < 0 else "broken")
    state.inner.running.fit.streak = 0


@senses
def _another_life(
    state: GolemState,
    event: catalogue.LifecycleBooted
    | catalogue.VitalityDeathInitiated
    | catalogue.NecrocracyGolemDied,
) -> None:
    interrupt_flow(state)


@senses
def _found_dying(state: GolemState, event: runtime_snapshot.GolemSnapshot) -> None:
    if state.life != "alive":
        interrupt_flow(state)


def _diagnosis(fit: Fit) -> str:
    total = fit.over + fit.even + fit.under
    if 2 * fit.over > total:
        verdict = "Over-challenged: its strategy asks more than it knows."
    elif 2 * fit.under > total:
        verdict = "Under-challenged: this market is too simple for it."
    else:
        verdict = "Strategy and market fit."
    counts = f"above skill in {fit.over}, level in {fit.even} and below in {fit.under}"
    return f"{verdict} Of {total} observations, challenge was {counts}."


@accounts_for("flow")
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    fit = state.inner.running.fit
    flow = state.inner.episodes.get("flow")
    balance = _balance(state)
    send = "market.observation or heartbeat.tick, and grimoire.insight or hermes.skill"
    blocks: list[AnyBlock] = []
    value = None
    if balance:
        gap = balance[0] - balance[1]
        lean = "over-challenged" if gap > 0 else "under-challenged"
        value = "matched" if abs(gap) <= MATCHES_WITHIN else lean
        parts = _demands(state) | _means(state)
        market = "the price's mean move: 0.01% is 0, and 1% is 1"
        rules = {
            "challenge": "¾ volatility + ¼ positions",
            "volatility": market if fit.swing is not None else "prediction error ÷ 2 thresholds",
            "positions": f"½ exposure + ½ positions ÷ {_FULL_POSITIONS}",
            "skill": "the mean of depth, skills and maturity",
            "depth": f"Grimoire entries ÷ {_FULL_ENTRIES}",
            "skills": f"skills ÷ {_FULL_SKILLS}",
            "maturity": f"n ÷ (n + {_HALF_MATURE}): decisions, and uses of its best-worn entry",
        }
        parts["challenge"], parts["skill"] = balance
        rows = [TableRow([name, written(parts.get(name)), rule]) for name, rule in rules.items()]
        blocks += [Prose(_diagnosis(fit))] if fit.position else []
        blocks.append(Table("Challenge and skill", ["measure", "now", "rule"], rows))
    sources = [fit.position, state.set_by.get("exposure", 0)] if balance else []
    rule = _RULE
    if flow:
        sources += [flow.position, *flow.sources]
        if flow.holds_at(time) or value is None:
            value = "in flow" if flow.holds_at(time) else f"ended: {flow.ending}"
            return MechanismExplanation(
                value, _MEANING, send, rule if flow.derived else None, sources, blocks
            )
        blocks.insert(0, Prose(f"Its last flow ended: {flow.ending}."))
    return MechanismExplanation(value, _MEANING, send, rule, sources, blocks)
