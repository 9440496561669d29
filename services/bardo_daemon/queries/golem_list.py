"""The status lists Golems. With a limit, its cost does not grow with those that are dormant."""

from collections.abc import Callable

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.store.history_reader import Archive
from bardo_proto import wire

_GOLEMS_PER_STEP = 128


def listed_golems(
    archive: Archive, query: wire.GetStatus, present: Callable[[str, float, float], float]
) -> Job[list[wire.GolemSummary]]:
    """Give the most recently heard first. `present` takes a Golem, its end and its delay."""
    heads, log = archive.heads, archive.log
    limit = None if query.limit is None else max(query.limit, 1)
    if limit is None:
        names = [*heads]
    else:
        awake = sorted(heads.awake.values(), key=lambda head: -head.last_event)[:limit]
        names = [*(head.golem for head in awake), *log.heard_last(limit), *query.named]
    names = [*dict.fromkeys(names)]
    listed: list[tuple[int, int, int, wire.GolemSummary]] = []
    transcripts = set()
    for first in range(0, len(names), _GOLEMS_PER_STEP):
        some = names[first : first + _GOLEMS_PER_STEP]
        timelines = log.timelines(some)
        for summary in heads.summaries_of(some):
            golem, vitals = summary.golem, summary.vitals
            if vitals.is_transcript:
                transcripts.add(golem)
            start, until, delay = timelines.get(golem) or (*log.bounds(golem), None)
            end = max(until, vitals.time)
            times = start, end, present(golem, end, delay or 0.0)
            counts = summary.position, summary.events, summary.clamped
            entry = wire.GolemSummary(golem, *times, *counts, vitals.phase, vitals.life)
            listed.append((-summary.last_event, -summary.position, len(listed), entry))
        yield None
    golems = [entry for *_, entry in sorted(listed)]
    # Transcripts are read newest first, so the last to be read is not the last written.
    written = iter(sorted((g for g in golems if g.name in transcripts), key=lambda g: -g.end))
    golems = [next(written) if golem.name in transcripts else golem for golem in golems]
    return [
        g for at, g in enumerate(golems) if limit is None or at < limit or g.name in query.named
    ]


def event_counts(archive: Archive) -> tuple[int, int]:
    """Count every Golem's events, and the values that were clamped."""
    awake = archive.heads.awake
    events, clamped = archive.log.saved_counts(but_for=awake)
    heads = awake.values()
    return events + sum(one.events for one in heads), clamped + sum(one.clamped for one in heads)
