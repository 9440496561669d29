"""A viewer in a real tmux at 200×60, with a client attached: its frames, its CPU and its memory."""

import argparse
import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

from benchmarks.load import cpu_s, memory_mb
from benchmarks.verdict import judge
from benchmarks.watching import be_born, live_golem
from tests.support.processes import BARDO, eventually
from tests.support.screen import FRAME_END
from tests.support.terminal import Pty

SIZE, WARMS_S = (200, 60), 10
# The default life is still alive at this age. Then it is played again, from its birth.
LIVES_S = 200
FLAT_MB = 2


class FrameCount(threading.Thread):
    """Of what tmux has read from the pane."""

    def __init__(self, pipe):
        super().__init__(daemon=True)
        self.pipe, self.frames = pipe, 0

    def run(self):
        tail = b""
        with self.pipe.open("rb", buffering=0) as stream:
            while data := stream.read(1 << 20):
                self.frames += (tail + data).count(FRAME_END)
                tail = (tail + data)[1 - len(FRAME_END) :]


def watch_in_tmux(bardo, stack):
    """Gives the viewer's process, the count of its frames, and the terminal around tmux."""
    command = ["tmux", "-f", os.devnull, "-S", str(bardo.home.path / "tmux"), "-u"]
    env = {name: value for name, value in bardo.env.items() if name != "TMUX"}

    def tmux(*words):
        return subprocess.check_output([*command, *map(str, words)], env=env, text=True)

    tmux("new-session", "-d", "-x", SIZE[0], "-y", SIZE[1], *BARDO, "watch")
    stack.callback(tmux, "kill-server")
    tmux("set", "-g", "status", "off")
    client = Pty([*command, "-T", "RGB", "attach"], env, SIZE)
    stack.callback(client.close)
    os.mkfifo(pipe := bardo.home.path / "pane")
    (count := FrameCount(pipe)).start()
    tmux("pipe-pane", f"cat > {shlex.quote(str(pipe))}")
    eventually(lambda: "LIVE" in tmux("capture-pane", "-p"), "the viewer")
    assert tmux("display", "-p", "#{pane_width} #{pane_height}").split() == [*map(str, SIZE)]
    pid = int(tmux("display", "-p", "#{pane_pid}"))
    return SimpleNamespace(pid=pid, poll=lambda: None), count, client


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duration", type=int, default=1200, help="in seconds")
    duration_s = parser.parse_args().duration
    if not shutil.which("tmux"):
        sys.exit("this needs tmux")
    with contextlib.ExitStack() as stack:
        bardo, born = stack.enter_context(live_golem("life", "--duration", f"{LIVES_S}s"))
        viewer, count, client = watch_in_tmux(bardo, stack)
        time.sleep(WARMS_S)
        began, frames, used_s, sizes_mb = time.monotonic(), count.frames, cpu_s(viewer), []
        while time.monotonic() - began < duration_s:
            time.sleep(1)
            client.chunks.clear()
            sizes_mb.append(memory_mb(viewer, "VmRSS"))
            if time.monotonic() - born > LIVES_S + 1:
                be_born(bardo, "life", "--duration", f"{LIVES_S}s")
                born = time.monotonic()
        elapsed_s = time.monotonic() - began
        fps, share = (count.frames - frames) / elapsed_s, (cpu_s(viewer) - used_s) / elapsed_s
    # Bounded caches take some minutes to fill, which the first half allows.
    growth_mb = max(sizes_mb) - max(sizes_mb[: len(sizes_mb) // 2 + 1])
    print(f"{elapsed_s:.0f} s in tmux, load {os.getloadavg()[0]:.1f}")
    met = [
        judge("frames a second in which a cell changed", f"{fps:.1f}", "its steps, 20", fps >= 19),
        judge("share of a core", f"{share:.1%}", "at most 20%", share <= 0.2),
        judge("memory, at most", f"{max(sizes_mb):.1f} MB", "at most 80", max(sizes_mb) <= 80),
        judge("its growth in the second half", f"{growth_mb:.1f} MB", "flat", growth_mb < FLAT_MB),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
