"""A remote viewer's lead beside a local one's, and how soon a revoked key is cut off."""

import argparse
import contextlib
import statistics
import sys
import tempfile
import time
from pathlib import Path

from bardo_proto import Emitter, wire
from bardo_viewer.channel import Channel
from benchmarks.lead import perform
from tests.remote.support import Site
from tests.support.logs import mood
from tests.support.processes import BARDO, Bardo, eventually
from tests.support.screen import Watched, leads
from tests.support.terminal import Pty


def cut_off_s(site):
    with contextlib.closing(Channel(site.client("leaver").address)) as channel:
        channel.subscribe(wire.topic("frame", wire.live_stream(wire.DEFAULT_GOLEM)))
        eventually(lambda: list(channel.feed()))
        site.keys.revoke("leaver")
        revoked_at = time.monotonic()
        eventually(lambda: not list(channel.feed()) and channel.refusal)
        return time.monotonic() - revoked_at


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=100)
    count = parser.parse_args().decisions
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bardo = stack.enter_context(contextlib.closing(Bardo(folder / "home")))
        site = stack.enter_context(contextlib.closing(Site(bardo, folder)))
        site.daemon()
        emitter = stack.enter_context(Emitter(connect=bardo.home.path))
        emitter.emit(mood(0, 0, 0))
        laptop = site.client()
        viewers = {
            "local": Pty([*BARDO, "watch"], bardo.env),
            "remote": Pty([*BARDO, "watch", "--connect", str(laptop.address)], laptop.env),
        }
        for pty in viewers.values():
            stack.callback(pty.close)
        for pty in viewers.values():
            Watched(pty).shows("LIVE")
        time.sleep(3)
        perform(emitter, count)
        slowest_cut_s = max(cut_off_s(site) for _ in range(10))

    failed = slowest_cut_s > 1
    for name, pty in viewers.items():
        ms = [1000 * lead for lead in leads(pty, r"D\d{4}x").values() if lead is not None]
        kept = sum(200 <= lead <= 500 for lead in ms)
        failed |= kept < count
        print(
            f"{name}: {kept} of {count} within 200–500 ms; "
            f"min {min(ms):.0f}, median {statistics.median(ms):.0f}, max {max(ms):.0f}"
        )
    print(f"the slowest of 10 revocations cut its viewer off in {slowest_cut_s:.2f} s")
    sys.exit(failed)


if __name__ == "__main__":
    main()
