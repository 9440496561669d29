"""The panels of the living: the whole world, one clade, and the Physarum's run."""

import functools
import math
from collections import defaultdict
from typing import Any

import numpy as np
from msgspec.structs import asdict

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.emotion_names import face_of
from bardo_daemon.queries.world import agreement, graph
from bardo_daemon.store.world_seeking import WorldMoment
from bardo_daemon.world.motion import fireflies, physarum
from bardo_daemon.world.motion.common import fitted
from bardo_daemon.world.motion.layout import KEYFRAME_S
from bardo_daemon.world.rules import exchange, pheromones
from bardo_daemon.world.slow_measures import bleach_at
from bardo_daemon.world.state import Member, group_of, is_present
from bardo_proto.model.atlas import world as panels

_PULSES_S = 8.0
_MOST_TUBES = 6000
_ABSENT_PAD = (math.nan,) * 3
# A mood is asked for many times before it changes.
_face_of = functools.lru_cache(8192)(face_of)


def packed(records: list[Any], layout: list[Any]) -> bytes:
    return np.array(records, layout).tobytes()


def emotion_of(member: Member) -> str | None:
    return _face_of(member.emotion, member.pad) if member.pad else member.emotion


def fleet_order(member: Member, time: float) -> tuple[int, float, int]:
    """Give the dying, then the living by vitality, then those of whom less is known, then the
    dead.
    """
    if member.died is not None:
        rank = 4
    elif not is_present(member, time):
        rank = 3
    else:
        rank = 0 if member.life == "dying" else 2 if member.vitality is None else 1
    return rank, member.vitality or 0.0, member.id


def world(moment: WorldMoment) -> Job[panels.World]:
    return _chart(moment, graph.shown(moment.world, moment.time), whole=True)


def _chart(moment: WorldMoment, members: list[Member], whole: bool) -> Job[panels.World]:
    state, now, offset, golem, expired = moment
    index = graph.index_of(members)
    words = {"": 0}
    nodes = yield from _nodes(moment, members, words)
    began = now // KEYFRAME_S * KEYFRAME_S
    for frame, keyframe in enumerate((began - KEYFRAME_S, began)):
        if whole:
            nodes["place"][:, frame] = yield from graph.places(state, members, keyframe)
        else:
            nodes["place"][:, frame] = fitted(graph.homes_of(members))
    links = [
        (source, target, link.kinds, exchange.value_at(link, now), link.last - offset)
        for source, target, link in (yield from graph.links_among(members))
        if link.ended is None
    ]
    yield None
    pulses = [
        (*ends, one.kind, one.value, one.time - offset, one.position)
        for one in state.pulses[-exchange.PULSES_KEPT :]
        if now - one.time <= _PULSES_S
        if max(ends := (index.get(one.source or "", -1), index.get(one.target or "", -1))) >= 0
    ]
    link_records = packed(links, panels.LINK)
    pulse_records = packed(pulses, panels.PULSE)
    yield None
    fleet = sorted(range(len(members)), key=lambda node: fleet_order(members[node], now))
    quorums = []
    for quorum in agreement.quorums(moment, members) if whole else ():
        quorums.append(quorum)
        yield None
    return panels.World(
        time=now - offset,
        position=state.position,
        own=index.get(golem, -1),
        names=[member.name for member in members],
        words=list(words),
        nodes=nodes.tobytes(),
        links=link_records,
        pulses=pulse_records,
        keyframes=(began - offset, began + KEYFRAME_S - offset),
        fleet=fleet,
        field=field(moment),
        quorums=quorums,
        reef=panels.Reef(bleach_at(state.reef, now), state.reef.stress, dict(state.reef.causes)),
        murmuration=(yield from agreement.murmuration(moment, members)) if whole else None,
        deaths=state.totals.deaths,
        stirred=state.stirred and state.stirred - offset,
        expired=expired,
    )


def field(moment: WorldMoment) -> list[panels.Scent]:
    return [
        panels.Scent(
            domain,
            layer,
            pheromones.strength_at(scent, layer, moment.time),
            pheromones.half_life_of(layer),
            scent.time - moment.offset,
        )
        for domain, layers in sorted(moment.world.scents.items())
        for layer, scent in sorted(layers.items())
    ]


