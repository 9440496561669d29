"""The Mind and the Grimoire at 200×60, paced at 60 Hz, beside the Hearth in the same run."""

import sys

import numpy as np

from bardo_sim.run import Simulation
from bardo_viewer.paint.encoder import Encoder
from bardo_viewer.paint.flashes import FlashLimit
from bardo_viewer.preferences import Preferences
from bardo_viewer.stage import Stage
from benchmarks.paint import SIZE, Stopwatch, next_tick
from tests.support.frames import fetch_panels
from tests.support.logs import Life

# By name: the scenario, the view, and the second from which it shows.
STRETCHES = {
    "hearth": ("pipeline", "hearth", 15),
    "pipeline": ("pipeline", "mind", 15),
    "workspace": ("workspace", "workspace", 15),
    "parliament": ("parliament", "mind", 7),
    "strange-loop": ("strange-loop", "mind", 24.4),
    "grimoire": ("grimoire", "grimoire", 60),
    "jamais-vu": ("jamais-vu", "grimoire", 6),
}
_FETCHES_EVERY = 6


def measure(scenario, view, start_s, seconds):
    life = Life.simulated(Simulation(scenario, duration_s=start_s + seconds))
    stage, watch, sizes = Stage(Preferences(view)), Stopwatch(), []
    encoder, limit = Encoder(*SIZE), FlashLimit()

    def paint(now):
        return encoder.encode(limit.apply(stage.frame(now, *SIZE), now))

    for index, (now, _) in enumerate(life.play(seconds, start_s, stage=stage)):
        stage.heard_through = stage.snapshot.position
        if index % _FETCHES_EVERY == 0:
            fetch_panels(life, stage)
        next_tick()
        sizes.append(len(watch.time("frame", paint, now)))
    return *np.percentile(watch.ms["frame"][10:], [50, 99]), np.mean(sizes[10:]) * 60 / 1000


def main(seconds):
    found = {name: measure(*stretch, seconds) for name, stretch in STRETCHES.items()}
    for name, (median, p99, rate) in found.items():
        print(
            f"{name:13} median {median:.2f} ms, p99 {p99:.2f} ms "
            f"({p99 / found['hearth'][1]:.2f} of the Hearth's), {rate:.0f} kB/s"
        )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 8)
