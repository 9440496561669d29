"""What each thing in the world means, its rule, and the events behind it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bardo_daemon.queries.world import dead_golem_panels as of_the_dead
from bardo_daemon.queries.world import graph
from bardo_daemon.queries.world import living_golem_panels as of_the_living
from bardo_daemon.queries.world.agreement import quorums, reported_quorums
from bardo_daemon.store.world_seeking import WorldMoment
from bardo_daemon.world import slow_measures
from bardo_daemon.world.motion import fireflies, physarum
from bardo_daemon.world.rules import agreement, exchange, pheromones
from bardo_daemon.world.rules.knowledge import fates_of
from bardo_daemon.world.state import Member, group_of
from bardo_proto.errors import BardoError
from bardo_proto.model.explanation_pages import AnyBlock, Table, TableRow, number

_MOST_ROWS = 200


class WorldExplanation(NamedTuple):
    """This gives the value of something in the world, its rule, and the events behind it."""

    value: float | str | None
    meaning: str
    # None for what was reported.
    rule: str | None
    send: str
    sources: Sequence[int] = ()
    blocks: Sequence[AnyBlock] = ()


def _lives(title: str, members: list[Member]) -> Table:
    rows = [
        TableRow(
            [one.name, one.clade or "", one.life, number(one.vitality), one.cause or ""],
            f"world/life/{one.id}",
        )
        for one in members[:_MOST_ROWS]
    ]
    return Table(title, ["golem", "clade", "life", "vitality", "cause"], rows)


def _fleet(moment: WorldMoment, members: list[Member]) -> Table:
    return _lives(
        "By vitality", sorted(members, key=lambda m: of_the_living.fleet_order(m, moment.time))
    )


def _kin(moment: WorldMoment) -> list[Member]:
    own = moment.world.find(moment.golem)
    everyone = graph.shown(moment.world, moment.time)
    return [one for one in everyone if own and group_of(one) == group_of(own)]


def _world(moment: WorldMoment, _: str) -> WorldExplanation:
    living = [*moment.world.living.values()]
    meaning = "The Golems of this log that have not died."
    rule = "Each name is a Golem from its first event until necrocracy.golem_died."
    sources = [one.id for one in living]
    return WorldExplanation(
        len(living), meaning, rule, "any event", sources, [_fleet(moment, living)]
    )


def _life(moment: WorldMoment, part: str) -> WorldExplanation:
    world = moment.world
    everyone = (*world.living.values(), *world.graves.values())
    one = next((one for one in everyone if str(one.id) == part), None) or world.find(part)
    if one is None:
        raise BardoError("the world holds no such life")
    fates = ", ".join(f"{n} {fate}" for fate, n in sorted(fates_of(one).items())) or "none"
    generation = "" if one.generation is None else f", generation {one.generation}"
    ending = f", died at tick {one.tick:,}" if one.died and one.tick is not None else ""
    entries = sorted(of_the_dead.legacies(one), key=lambda entry: entry.fate != "lost")
    rows = [
        TableRow([e.fate, number(e.tick), e.text or e.id], f"world/event/{e.position}")
        for e in entries
    ]
    gave = [
        TableRow([to, number(exchange.value_at(link, moment.time))], f"world/event/{link.position}")
        for to, link in one.links.items()
    ]
    tables = [Table("Its Grimoire", ["fate", "tick", "entry"], rows)]
    tables.append(Table("It gave to", ["golem", "value"], gave))
    meaning = f"{one.name}{generation}{ending}. Entries: {fates}."
    sources = [one.id, *one.set_by.values()]
    return WorldExplanation(
        one.life, meaning, None, "", sources, [table for table in tables if table.rows]
    )


def _quorum(moment: WorldMoment, part: str) -> WorldExplanation:
    members = graph.shown(moment.world, moment.time)
    found = [one for one in quorums(moment, members) if part in ("", one.domain)]
    meaning = "Golems of one domain that give the same signal."
    rule = (
        f"{agreement.QUORUM} or more living Golems of a domain report one regime, or one posture."
    )
    send = "heartbeat.market_observation with a regime, and a domain there or in lifecycle.booted"
    best = max(found, key=lambda one: (one.formed or 0, one.count), default=None)
    if best is None or not (best.count or best.reported):
        return WorldExplanation(None, meaning, rule, send)
    rows = [
        TableRow([q.domain, q.signal or "", f"{q.count}/{q.of}"], f"world/quorum/{q.domain}")
        for q in found
    ]
    blocks = [Table("Domains", ["domain", "signal", "agree"], rows)] * (not part)
    blocks.append(_lives("Not aligned", [members[node] for node in best.unaligned]))
    state = "formed" if best.formed else "not formed"
    value = f"{best.count}/{best.of} agree in {best.domain}: {state}"
    if best.reported:
        return WorldExplanation(
            value, meaning, None, send, reported_quorums(moment)[best.domain].sources
        )
    given = [agreement.signals_of(members[node])[best.signal or ""] for node in best.aligned]
    return WorldExplanation(
        value, meaning, rule, send, [signal.position for signal in given], blocks
    )


def _murmuration(moment: WorldMoment, _: str) -> WorldExplanation:
    flight = moment.world.flight
    send = "a regime and daimon.appraisal from 20 Golems"
    meaning = "How many Golems were alike when the flock rose."
    rule = (
        f"{agreement.FLOCK} or more report one regime, with arousal in three neighbouring tenths. "
        f"It lasts {agreement.FLIGHT_S:g} s, and rises at most once in {agreement.REST_S:g} s."
    )
    if flight is None or moment.time >= flight.began + agreement.FLIGHT_S:
        return WorldExplanation(None, meaning, rule, send)
    return WorldExplanation(
        flight.count, meaning, None if flight.reported else rule, send, flight.sources
    )


def _pheromones(moment: WorldMoment, part: str) -> WorldExplanation:
    scents = [scent for scent in of_the_living.field(moment) if part in ("", scent.domain)]
    halves = ", ".join(f"{name} {s / 60:g}" for name, s in pheromones.HALF_LIVES_S.items())
    rows = [
        TableRow([one.domain, one.layer, number(one.strength)], f"world/pheromones/{one.domain}")
        for one in scents
    ]
    return WorldExplanation(
        sum(one.strength for one in scents) if scents else None,
        "What is left of the deposits.",
        f"Deposits add up by domain and layer. Half-lives in minutes: {halves}.",
        "coordination.pheromone_deposited",
        [at for one in scents for at in moment.world.scents[one.domain][one.layer].sources],
        [Table("The field", ["domain", "layer", "strength"], rows)],
    )


def _bleaching(moment: WorldMoment, _: str) -> WorldExplanation:
    reef = moment.world.reef
    terms = " + ".join(f"{weight:g} {name}" for name, weight in slow_measures.WEIGHTS.items())
    rows = [TableRow([name, number(share)]) for name, share in reef.causes.items()]
    return WorldExplanation(
        slow_measures.bleach_at(reef, moment.time) if reef.causes else None,
        f"How far the reef has bleached, on its way to a stress of {reef.stress:.2f}.",
        f"Stress is {terms} - {slow_measures.TOLERANCE:g}. Bleaching follows it with a lag of "
        f"{slow_measures.BLEACH_S / 60:g} minutes, and recovery with one of "
        f"{slow_measures.RECOVER_S / 3600:g} hours.",
        "any event",
        reef.sources,
        [Table("Causes", ["cause", "share"], rows)],
    )


def _traffic(members: list[Member], meaning: str, rule: str) -> WorldExplanation:
    sources = [link.position for one in members for link in one.links.values() if not link.ended]
    send = "coordination.clade_sync with a peer_id"
    return WorldExplanation(len(sources) or None, meaning, rule, send, sources)


def _physarum(moment: WorldMoment, _: str) -> WorldExplanation:
    rule = (
        "Each link's traffic flows through the mesh by Kirchhoff's law. A tube with flow Q "
        f"tends to Q^{physarum.EXPONENT:g} / (1 + Q^{physarum.EXPONENT:g}), "
        f"at {physarum.SPEED:g} times life."
    )
    return _traffic([*moment.world.living.values()], "The links that make the mesh.", rule)


def _mycelium(moment: WorldMoment, _: str) -> WorldExplanation:
    rule = "A root is an event that names both Golems. Its value halves in an hour."
    found = _traffic(kin := _kin(moment), "The roots that leave this clade's Golems.", rule)
    return found._replace(blocks=[_fleet(moment, kin)])


def _bioluminescence(moment: WorldMoment, _: str) -> WorldExplanation:
    bouts = [b for b in moment.world.bouts.values() if moment.time < b.began + exchange.BOUT_S]
    rule = (
        f"Golems of a clade that sync within {exchange.BOUT_S:g} s of the first are Kuramoto "
        f"oscillators, with a coupling of {fireflies.COUPLING:g} a second."
    )
    sources = [position for bout in bouts for position in bout.sources]
    syncing = sum(len(bout.joined) for bout in bouts) or None
    return WorldExplanation(
        syncing, "Golems that are syncing.", rule, "coordination.clade_sync", sources
    )


def _clade(moment: WorldMoment, _: str) -> WorldExplanation:
    kin = _kin(moment)
    apart = ", ".join(one.name for one in kin[:_MOST_ROWS] if one.online is False) or "none"
    sources = [one.set_by.get(fact, 0) for one in kin for fact in ("clade", "online")]
    meaning = f"This Golem's clade. Offline: {apart}."
    send = "lifecycle.booted with a clade"
    name = kin[0].clade if kin else None
    return WorldExplanation(name, meaning, None, send, sources, [_fleet(moment, kin)])


def _capgras(moment: WorldMoment, _: str) -> WorldExplanation:
    found = of_the_living.succession(moment, kin := _kin(moment))
    meaning = "The clade's latest successor, if it resembles its predecessor."
    rule = "It has its predecessor's archetype, and the testament was left to it."
    send = "necrocracy.knowledge_bequeathed with a successor_id, and both archetypes"
    if not (found and found.capgras):
        return WorldExplanation(None, meaning, rule, send)
    heir = kin[found.node]
    parent = moment.world.graves[heir.parent]
    sources = [parent.id, parent.set_by["bequest"], parent.set_by["life"], heir.id]
    value = f"{heir.name} after {parent.name}"
    return WorldExplanation(
        value, meaning, rule, send, sources, [_lives("The two", [parent, heir])]
    )


def _crypt(moment: WorldMoment, _: str) -> WorldExplanation:
    dead = [*reversed(moment.world.graves.values())]
    deaths = moment.world.totals.deaths
    sources = [one.set_by["life"] for one in dead]
    send = "necrocracy.golem_died"
    return WorldExplanation(
        deaths or None, "Deaths.", None, send, sources, [_lives("The dead", dead)]
    )


def _spiral(moment: WorldMoment, part: str) -> WorldExplanation:
    dead = [one for one in moment.world.graves.values() if part in ("", str(one.lineage))]
    bereft = [(one, lost) for one in dead if (lost := fates_of(one).get("lost"))]
    latest = [one for one, _ in bereft[: -_MOST_ROWS - 1 : -1]]
    return WorldExplanation(
        sum(lost for _, lost in bereft) if dead else None,
        "Entries that died with the Golems who wrote them.",
        "No sync, skill, trade, bequest or Lethe contribution named it, and no Golem cited it.",
        "grimoire.insight, and later necrocracy.golem_died",
        [
            entry.position
            for one in latest
            for entry in of_the_dead.legacies(one)
            if entry.fate == "lost"
        ],
        [_lives("Who took something with them", latest)],
    )


def _pareidolia(moment: WorldMoment, _: str) -> WorldExplanation:
    meaning = "The noise is a hash of place and time. Nothing in it comes from any event."
    return WorldExplanation("noise", meaning, "No pattern is planted.", "")


ACCOUNTS: dict[str, Callable[[WorldMoment, str], WorldExplanation]] = {
    "world": _world,
    "scale-shift": _world,
    "life": _life,
    "quorum": _quorum,
    "murmuration": _murmuration,
    "pheromones": _pheromones,
    "bleaching": _bleaching,
    "physarum": _physarum,
    "bioluminescence": _bioluminescence,
    "pareidolia": _pareidolia,
    "clade": _clade,
    "octopus": _clade,
    "mycelium": _mycelium,
    "capgras": _capgras,
    "crypt": _crypt,
    "spiral": _spiral,
}
