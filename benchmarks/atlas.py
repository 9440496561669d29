"""Each of one Golem's mechanisms at 200×60, paced as in a viewer, around its best moment."""

import argparse
import gc
import sys

import numpy as np

from benchmarks.paint import WORST_SHARE, draw, stock_mean_ms
from benchmarks.verdict import judge
from tests.viewer.atlas.showings import SHOWINGS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {' '.join(SHOWINGS)}")
    parser.add_argument("--seconds", type=float, default=5)
    asked, met = parser.parse_args(), []
    most_ms = WORST_SHARE * stock_mean_ms()
    for name in asked.names or SHOWINGS:
        showing = SHOWINGS[name]
        life = showing.life(after_s=asked.seconds)
        gc.freeze()
        start_s = showing.second - asked.seconds / 2
        _, parts = draw(life, start_s, asked.seconds, place=showing.place)
        ms = parts["whole frame"]
        p99 = np.percentile(ms, 99)
        figure = f"p99 {p99:.2f} ms, mean {ms.mean():.2f}, most {ms.max():.1f}"
        met.append(
            judge(f"A whole frame of {name}", figure, f"p99 under {most_ms:.1f}", p99 < most_ms)
        )
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
