"""The Data Cathedral's streams: the market's pace, what thinking costs, and pheromones."""

import math

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.atlas.ganzfeld import patience_s
from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.senses.market import PRICE_NAMES
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import bardo_additions, catalogue, rust_spelling
from bardo_proto.model.atlas.cathedral_streams import Cost, Current, PheromoneReading, Streams
from bardo_proto.model.explanation_pages import Table, TableRow, number

_COSTS_KEPT = 48
_SCENTS_KEPT = 4
_VALUES_SHOWN = 48
# The volatilities at which the columns are sparsest and densest, and the newest change's weight.
_STILL = 0.0003
_WILD = 0.006
_WEIGHT = 0.2
_FIRST_GAP_S = 60.0


def _price_of(values: dict[str, float]) -> str:
    """Give an observation's price, or else its first feature."""
    for name in values:
        if name.lower() in PRICE_NAMES:
            return name
    return next(iter(values))


@senses
def _run(state: GolemState, event: bardo_additions.MarketValues) -> None:
    seen = state.senses.market.observations
    supply = state.inner.supply
    if not seen or seen[-1].position != state.position:
        return
    was = supply.current
    name = _price_of(seen[-1].values)
    change = 0.0
    if len(seen) > 1 and (before := seen[-2].values.get(name)):
        change = min(abs(seen[-1].values[name] / before - 1), 1.0)
    weight = _WEIGHT if was.volatility else 1.0
    volatility = math.sqrt((1 - weight) * was.volatility**2 + weight * change**2)
    agitation = min(math.log(max(volatility / _STILL, 1), _WILD / _STILL), 1.0)
    lasts_s = patience_s(supply.feed.habit_s or _FIRST_GAP_S)
    supply.current = Current(volatility, agitation, was.at(state.time), state.time, lasts_s)


@senses
def _pay(state: GolemState, event: catalogue.InferenceEnd) -> None:
    if event.cost_usd is not None:
        _note_cost(state, event.cost_usd)


@senses
def _pay_for_tick(
    state: GolemState, event: catalogue.HeartbeatTick | catalogue.HeartbeatComplete
) -> None:
    amount = event.cost if isinstance(event, catalogue.HeartbeatTick) else event.total_cost
    if amount is not None:
        state.inner.supply.tick_cost = _note_cost(state, amount)


def _note_cost(state: GolemState, amount: float) -> Cost:
    costs = state.inner.supply.costs
    costs.append(Cost(max(amount, 0.0), state.position))
    del costs[:-_COSTS_KEPT]
    return costs[-1]


@senses
def _note_pheromone(
    state: GolemState,
    event: catalogue.CoordinationPheromoneSensed
    | catalogue.CoordinationPheromoneDeposited
    | catalogue.CoordinationPheromoneEvaporated
    | rust_spelling.PheromoneDeposited,
) -> None:
    if isinstance(event, rust_spelling.PheromoneDeposited):
        event = catalogue.CoordinationPheromoneDeposited(event.layer, strength=event.intensity)
    said = next((one for one in (event.layer, event.signal_class) if isinstance(one, str)), None)
    supply = state.inner.supply
    name = safe_labels.label(said) or "pheromone"
    others = [scent for scent in supply.scents if scent.name != name]
    if isinstance(event, catalogue.CoordinationPheromoneEvaporated):
        supply.scents = others
    elif event.strength is not None:
        scent = PheromoneReading(
            name, min(max(event.strength, 0.0), 1.0), state.position, state.time
        )
        supply.scents = [*others, scent][-_SCENTS_KEPT:]


def streams_of(state: GolemState) -> Streams:
    seen = state.senses.market.observations[-_VALUES_SHOWN:]
    supply = state.inner.supply
    latest = seen[-1].values if seen else {}  # redaction may have emptied it
    names = [_price_of(latest), *latest] if latest else []
    market = {name: [one.values[name] for one in seen if name in one.values] for name in names}
    observed = state.senses.seen["market"].count if "market" in state.senses.seen else 0
    return Streams(market, observed, supply.current, supply.costs, supply.scents)


@accounts_for("cathedral")
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    meaning = (
        "Market values fall in columns, denser and faster with the volatility given here. Entries"
        " cross as bands, costs stand as pipes, pheromones colour the air, and the mood sets its"
        " temperature."
    )
    rule = (
        f"The root mean square of the price's relative changes, the newest weighing {_WEIGHT:g}."
        f" The columns are sparsest at {_STILL:g} and densest at {_WILD:g}."
    )
    supply = state.inner.supply
    seen = state.senses.market.observations
    latest = (
        [(name, value, seen[-1].position) for name, value in seen[-1].values.items()]
        if seen
        else []
    )
    readings = [
        *latest,
        *(("cost", cost.value, cost.position) for cost in supply.costs[-1:]),
        *((f"pheromone: {one.name}", one.value, one.position) for one in supply.scents),
    ]
    rows = [
        TableRow([name, number(value)], f"event/{position}") for name, value, position in readings
    ]
    blocks = [Table("The latest readings", ["stream", "value"], rows)] if rows else []
    value = supply.current.volatility if seen else None
    sources = [one.position for one in seen[-_VALUES_SHOWN:]]
    return MechanismExplanation(value, meaning, "market.observation", rule, sources, blocks)
