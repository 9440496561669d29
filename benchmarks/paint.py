"""Real screens at 200×60, paced as in a viewer: a loop without pauses would flatter short code."""

import argparse
import gc
import itertools
import os
import sys
import time
from collections import defaultdict

import numpy as np

from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.signals.deriver import Deriver
from bardo_proto.model.snapshot import VOICES
from bardo_sim.life_stream import Simulation
from bardo_viewer.commands.controls import Controls
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.ansi_encoder import Encoder
from bardo_viewer.paint.flash_limit import FlashLimit
from bardo_viewer.screens.compose import compose
from bardo_viewer.state import ViewerState
from benchmarks.load import cpu_s
from benchmarks.stock_renderer import StockRenderer
from benchmarks.textual_renderer import paint_with_textual
from benchmarks.verdict import judge
from benchmarks.watching import live_golem, next_tick, viewer_of
from tests.support.frames import fetch_panels
from tests.support.logs import Life, clocks, decision, marker, mood, vote
from tests.support.screen import Emulator

SIZE = 200, 60
# From here the default life has changes of mood, and markers.
FROM_S = 10.0
# The keys that open each, from the Hearth.
SCREENS = {"Mind": "m", "Mortality": "f", "Portal": "p", "Corridor": "f p"}
# These are timed, but are too still to be fair to the peers.
PAGES = {
    "Hearth, timeline": "t",
    "Hearth, numbers": "enter",
    "Signals": "s",
    "Log": "l",
    "Alcove": "?",
}
WORST_SHARE = 0.3
WARMING_FRAMES, CHECKED_FRAMES = 15, 12
ALARMING = {"agreement-score": 0.1, "coherence": 0, "structure-change-rate": 30, "belief-shift": 9}


class Stopwatch:
    def __init__(self):
        self.ms = defaultdict(list)

    def time(self, name, work, *args):
        began = time.process_time()
        result = work(*args)
        self.ms[name].append((time.process_time() - began) * 1000)
        return result


