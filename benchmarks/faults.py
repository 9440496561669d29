"""Faults of every kind at once, after which viewer, daemon and refolded log must agree.

The seed fixes the events and the schedule of faults. Processes and sockets are real, so their
timing is not fixed, and a failure may take a few runs of its seed to show again.
"""

import argparse
import contextlib
import random
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S, sample
from bardo_proto import wire
from bardo_proto.model.cues import Decision, Notice
from bardo_proto.transport.client import Client, expect
from bardo_proto.transport.destinations import spool_for
from bardo_proto.transport.redelivery import Redelivery
from bardo_viewer.link.daemon_link import Link
from bardo_viewer.state import ViewerState
from benchmarks.verdict import judge
from tests.support.alerts import configure, rule, webhook
from tests.support.faults import JumpingClock, Relay, set_disk_full
from tests.support.ledger import (
    Producer,
    check_each_death_is_told,
    check_each_is_stored_once,
    refolded,
    stored_rows,
)
from tests.support.processes import Bardo, eventually

# Two producers share a Golem, so that the order in which they are stored matters.
GOLEMS = ("ann", "ann", "bob")
FAULT_RATE = 0.12
STEP_S, STEPS_BETWEEN_BLOWS = 0.03, 20
# Counted and not timed: on a slow machine the checks themselves would use up the time.
CHECKS = 40


