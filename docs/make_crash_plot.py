"""Draws docs/pictures/crash.png, and prints what each market signal did in the crash.

    python docs/make_crash_plot.py PRICES.csv

The file has a heading, and then a time and a price for each minute of 13 to 17 August 2023.
"""

import argparse
import csv
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import matplotlib.dates
import matplotlib.pyplot as plt
import msgspec
import numpy as np

from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.signal_values import FAMILIES, has_enough
from bardo_daemon.golem.state import newborn
from bardo_daemon.signals.worker_task import Inputs, Task, Wanted, carry_out, pack, read_result
from bardo_proto.events import decode
from bardo_proto.model.signals import BURST_NATS, SIGNALS
from bardo_viewer.body import palette

PICTURE = Path(__file__).parent / "pictures" / "crash.png"
CRASH = datetime(2023, 8, 17, 21, 30, tzinfo=UTC)
# Calm is everything before the crash's day. The picture and the table cover SHOWN.
CALM_UNTIL = CRASH.replace(hour=0, minute=0)
SHOWN = CRASH - timedelta(hours=3.5), CRASH + timedelta(hours=2.5)
FALLS_IN_ALARM = {"agreement-score", "observation-neighborhood", "similarity-map"}
LOGARITHMIC = {"belief-shift", "hidden-risk"}
# These take a good part of a second, so outside SHOWN they are asked at every nth price.
COSTLY = {"topology", "similarity"}
THRESHOLDS = {"belief-shift": BURST_NATS, "agreement-score": 0.5}
KEY = (
    "UTC.  Band: calm median to 99th (or 1st) percentile.  Dashes: threshold.  "
    "Dots: bursts and cracks."
)
MARKET_FAMILIES = [name for name, family in FAMILIES.items() if family.senses == ("market",)]


class Course(NamedTuple):
    """For each price: the value, NaN where it was absent, and whether it burst or cracked."""

    values: np.ndarray
    strikes: np.ndarray
    asked: np.ndarray


def read_prices(path):
    with path.open(newline="") as file:
        _, *rows = csv.reader(file)
    times = [datetime.fromisoformat(row[0]).replace(tzinfo=UTC) for row in rows]
    return np.array(times), np.array([float(row[1]) for row in rows])


def derive(times, prices, families, every):
    names = [name for name, signal in SIGNALS.items() if signal.family in families]
    courses = {
        name: Course(np.full(len(times), np.nan), *np.zeros((2, len(times)), bool))
        for name in names
    }
    terms = {name: SIGNALS[name].term for name in names}
    state = newborn("golem", times[0].timestamp())
    for index, (time, price) in enumerate(zip(times, prices.tolist(), strict=True)):
        raw = msgspec.json.encode({"type": "market.observation", "values": {"price": price}})
        fold(state, index + 1, time.timestamp(), decode(raw))
        is_sampled = SHOWN[0] <= time <= SHOWN[1] or (time < CALM_UNTIL and index % every == 0)
        for family in families:
            if not has_enough(state.senses, family) or (family in COSTLY and not is_sampled):
                continue
            result = read_result(carry_out(pack(Task(family, Inputs(state.senses), Wanted()))))
            if result.fault:
                raise SystemExit(f"{family} failed at {time}: {result.fault}")
            for name, finding in result.findings.items():
                courses[name].asked[index] = True
                if finding.value is not None:
                    courses[name].values[index] = finding.value
                    courses[name].strikes[index] = finding.struck == state.time
                    if "PCA" in finding.shown:
                        terms[name] = "trustworthiness of the PCA projection"
    return courses, terms


def calm_limit(name, values):
    return np.nanpercentile(values, 1 if name in FALLS_IN_ALARM else 99)


