"""kill -9 of a daemon under load, over and over: no acknowledged event is lost or repeated."""

import argparse
import contextlib
import random
import tempfile
import time
from pathlib import Path

from benchmarks.verdict import judge
from tests.support.ledger import Producer, check_each_is_stored_once
from tests.support.processes import Bardo, eventually


def load(producers, for_s):
    """Until each has had something acknowledged, and then for so long."""
    before = {producer: producer.outbox.stored for producer in producers}

    def feed():
        for producer in producers:
            producer.send(1000)
        return all(producer.outbox.stored > stored for producer, stored in before.items())

    eventually(feed, "the daemon to take events")
    deadline = time.monotonic() + for_s
    while feed() and time.monotonic() < deadline:
        time.sleep(0.005)


def survive(cycles, seed):
    """Raises AssertionError on a miss. Gives how many kills found events unacknowledged."""
    chance, under_load = random.Random(seed), 0
    with contextlib.ExitStack() as stack:
        bardo = Bardo(Path(stack.enter_context(tempfile.TemporaryDirectory()), "home"))
        stack.callback(bardo.close)
        producers = [Producer(bardo.home.address, name, name) for name in ("ann", "bob")]
        for producer in producers:
            stack.callback(producer.outbox.close)
        for _ in range(cycles):
            daemon = bardo.daemon()
            load(producers, chance.uniform(0, 0.15))
            daemon.kill()
            daemon.wait()
            under_load += any(producer.outbox.pending for producer in producers)
        bardo.daemon()
        assert all(producer.outbox.flush(60) for producer in producers), "events are left over"
        # An acknowledged event is never sent again, so one that any kill lost is a gap for good.
        events = check_each_is_stored_once(bardo.home, producers)
        assert events == bardo.json("status", "--json")["events"], "the state is not the log's"
    print(f"seed {seed}: {cycles} kills, {under_load} under load; {events:,} events, each once")
    return under_load


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=100)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    asked = parser.parse_args()
    # It raises if an event is lost or repeated.
    loaded = survive(asked.cycles, asked.seed)
    figure, is_met = f"{loaded} of {asked.cycles} under load", loaded >= 0.9 * asked.cycles
    raise SystemExit(not judge("Kills that left each event stored once", figure, "90%", is_met))


if __name__ == "__main__":
    main()