def _nodes(moment: WorldMoment, members: list[Member], words: dict[str, int]) -> Job[Any]:
    now = moment.time
    offset = moment.offset
    groups = {group_of(one) for one in members}
    bouts = [
        bout
        for group, bout in moment.world.bouts.items()
        if now < bout.began + exchange.BOUT_S and group in groups
    ]
    flashes = yield from fireflies.flash(bouts, now)
    nodes = np.zeros(len(members), panels.NODE)
    for start, some in graph.in_slices(members):
        nodes[start : start + len(some)] = [
            (
                one.id,
                *(
                    words.setdefault(word or "", len(words))
                    for word in (one.clade, one.archetype, one.domain, emotion_of(one), one.phase)
                ),
                panels.LIVES.index("silent" if _is_silent(one, now) else one.life),
                -1 if one.online is None else one.online,
                -1 if one.generation is None else one.generation,
                math.nan if one.vitality is None else one.vitality,
                one.pad or _ABSENT_PAD,
                one.born - offset,
                math.nan if one.died is None else one.died - offset,
                len(one.entries) + sum(one.unlisted.values()),
                one.sent,
                one.received,
                0.0,
                *flashes.get(one.id, (math.nan, math.nan)),
            )
            for one in some
        ]
        yield None
    return nodes


def clade(moment: WorldMoment) -> Job[panels.Clade]:
    state = moment.world
    own = moment.world.find(moment.golem)
    group = group_of(own) if own else ""
    everyone = graph.shown(state, moment.time)
    members = [member for member in everyone if group_of(member) == group]
    order = state.orders.get(group)
    return panels.Clade(
        **asdict((yield from _chart(moment, members, whole=False))),
        clade=own.clade if own else None,
        clades=tuple(sorted({member.clade for member in everyone if member.clade})),
        seats=tuple(member.seat for member in members),
        signal=(order.since - moment.offset, order.word) if order else None,
        succession=succession(moment, members),
    )


def succession(moment: WorldMoment, members: list[Member]) -> panels.Succession | None:
    for node, member in reversed([*enumerate(members)]):
        if parent := moment.world.graves.get(member.parent):
            is_alike = member.archetype is not None and member.archetype == parent.archetype
            return panels.Succession(
                time=member.born - moment.offset,
                successor=member.name,
                predecessor=parent.name,
                node=node,
                capgras=is_alike and parent.heir == member.name,
                entries=parent.bequeathed,
                last_emotion=emotion_of(parent),
            )
    return None


def physarum_panel(moment: WorldMoment) -> Job[panels.Physarum]:
    began = moment.time // exchange.RUN_S * exchange.RUN_S
    members = [*moment.world.living.values(), *moment.world.lately_dead(began)]
    members = sorted((one for one in members if one.born < began), key=lambda one: one.id)
    traffic: defaultdict[tuple[int, int], float] = defaultdict(float)
    for source, target, link in (yield from graph.links_among(members)):
        if graph.stood_at(link, began):
            traffic[min(source, target), max(source, target)] += exchange.value_at_run(link, began)
    yield None
    busiest = sorted(traffic, key=lambda ends: (-traffic[ends], ends))[:_MOST_TUBES]
    # Rounded, so that a link's value is the same whether it was kept or is worked out.
    tubes = [(*ends, round(traffic[ends], 6)) for ends in sorted(busiest)]
    flows = tuple(tube for tube in tubes if tube[2] > 0)
    yield None
    mesh = physarum.Mesh(len(members), tuple(t[:2] for t in tubes), flows, exchange.RUN_S)
    frames = yield from physarum.grow(mesh)
    return panels.Physarum(
        began=began - moment.offset,
        duration_s=exchange.RUN_S,
        speed=physarum.SPEED,
        ids=[member.id for member in members],
        tubes=packed(tubes, panels.TUBE),
        frames=np.rint(frames * 255).astype("u1").tobytes(),
    )


def _is_silent(member: Member, now: float) -> bool:
    return not (member.died or member.is_at_rest or is_present(member, now))
