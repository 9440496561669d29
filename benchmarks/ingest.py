"""Durable ingest through the socket, beside a bare loop with the same schema and sync."""

import argparse
import functools
import itertools
import operator
import sys
import time

import msgspec

from bardo_daemon.store import database
from bardo_daemon.store.inserting import insert_rows
from bardo_proto import Emitter, wire
from bardo_proto.events import decode
from bardo_proto.events.registry import FLAT
from bardo_proto.transport.client import Client
from benchmarks.load import GROWN_AFTER, cpu_s, life, new_home, settle, spoken_by
from benchmarks.verdict import judge

_typed = msgspec.json.Decoder(functools.reduce(operator.or_, FLAT.values())).decode


def by_msgspec(raws):
    """One call into C for each event: one spelling, and no limits or clamping."""
    return [(event.golem_id, event.timestamp / 1000) for event in map(_typed, raws)]


def by_bardo(raws):
    return [(decoded.golem, decoded.time) for decoded in map(decode, raws)]


def bare(read, raws, golems):
    """Seconds, and CPU seconds. It commits the largest batches that the protocol allows."""
    ids = {golem: number for number, golem in enumerate(golems, 1)}
    with new_home() as bardo:
        log = database.open_for_writing(bardo.home.log)
        began, cpu_began = time.perf_counter(), time.process_time()
        for start in range(0, len(raws), wire.MAX_BATCH_EVENTS):
            batch, now = raws[start : start + wire.MAX_BATCH_EVENTS], time.time()
            rows = [
                (position, ids[golem], at, now, 1, bytearray(raw))
                for position, (golem, at), raw in zip(
                    itertools.count(start + 1), read(batch), batch
                )
            ]
            with database.transaction(log):
                insert_rows(log, rows)
        spent = time.perf_counter() - began, time.process_time() - cpu_began
        log.close()
    return spent


def served(raws, golems, past):
    """From a real Emitter's first event to its last acknowledgement; the CPU is the daemon's."""
    with new_home() as bardo:
        settle(bardo.home.log, golems, past)
        daemon = bardo.daemon()
        room = {"max_events": len(raws), "max_bytes": 1 << 40}
        with Emitter(connect=bardo.home.path, **room) as emitter, Client(bardo.home.address) as ask:
            before = ask.ask(wire.GetStatus()).events
            began, cpu_began = time.perf_counter(), cpu_s(daemon)
            for raw in raws:
                emitter.emit(raw)
            emitter.flush(600)
            spent = time.perf_counter() - began, cpu_s(daemon) - cpu_began
            assert ask.ask(wire.GetStatus()).events - before == len(raws), emitter.stats
    return spent


def compare(golems, events, count, rounds):
    """Give the best rate of each way, and the daemon's CPU µs for an event."""
    raws = list(itertools.islice(spoken_by(golems, events[GROWN_AFTER:]), count))
    ways = {
        "the daemon, through the socket": lambda: served(raws, golems, events[:GROWN_AFTER]),
        "bare loop, msgspec alone": lambda: bare(by_msgspec, raws, golems),
        "bare loop, Bardo's decoder": lambda: bare(by_bardo, raws, golems),
    }
    runs = [[way() for way in ways.values()] for _ in range(rounds)]
    print(f"{f'Golems: {len(golems):,}; events: {len(raws):,}':34} events/s  CPU µs each")
    rates = []
    for name, spent in zip(ways, zip(*runs, strict=True), strict=True):
        wall_s, spent_cpu_s = map(min, zip(*spent, strict=True))
        rates.append(len(raws) / wall_s)
        print(f"  {name:32} {rates[-1]:8,.0f} {1e6 * spent_cpu_s / len(raws):12.1f}")
    return rates, 1e6 * min(run[0][1] for run in runs) / len(raws)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--golems", type=int, default=1000, help="in the fleet; 0 for no fleet")
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    events = life(GROWN_AFTER + asked.events)
    (ours, barest, _), alone_us = compare(["sim"], events, asked.events, asked.rounds)
    figure = f"{ours:,.0f}/s, {ours / barest:.2f} of the barest loop"
    met = [judge("Durable ingest", figure, "0.25", ours >= barest / 4)]
    if asked.golems:
        _, among_us = compare([f"sim-{n}" for n in range(asked.golems)], events, asked.events, 1)
        what = f"CPU for an event among {asked.golems:,} Golems, against one"
        figure = f"{among_us / alone_us:.2f}×: {among_us:.0f} µs to {alone_us:.0f}"
        met.append(judge(what, figure, "1.3×", among_us <= 1.3 * alone_us))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
