"""Golems that agree: quorums and murmurations. Counts are kept up, so no event scans the world."""

import math

from bardo_daemon.golem import safe_labels
from bardo_daemon.world.rules.common import SOURCES_KEPT, count, handles, keep_latest
from bardo_daemon.world.state import Bird, Flight, FormedQuorum, GivenSignal, Member, WorldState
from bardo_proto.events import catalogue, consciousness

QUORUM = 5
FLOCK = 20
REPORTED_QUORUM_S = 60.0
FLIGHT_S = 15.0
REST_S = 120.0
# Arousal is similar within three neighbouring bands of a tenth each.
_BANDS = 20
_SIMILAR_BANDS = 3
_MOST_REPORTED = 64


def band_of(arousal: float) -> int:
    return min(math.floor(round(arousal * 10, 6)) + 10, _BANDS - 1)


def signals_of(member: Member) -> dict[str, GivenSignal]:
    return {f"{kind} {signal.word}": signal for kind, signal in member.signals.items()}


def tally(world: WorldState, member: Member, step: int) -> None:
    """Call with -1 before its domain, signals or presence change, and `settle` afterwards."""
    count_mood(world, member, step)
    if member.domain and member.signals and not member.silent and member.died is None:
        counts = world.tallies.setdefault(member.domain, {})
        for signal in signals_of(member):
            counts[signal] = counts.get(signal, 0) + step
            if not counts[signal]:
                del counts[signal]
        if not counts:
            del world.tallies[member.domain]


def count_mood(world: WorldState, member: Member, step: int) -> None:
    regime = member.signals.get("regime")
    if regime and member.pad and not member.silent and member.died is None:
        bands = world.moods.get(regime.word) or world.moods.setdefault(regime.word, [0] * _BANDS)
        bands[band_of(member.pad[1])] += step
        if step < 0 and not any(bands):
            del world.moods[regime.word]


def settle(world: WorldState, domain: str | None) -> None:
    if domain is None:
        return
    formed = world.quorums.pop(domain, {})
    standing = {
        signal: formed.get(signal) or FormedQuorum(world.clock, [world.position])
        for signal, agreed in world.tallies.get(domain, {}).items()
        if agreed >= QUORUM
    }
    if standing:
        world.quorums[domain] = standing


def look_for_flock(world: WorldState, member: Member) -> None:
    regime = member.signals.get("regime")
    if not (regime and member.pad) or (world.flight and world.clock < world.flight.began + REST_S):
        return
    bands = world.moods.get(regime.word, [])
    own = band_of(member.pad[1])
    for low in range(max(own - _SIMILAR_BANDS + 1, 0), own + 1):
        if (alike := sum(bands[low : low + _SIMILAR_BANDS])) >= FLOCK:
            sources = [
                position
                for other in world.living.values()
                if (seen := other.signals.get("regime")) and seen.word == regime.word
                if other.pad and not other.silent
                if 0 <= band_of(other.pad[1]) - low < _SIMILAR_BANDS
                for position in (seen.position, other.set_by.get("mood", 0))
            ]
            latest = sorted(sources)[-2 * SOURCES_KEPT :]
            world.flight = Flight(world.clock, _flock_members(world), alike, False, latest)
            return


def _flock_members(world: WorldState) -> tuple[Bird, ...]:
    """All fly whose mood is known: those that differ split off."""
    return tuple(
        Bird(one.id, one.plot, one.seat, one.pad)
        for one in world.living.values()
        if one.pad and not one.silent
    )


@handles
def _observed(
    world: WorldState, member: Member, event: catalogue.HeartbeatMarketObservation
) -> None:
    said = {"regime": safe_labels.label(event.regime), "posture": safe_labels.label(event.posture)}
    changed = {
        kind: GivenSignal(word, world.clock, world.position)
        for kind, word in said.items()
        if word and (kind not in member.signals or member.signals[kind].word != word)
    }
    before = member.domain
    domain = safe_labels.label(event.domain) or member.domain
    if changed or domain != before:
        tally(world, member, -1)
        member.domain = domain
        member.signals.update(changed)
        tally(world, member, 1)
        settle(world, before)
        settle(world, domain)
        look_for_flock(world, member)


@handles
def _quorum(world: WorldState, member: Member, event: consciousness.QuorumFormed) -> None:
    formed = FormedQuorum(world.clock, [world.position], count(event.count), count(event.threshold))
    domain = safe_labels.label(event.domain) or member.domain or ""
    keep_latest(world.reported_quorums, domain, formed, _MOST_REPORTED)


@handles
def _murmuration(
    world: WorldState, member: Member, event: consciousness.MurmurationTriggered
) -> None:
    # Every Golem of a flock may report it, which must not start it again.
    if not (world.flight and world.clock < world.flight.began + FLIGHT_S):
        birds = _flock_members(world)
        alike = count(event.golem_count) or len(birds)
        world.flight = Flight(world.clock, birds, alike, True, [world.position])