class World:
    def __init__(self, folder, seed, stack):
        self.chance, self.blows = random.Random(seed), Counter()
        self.bardo = Bardo(folder / "home")
        stack.callback(self.bardo.close)
        self.clock, self.began = JumpingClock(folder / "clock"), time.time()
        self.bardo.env |= self.clock.env
        self.webhook_is_down = False
        url, self.alerts = stack.enter_context(webhook(200, is_down=lambda: self.webhook_is_down))
        # With so few in memory, even the Golems that are watched keep going dormant.
        alert = rule(when="death", webhook=url, max_age="3650d")
        configure(self.bardo, f"[daemon]\nmax_golems = 3\n{alert}")
        self.daemon, self.disk_is_full = self.bardo.daemon(), False
        self.relay = Relay(folder / "relay", self.address, random.Random(seed), FAULT_RATE)
        stack.callback(self.relay.close)
        self.runs, self.viewers = [], {}
        self.producers = [self._new_producer(golem) for golem in GOLEMS]
        for golem in sorted(set(GOLEMS)):
            self._new_viewer(golem)
        stack.callback(self._close_clients)

    @property
    def address(self):
        return self.bardo.home.address

    def kill_daemon(self):
        self.daemon.kill()
        self.daemon.wait()
        self.daemon, self.disk_is_full = self.bardo.daemon(), False

    def kill_producer(self):
        index = self.chance.randrange(len(GOLEMS))
        self.producers[index].outbox.close()
        self.producers[index] = self._new_producer(GOLEMS[index])

    def kill_viewer(self):
        golem = self.chance.choice(GOLEMS)
        self.viewers[golem][1].close()
        self._new_viewer(golem)

    def fill_or_free_disk(self):
        self.disk_is_full = not self.disk_is_full
        set_disk_full(self.daemon, self.disk_is_full)

    def jump_the_clock(self):
        self.clock.set(self.chance.choice([-1, 1]) * self.chance.choice([600, 365 * 86_400]))
        self._live()
        self.clock.set(0)

    def stop_or_start_webhook(self):
        self.webhook_is_down = not self.webhook_is_down

    def suffer(self, blows):
        kinds = [self.kill_daemon, self.kill_producer, self.kill_viewer]
        kinds += [self.fill_or_free_disk] * 2 + [self.jump_the_clock, self.stop_or_start_webhook]
        deck = []
        for _ in range(blows):
            self._live()
            deck = deck or self.chance.sample(kinds, len(kinds))
            blow = deck.pop()
            self.blows[blow.__name__] += 1
            blow()
        self._live()

    def settle(self):
        set_disk_full(self.daemon, False)
        self.relay.fault_rate, self.webhook_is_down = 0, False
        eventually(
            lambda: self.poll() and not any(p.outbox.pending for p in self.producers),
            "every event to be acknowledged",
        )
        spool = spool_for(self.relay.address)
        eventually(Redelivery(self.relay.address, spool).deliver, "the spool to be delivered")
        # A killed producer's last batch may still be on its way, and an outage still ending.
        for _ in range(CHECKS - 1):
            with contextlib.suppress(AssertionError):
                return self.check()
            # A check takes far longer than a poll, and a viewer needs many to catch up.
            for _ in range(STEPS_BETWEEN_BLOWS):
                self.poll()
                time.sleep(STEP_S)
        return self.check()

    def poll(self):
        for stage, link in self.viewers.values():
            link.poll(time.monotonic())
            stage.lead.step(time.monotonic())
        return True

    def check(self):
        self.poll()
        events = check_each_is_stored_once(self.bardo.home, self.runs)
        check_each_death_is_told(self.bardo.home, self.alerts, had_a_full_disk=True)
        times = [row[2] for row in stored_rows(self.bardo.home)]
        assert self.began - 5 < min(times) <= max(times) < time.time() + 5, "a row is misdated"
        with Client(self.address) as daemon:
            status = expect(wire.Status, daemon.ask(wire.GetStatus()))
            assert status.recording, "the daemon is still not recording"
            assert status.events == events, f"the daemon has {status.events} of {events} events"
            for golem, (stage, _) in self.viewers.items():
                self._check_viewer(golem, stage, daemon)
        return events

    def _check_viewer(self, golem, stage, daemon):
        state, cues = refolded(self.bardo.home, golem)
        seen = stage.snapshot
        assert seen and state and seen.time >= state.time, f"{golem}: the viewer is behind"
        held = expect(wire.State, daemon.ask(wire.GetState(golem, seen.time))).snapshot
        assert seen == held, f"{golem}: viewer and daemon differ"
        assert held == sample(state, seen.time, DEFAULT_SILENCE_S), f"{golem}: not as refolded"
        assert not stage.history.holed_until, f"{golem}: the viewer has yet to fill a hole"
        listed = [entry.cue for entry in stage.history.below(float("inf"))]
        whole = [cue for cue in cues if isinstance(cue, Decision | Notice)]
        assert len(listed) >= min(len(whole), 50), f"{golem}: the viewer's history is short"
        assert listed == whole[len(whole) - len(listed) :], f"{golem}: the histories differ"

    def _live(self):
        for _ in range(STEPS_BETWEEN_BLOWS):
            for producer in self.producers:
                producer.send(self.chance.choice([0, 1, 1, 3, 8, 8, 150]))
            self.poll()
            time.sleep(STEP_S)

    def _new_producer(self, golem):
        name, spools = f"run {len(self.runs)}", len(self.runs) % 3 > 0
        self.runs.append(Producer(self.relay.address, name, golem, spools, brief_lives=True))
        return self.runs[-1]

    def _new_viewer(self, golem):
        stage = ViewerState()
        self.viewers[golem] = stage, Link(stage, self.relay.address, golem)

    def _close_clients(self):
        for producer in self.producers:
            producer.outbox.close()
        for _, link in self.viewers.values():
            link.close()


def simulate(seed, blows):
    """Raises AssertionError on a miss. Gives a count of each kind of fault."""
    print(f"seed {seed}: ", end="", flush=True)
    with contextlib.ExitStack() as stack:
        world = World(Path(stack.enter_context(tempfile.TemporaryDirectory())), seed, stack)
        world.suffer(blows)
        events, faults = world.settle(), {**world.blows, **world.relay.faults}
    print(f"all agree on {events:,} events, after", *(f"{k}={n}" for k, n in faults.items()))
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--blows", type=int, default=15, help="kills and disk faults in each run")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the first")
    asked = parser.parse_args()
    agreed = 0
    for seed in range(asked.seed, asked.seed + asked.runs):
        try:
            simulate(seed, asked.blows)
            agreed += 1
        except AssertionError:
            traceback.print_exc()
    what, figure = "Runs of faults after which all agreed", f"{agreed} of {asked.runs}"
    raise SystemExit(not judge(what, figure, "all", agreed == asked.runs))


if __name__ == "__main__":
    main()
