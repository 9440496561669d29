"""The pheromone field: deposits add up by domain and layer, and evaporate."""

from bardo_daemon.golem import safe_labels
from bardo_daemon.world.rules.common import SOURCES_KEPT, handles, keep_latest, unit
from bardo_daemon.world.rules.exchange import pulse
from bardo_daemon.world.state import Member, Pheromone, WorldState
from bardo_proto.events import catalogue, rust_spelling

HALF_LIVES_S = {"threat": 600.0, "opportunity": 1800.0, "wisdom": 21_600.0}
_OTHER_HALF_LIFE_S = 1800.0
_MOST_DOMAINS = 64
_MOST_LAYERS = 8


def half_life_of(layer: str) -> float:
    return HALF_LIVES_S.get(layer, _OTHER_HALF_LIFE_S)


def strength_at(scent: Pheromone, layer: str, time: float) -> float:
    return float(scent.strength * 0.5 ** (max(time - scent.time, 0) / half_life_of(layer)))


@handles
def _deposited(
    world: WorldState,
    member: Member,
    event: catalogue.CoordinationPheromoneDeposited | rust_spelling.PheromoneDeposited,
) -> None:
    written = (
        event.intensity if isinstance(event, rust_spelling.PheromoneDeposited) else event.strength
    )
    strength = 1.0 if written is None else unit(written) or 0.0
    domain = safe_labels.label(event.domain) or member.domain or ""
    layer = (
        safe_labels.label(str(event.layer) if isinstance(event.layer, str | int) else None) or ""
    )
    layers = world.scents.get(domain, {})
    old = layers.get(layer) or Pheromone(0.0, world.clock, [])
    sources = [*old.sources, world.position][-SOURCES_KEPT:]
    scent = Pheromone(strength_at(old, layer, world.clock) + strength, world.clock, sources)
    keep_latest(layers, layer, scent, _MOST_LAYERS)
    keep_latest(world.scents, domain, layers, _MOST_DOMAINS)
    pulse(world, member.name, None, "pheromone", strength)
