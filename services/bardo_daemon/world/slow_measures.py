"""The slow measures, taken at most once in ten seconds: the reef's stress, and the census."""

import math
from collections import Counter

from msgspec.structs import astuple

from bardo_daemon.world.rules.common import MOST_COUNTED, SOURCES_KEPT
from bardo_daemon.world.rules.pheromones import strength_at
from bardo_daemon.world.state import LINGER_S, Member, ReefSurvey, WorldState

EVERY_S = 10.0
WINDOW_S = 600.0
BLEACH_S = 180.0
RECOVER_S = 7200.0
WEIGHTS = {"deaths": 0.8, "cascade": 0.4, "failing": 0.5, "monoculture": 0.1, "isolation": 0.1}
TOLERANCE = 0.25
# The share of Golems whose deaths within the window count in full.
GRAVE_SHARE = 0.4
LEAST_CASCADE = 3
_FAILING = ("declining", "terminal")
_MOST_CENSUSES = 512


def bleach_at(reef: ReefSurvey, time: float) -> float:
    lag_s = BLEACH_S if reef.stress > reef.bleach else RECOVER_S
    return reef.stress + (reef.bleach - reef.stress) * math.exp(-max(time - reef.time, 0) / lag_s)


def survey(world: WorldState) -> None:
    now = world.clock
    world.next_survey = (now // EVERY_S + 1) * EVERY_S
    present = [member for member in world.living.values() if not member.silent]
    dead = world.lately_dead(now - WINDOW_S)
    failing = [one for one in present if one.life == "dying" or one.phase in _FAILING]
    causes = _causes(present, dead, len(failing), now)
    stress = sum(WEIGHTS[name] * share for name, share in causes.items()) - TOLERANCE
    sources = [one.set_by.get("vitality", 0) for one in failing[-SOURCES_KEPT:]]
    sources += [one.set_by["life"] for one in dead[-SOURCES_KEPT:]]
    world.reef = ReefSurvey(
        now, bleach_at(world.reef, now), min(max(stress, 0), 1), causes, sources
    )
    for one in dead:
        if one.links and one.died is not None and now - one.died > LINGER_S:
            one.links = {}
    if not world.census or now >= world.census[-1][0] + world.census_every_s - EVERY_S / 2:
        world.census.append(census_at(world, now))
        if len(world.census) > _MOST_CENSUSES:
            world.census = world.census[::2]
            world.census_every_s = (now - world.census[0][0]) / len(world.census)


def census_at(
    world: WorldState, time: float
) -> tuple[float, int, int, int, int, int, int, float, float]:
    births, deaths, passed, lost, lethe = (min(n, MOST_COUNTED) for n in astuple(world.totals))
    pheromone = math.fsum(
        strength_at(scent, layer, time)
        for layers in world.scents.values()
        for layer, scent in layers.items()
    )
    bleach = bleach_at(world.reef, time)
    return time, len(world.living), births, deaths, passed, lost, lethe, bleach, pheromone


def _causes(
    present: list[Member], dead: list[Member], failing: int, now: float
) -> dict[str, float]:
    """Give each cause's weight, from 0 to 1. One that no event speaks to is left out."""
    causes = {"deaths": min(len(dead) / max(len(dead) + len(present), 1) / GRAVE_SHARE, 1.0)}
    kin = [member for member in present if member.clade]
    sizes = Counter(m.clade for m in kin)
    losses = Counter(m.clade for m in dead if m.clade)
    if sizes or losses:
        struck = (n / (n + sizes[clade]) for clade, n in losses.items() if n >= LEAST_CASCADE)
        causes["cascade"] = max(struck, default=0.0)
    if present:
        causes["failing"] = failing / len(present)
    kinds = Counter(member.archetype for member in present if member.archetype)
    if kinds.total() > 1:
        pairs = sum(n * (n - 1) for n in kinds.values())
        causes["monoculture"] = pairs / (kinds.total() * (kinds.total() - 1))
    if len(kin) > 1:
        apart = sum(now - (one.synced or one.born) > WINDOW_S for one in kin)
        causes["isolation"] = apart / len(kin)
    return causes