def table(times, courses):
    calm, shown = times < CALM_UNTIL, (times >= SHOWN[0]) & (times <= SHOWN[1])
    yield (
        "| Signal | Calm median | Calm 99th percentile | Calm extreme | Absent in calm "
        "| Extreme in the crash | First beyond calm | Minutes beyond calm "
        "| Bursts or cracks: calm; crash |"
    )
    yield "|---" * 9 + "|"
    for name, (values, strikes, asked) in courses.items():
        sign = -1 if name in FALLS_IN_ALARM else 1
        limit, alarm = calm_limit(name, values[calm]), sign * values[shown]
        beyond, worst = times[shown][alarm > sign * limit], np.nanargmax(alarm)
        struck = f"{strikes[calm].sum()} in {asked[calm].sum():,} minutes; {strikes[shown].sum()}"
        cells = [
            SIGNALS[name].label,
            f"{np.nanmedian(values[calm]):.3g}",
            f"{limit:.3g}" + " (1st)" * (sign < 0),
            f"{sign * np.nanmax(sign * values[calm]):.3g}",
            f"{np.isnan(values[calm & asked]).mean():.0%}",
            f"{values[shown][worst]:.3g} at {times[shown][worst]:%H:%M}",
            f"{'already at ' if beyond[0] == SHOWN[0] else ''}{beyond[0]:%H:%M}"
            if len(beyond)
            else "never",
            f"{len(beyond)} of {shown.sum()}",
            struck if strikes.any() else "–",
        ]
        yield f"| {' | '.join(cells)} |"


def ink(colour):
    return f"#{colour:06x}"


def draw(times, prices, courses, terms):
    calm, shown = times < CALM_UNTIL, (times >= SHOWN[0]) & (times <= SHOWN[1])
    plt.rcParams.update(
        {"font.family": "monospace", "font.size": 8, "axes.edgecolor": ink(palette.GHOST)}
        | dict.fromkeys(["figure.facecolor", "axes.facecolor"], ink(palette.VOID))
        | dict.fromkeys(["text.color", "xtick.color", "ytick.color"], ink(palette.TEXT))
        | dict.fromkeys(["axes.spines.top", "axes.spines.right", "ytick.minor.left"], False)
    )
    heights = [2] + [1] * len(courses)
    figure, panels = plt.subplots(
        len(heights), sharex=True, height_ratios=heights, layout="constrained"
    )
    figure.set_size_inches(10, 1.1 * sum(heights))
    panels[0].plot(times[shown], prices[shown], color=ink(palette.BONE))
    panels[0].set_title("WETH in USDC, 17 August 2023", loc="left", color=ink(palette.BONE))
    for panel, (name, (values, strikes, _)) in zip(panels[1:], courses.items(), strict=True):
        panel.set_title(f"{SIGNALS[name].label} · {terms[name]}", loc="left", fontsize=9)
        panel.set_yscale("log" if name in LOGARITHMIC else "linear")
        panel.plot(times[shown], values[shown], color=ink(palette.ROSE_BRIGHT), linewidth=0.9)
        struck = strikes & shown
        panel.plot(times[struck], values[struck], "o", color=ink(palette.BONE), markersize=3)
        usual = np.nanmedian(values[calm]), calm_limit(name, values[calm])
        panel.axhspan(*usual, color=ink(palette.DREAM), alpha=0.3, linewidth=0)
        if name in THRESHOLDS:
            panel.axhline(THRESHOLDS[name], color=ink(palette.WARNING), linewidth=0.6, ls="--")
    for panel in panels:
        panel.axvline(CRASH, color=ink(palette.LABEL), linewidth=0.6, linestyle=":")
    panels[-1].set_xlim(*SHOWN)
    panels[-1].xaxis.set_major_formatter(matplotlib.dates.DateFormatter("%H:%M", UTC))
    panels[-1].set_xlabel(KEY, color=ink(palette.TEXT))
    figure.savefig(PICTURE, dpi=120)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prices", type=Path)
    parser.add_argument("--families", nargs="+", choices=MARKET_FAMILIES, default=MARKET_FAMILIES)
    parser.add_argument("--every", type=int, choices=range(1, 61), default=10, metavar="MINUTES")
    arguments = parser.parse_args()
    try:
        times, prices = read_prices(arguments.prices)
    except (OSError, ValueError, IndexError) as error:
        parser.error(f"cannot read {arguments.prices}: {error}")
    if not len(times) or times[0] >= CALM_UNTIL or times[-1] < CRASH:
        parser.error(f"the prices must begin before {CALM_UNTIL:%F}, and pass {CRASH:%F %R}")
    courses, terms = derive(times, prices, arguments.families, arguments.every)
    print(*table(times, courses), sep="\n")
    draw(times, prices, courses, terms)


if __name__ == "__main__":
    main()
