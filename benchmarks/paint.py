"""The real Hearth at 200×60, paced at 60 Hz: a loop without pauses would flatter short code."""

import gc
import itertools
import os
import sys
import tempfile
import time
from collections import defaultdict

import numpy as np

from bardo_daemon.serve.desk import Desk
from bardo_daemon.signals.deriver import Deriver
from bardo_proto.snapshot import VOICES
from bardo_sim.run import Simulation
from bardo_viewer.paint.encoder import Encoder
from bardo_viewer.paint.flashes import FlashLimit
from bardo_viewer.screens.compose import compose
from benchmarks.stock_renderer import StockRenderer
from tests.support.logs import Life, clocks, decision, marker, mood, vote
from tests.support.processes import BARDO, Bardo
from tests.support.screen import FRAME_END, Emulator, Watched
from tests.support.terminal import Pty

SIZE = 200, 60
# This stretch of the default life has joy, fear, and every kind of marker.
SCENARIO, FROM_S, SECONDS = "life", 10.0, 30
CHECKED_FRAMES = 120
ALARMING = {"agreement-score": 0.1, "coherence": 0, "structure-change-rate": 30, "belief-shift": 9}


class Stopwatch:
    def __init__(self):
        self.ms = defaultdict(list)

    def time(self, name, work, *args):
        began = time.process_time()
        result = work(*args)
        self.ms[name].append((time.process_time() - began) * 1000)
        return result


def next_tick():
    time.sleep(-time.monotonic() % (1 / 60))


def draw(watch, life, start_s, seconds):
    frames, sizes, kinds, encoder, limit = [], [], set(), Encoder(*SIZE), FlashLimit()
    life.desk = Desk(life.desk.archive, deriver=Deriver(apart=True))  # as beside a real viewer
    for now, stage in life.play(seconds, start=start_s, signals=True):
        next_tick()
        scene = stage.scene(now, *SIZE)
        watch.time("mood colours", getattr, scene, "tones")
        canvas = watch.time("scene", compose, scene)
        canvas = watch.time("passes", stage.finish, canvas, scene, now)
        frames.append(watch.time("flash limit", limit.apply, canvas, now))
        sizes.append(len(watch.time("painting", encoder.encode, frames[-1])))
        kinds |= scene.onsets.keys()
    life.desk.deriver.close()
    assert len(kinds) == 3, "the stretch must hold every kind of marker"
    return frames, sizes


def everything_failing():
    """Terror, all three clocks at 0.05, every signal alarming, a council, and a marker a second."""
    timed = [(0, mood(-1, 1, -1)), (0, clocks(0.05, 0.05, 0.05, credit_balance=0.4))]
    kinds = itertools.cycle([marker(), marker(1), marker(kind="startle")])
    for second in range(40):
        votes = [vote(voice, voice, "Too late for any of it.") for voice in VOICES]
        said = decision("Sell what is left, at any price, before the floor goes. " * 2)
        events = [{"type": "heartbeat.tick", "tier": "T3"}, next(kinds), *votes, said]
        alarming = ALARMING | {"betti_0": 1 + second % 2}
        events += [
            {"type": "cortical.signal_updated", "signal_name": name, "new_value": value}
            for name, value in alarming.items()
        ]
        timed += [(second, event) for event in events]
    return Life(*timed)


def report(title, watch):
    ms = {name: np.array(times) for name, times in watch.ms.items()}
    ms["effects"] = ms.pop("mood colours") + ms.pop("passes")
    ms["whole frame"] = ms["scene"] + ms["effects"] + ms["flash limit"] + ms["painting"]
    print(f"{title + ', CPU ms':34}  mean    p50    p99")
    for name, times in ms.items():
        p50, p99 = np.percentile(times, [50, 99])
        print(f"  {name:32} {times.mean():5.2f} {p50:6.2f} {p99:6.2f}")
    return ms


def draw_with_stock_renderer(watch, frames):
    stock, sizes = StockRenderer(*SIZE), []
    for canvas in frames:
        stock.load(canvas)
        next_tick()
        sizes.append(len(watch.time("prompt_toolkit's renderer", stock.paint)))
    return sizes


def wrong_cells(frames):
    encoder, terminal, wrong = Encoder(*SIZE), Emulator(*SIZE), 0
    for canvas in frames[:: len(frames) // CHECKED_FRAMES]:
        terminal.feed(encoder.encode(canvas))
        wrong += len(terminal.wrong_cells(canvas))
    return wrong


def frame_rate():
    """Of the whole demo, counted at the far end of a pty."""
    with tempfile.TemporaryDirectory() as home:
        pty = Pty([*BARDO, "demo", "--scenario", SCENARIO], Bardo(home).env, SIZE)
        Watched(pty).shows("LIVE")
        first, began = len(pty.chunks), time.monotonic()
        time.sleep(SECONDS)
        chunks, elapsed_s = pty.chunks[first:], time.monotonic() - began
        pty.type("q")
        pty.process.wait()
        pty.close()
    return b"".join(data for _, data in chunks).count(FRAME_END) / elapsed_s


def main():
    fps, watch, failing = frame_rate(), Stopwatch(), Stopwatch()
    gc.freeze()
    draw(failing, everything_failing(), 20, 20)
    frames, our_sizes = draw(watch, Life.simulated(Simulation(SCENARIO)), FROM_S, SECONDS)
    gc.freeze()
    stock_sizes = draw_with_stock_renderer(watch, frames)
    print(f"200x60, load {os.getloadavg()[0]:.1f}")
    ms, worst = report("the default life", watch), report("everything failing", failing)
    effects_ms = max(np.percentile(times["effects"], 99) for times in (ms, worst))
    ratio = ms["prompt_toolkit's renderer"].mean() / ms["painting"].mean()
    wrong = wrong_cells(frames)
    print(f"painting is {ratio:.1f}× cheaper than prompt_toolkit's renderer")
    print(f"kB per frame: {np.mean(our_sizes) / 1e3:.1f}, against {np.mean(stock_sizes) / 1e3:.1f}")
    print(f"frames a second through a pty: {fps:.1f}")
    print(f"cells that pyte shows wrongly: {wrong}")
    sys.exit(bool(wrong or ratio < 10 or fps < 59 or effects_ms >= 2))


if __name__ == "__main__":
    main()
