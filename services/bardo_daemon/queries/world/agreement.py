"""Quorums and the murmuration, as they stand at a moment."""

from collections import defaultdict
from collections.abc import Iterator

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.store.world_seeking import WorldMoment
from bardo_daemon.world.motion.flock import STEP_S, fly
from bardo_daemon.world.rules.agreement import FLIGHT_S, QUORUM, REPORTED_QUORUM_S, signals_of
from bardo_daemon.world.state import FormedQuorum, Member, is_present
from bardo_proto.model.atlas.world import Murmuration, Quorum

_FRAMES_SENT = 16
_MOST_DOMAINS = 64


def reported_quorums(moment: WorldMoment) -> dict[str, FormedQuorum]:
    reports = moment.world.reported_quorums.items()
    return {domain: one for domain, one in reports if moment.time < one.time + REPORTED_QUORUM_S}


def quorums(moment: WorldMoment, members: list[Member]) -> Iterator[Quorum]:
    """Yield one at a time, so that a job can pause between them."""
    reports = reported_quorums(moment)
    domains: defaultdict[str, list[int]] = defaultdict(list, {domain: [] for domain in reports})
    for index, member in enumerate(members):
        if member.domain and is_present(member, moment.time):
            domains[member.domain].append(index)
    kept = sorted(domains, key=lambda one: (one not in reports, -len(domains[one]), one))
    for domain in sorted(kept[:_MOST_DOMAINS]):
        yield _quorum(moment, members, domain, domains[domain], reports.get(domain))


def _quorum(
    moment: WorldMoment,
    members: list[Member],
    domain: str,
    nodes: list[int],
    report: FormedQuorum | None,
) -> Quorum:
    givers: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for node in nodes:
        for name, given in signals_of(members[node]).items():
            givers[name].append((given.since - moment.offset, node))
    # Of two signals with equal support, a regime goes before a posture.
    signal = max(givers, key=lambda name: (len(givers[name]), name), default=None)
    agreed = sorted(givers[signal]) if signal else []
    aligned = [node for _, node in agreed]
    since = [time for time, _ in agreed]
    others = sorted({*nodes} - {*aligned})
    found = Quorum(
        domain, signal, len(agreed), len(nodes), QUORUM, None, False, aligned, since, others
    )
    if report:
        found.count = len(agreed) if report.count is None else report.count
        found.of = max(found.of, found.count)
        found.threshold = report.threshold or QUORUM
        found.formed = report.time - moment.offset
        found.reported = True
    elif len(agreed) >= QUORUM and (
        formed := moment.world.quorums.get(domain, {}).get(signal or "")
    ):
        found.formed = formed.time - moment.offset
    return found


def murmuration(moment: WorldMoment, members: list[Member]) -> Job[Murmuration | None]:
    flight = moment.world.flight
    if flight is None or moment.time >= flight.began + FLIGHT_S:
        return None
    flown = yield from fly(flight.birds)
    node = {member.id: index for index, member in enumerate(members)}
    flying = [index for index, bird in enumerate(flight.birds) if bird.id in node]
    step = int((moment.time - flight.began) / STEP_S)
    began = flight.began - moment.offset
    return Murmuration(
        began=began,
        duration_s=FLIGHT_S,
        count=flight.count,
        reported=flight.reported,
        birds=[node[flight.birds[index].id] for index in flying],
        start=began + step * STEP_S,
        step_s=STEP_S,
        frames=flown.places[step : step + _FRAMES_SENT, flying].astype("<f2").tobytes(),
        alignment=float(flown.alignment[step]),
    )