def draw(life, start_s, seconds, keys="", place="hearth", keeps=False):
    """Give the milliseconds that each part of each frame took.

    It draws only the frames that a viewer would. If it `keeps` them, it draws sixty a second, and
    gives each with its scene.
    """
    stage, frames = ViewerState(Preferences(place)), []
    stage.size = SIZE
    life.queries = QueryHandler(
        life.queries.archive, deriver=Deriver(apart=True)
    )  # as beside a real viewer
    watch, encoder, limit = Stopwatch(), Encoder(*SIZE), FlashLimit()
    shown = None
    for index, (now, _) in enumerate(life.play(seconds, start_s, stage=stage, signals=True)):
        stage.heard_through, stage.view.timeline = stage.snapshot.position, keys == "t"
        for key in keys.split() if index == 0 else ():
            Controls(stage).press(key)
        if index % (6 if stage.panels.contents else 60) == 0:
            fetch_panels(life, stage)
        next_tick()
        has_cue = shown is None or shown.last_cue != stage.snapshot.last_cue
        if keeps or has_cue or index % (60 // stage.snapshots_per_s) == 0:
            shown = stage.snapshot
        elif now + 1e-6 < stage.redraw_at:
            continue
        stage.snapshot = shown
        scene = watch.time("state", stage.scene, now, *SIZE)
        watch.time("mood colours", getattr, scene, "tones")
        canvas = watch.time("drawing", compose, scene)
        canvas = watch.time("passes", stage.finish, canvas, scene, now)
        canvas = watch.time("flash limit", limit.apply, canvas, now)
        watch.time("painting", encoder.encode, canvas)
        if keeps:  # a copy, so that the frame's own memory is used again, as in a viewer
            frames.append((scene, canvas.copy()))
    life.queries.deriver.close()
    ms = {name: np.array(times[WARMING_FRAMES // 3 :]) for name, times in watch.ms.items()}
    ms = {
        "scene": ms.pop("state") + ms.pop("drawing"),
        "effects": ms.pop("mood colours") + ms.pop("passes"),
        **ms,
    }
    return frames, ms | {"whole frame": sum(ms.values())}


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


def paced(frames):
    """Each painter gets a frame as it would in a viewer: on the tick, just after it was drawn."""
    for scene, canvas in frames:
        next_tick()
        compose(scene)
        yield canvas.copy()


def paint_with_ours(frames):
    watch, encoder = Stopwatch(), Encoder(*SIZE)
    return watch.ms[""], [len(watch.time("", encoder.encode, canvas)) for canvas in paced(frames)]


def paint_with_prompt_toolkit(frames):
    watch, stock, sizes = Stopwatch(), StockRenderer(*SIZE), []
    for canvas in paced(frames):
        stock.load(canvas)
        sizes.append(len(watch.time("", stock.paint)))
    return watch.ms[""], sizes


def stock_mean_ms():
    """Time prompt_toolkit's painting of the Hearth, against which every screen is judged."""
    frames, _ = draw(Life.simulated(Simulation()), FROM_S, 4, keeps=True)
    return np.mean(paint_with_prompt_toolkit(frames)[0][WARMING_FRAMES:])


def wrong_cells(frames):
    encoder, terminal, wrong = Encoder(*SIZE), Emulator(*SIZE), 0
    for _, canvas in frames[:: len(frames) // CHECKED_FRAMES]:
        terminal.feed(encoder.encode(canvas))
        wrong += len(terminal.wrong_cells(canvas))
    return wrong


def whole_process(seconds):
    """Give the CPU ms that a real `bardo watch` takes in a second of the Hearth's stretch."""
    with live_golem("life") as (bardo, born), viewer_of(bardo, SIZE) as pty:
        time.sleep(max(born + FROM_S - time.monotonic(), 0))
        before = cpu_s(pty.process)
        time.sleep(seconds)
        return 1000 * (cpu_s(pty.process) - before) / seconds


def judge_screens(screens, stock_ms):
    print(f"{'CPU ms: mean, p99':20}" + "".join(f"{part:>14}" for part in screens["Hearth"]))
    for name, ms in screens.items():
        cells = (f"{times.mean():8.2f},{np.percentile(times, 99):5.2f}" for times in ms.values())
        print(f"{name:20}" + "".join(cells))
    # A modal is drawn after the effects, and is timed with them, but is not one.
    counted = [name for name in screens if name != "Hearth, numbers"]
    p99, name = max((np.percentile(screens[name]["effects"], 99), name) for name in counted)
    yield judge(f"effects, p99, at worst ({name})", f"{p99:.2f} ms", "under 2", p99 < 2)
    p99, name = max((np.percentile(ms["whole frame"], 99), name) for name, ms in screens.items())
    what = f"whole frame, p99, at worst ({name}), against prompt_toolkit's mean"
    figure = f"{p99 / stock_ms:.2f}: {p99:.2f} ms to {stock_ms:.2f}"
    yield judge(what, figure, str(WORST_SHARE), p99 <= WORST_SHARE * stock_ms)


def judge_painters(frames, hearth_frames, process_ms, screens):
    ours, our_sizes = paint_with_ours(frames)
    our_ms, our_kb = np.mean(ours[WARMING_FRAMES:]), np.mean(our_sizes) / 1e3
    stock = paint_with_prompt_toolkit(frames)
    whole, making, sent = paint_with_textual(paced(frames), SIZE)
    assert len(sent) == len(frames), "Textual stopped early"
    peers = ("prompt_toolkit", stock, 20), ("Textual", (whole, [*map(len, sent)]), 15)
    for name, (times, sizes), least in peers:
        ms, kb = np.mean(times[WARMING_FRAMES:]), np.mean(sizes) / 1e3
        figure = f"{ms / our_ms:.1f}× less: {our_ms:.2f} ms to {ms:.2f}"
        yield judge(f"painting's CPU, against {name}", figure, f"{least}×", ms >= least * our_ms)
        yield judge("  and its kB a frame", f"{our_kb:.1f} to {kb:.1f}", "no more", our_kb <= kb)
    print(f"  of Textual's time, {np.mean(making[WARMING_FRAMES:]):.2f} ms made its strips")
    stock_ms = np.mean(stock[0][WARMING_FRAMES:hearth_frames])
    figure = f"{process_ms / stock_ms / 60:.3f}: {process_ms:.0f} ms to {60 * stock_ms:.0f}"
    what = "the whole viewer for a second, against prompt_toolkit's painting at 60 Hz"
    yield judge(what, figure, "0.12", process_ms <= 0.12 * 60 * stock_ms)
    yield from judge_screens(screens, stock_ms)
    wrong = wrong_cells(frames)
    yield judge("cells that pyte shows wrongly", str(wrong), "none", not wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=8, help="of the Hearth")
    seconds = parser.parse_args().seconds
    process_ms, life = whole_process(seconds), Life.simulated(Simulation())
    gc.freeze()
    frames, _ = draw(life, FROM_S, seconds, keeps=True)
    hearth_frames, screens = len(frames), {"Hearth": draw(life, FROM_S, seconds)[1]}
    for name, keys in SCREENS.items():
        _, screens[name] = draw(life, FROM_S, seconds / 2, keys)
        frames += draw(life, FROM_S, seconds / 12, keys, keeps=True)[0]
    for name, keys in PAGES.items():
        _, screens[name] = draw(life, FROM_S, seconds / 4, keys)
    _, screens["everything failing"] = draw(everything_failing(), 20, seconds / 2)
    gc.freeze()
    print(f"200x60, load {os.getloadavg()[0]:.1f}")
    met = [*judge_painters(frames, hearth_frames, process_ms, screens)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
