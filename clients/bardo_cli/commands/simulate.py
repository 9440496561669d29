"""The simulated Golem: printed, or shown through a daemon of its own."""

import dataclasses
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from bardo_cli.arguments import options
from bardo_cli.settings import viewer_flags
from bardo_proto.errors import BardoError
from bardo_proto.wire import typed_times
from bardo_sim.demo import DEMO, Demo
from bardo_sim.ecosystem_scenarios import ECOSYSTEM_SCENARIOS
from bardo_sim.ecosystem_stream import MOST_GOLEMS, EcosystemRun
from bardo_sim.life_stream import DEFAULT_NAME, DEFAULT_SEED, Simulation
from bardo_sim.price_csv import read_prices
from bardo_sim.scenarios import SCENARIOS

_SENT_AT_ONCE = 5000
_PATIENCE_S = 20.0
_SHARED = (
    click.option(
        "--golems",
        type=click.IntRange(1, MOST_GOLEMS),
        metavar="N",
        help="An ecosystem, with this many alive at a time.",
    ),
    click.option("--seed", type=int, default=DEFAULT_SEED, show_default=True),
    click.option(
        "--prices",
        type=click.Path(path_type=Path, dir_okay=False),
        metavar="CSV",
        help="Real prices, in place of the random market.",
    ),
    click.option(
        "--from", "start", type=typed_times.iso_time, metavar="T", help="Skip earlier prices."
    ),
    click.option(
        "--speed", type=typed_times.speed, metavar="X", help="Market seconds in each real one."
    ),
    options.golem,
)


def _scenario_option(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    names = click.Choice([DEMO, *SCENARIOS, *ECOSYSTEM_SCENARIOS])
    return click.option("--scenario", type=names, default=default, show_default=True)


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SHARED):
        command = option(command)
    return command


def _simulation(
    scenario: str,
    seed: int,
    prices: Path | None,
    start: float | None,
    golem: str | None,
    golems: int | None,
    duration: float | None = None,
) -> Simulation | EcosystemRun:
    if scenario == DEMO:
        if not (golems or prices or start is not None):
            return Demo(seed=seed, duration_s=duration, name=golem or DEFAULT_NAME)
        # The demo's script fits neither a crowd nor the pace of real prices.
        scenario = "life"
    if golems or scenario in ECOSYSTEM_SCENARIOS:
        if prices or start is not None:
            raise click.UsageError("--prices and --from are for one Golem, and not an ecosystem")
        return EcosystemRun(scenario, seed, golems, duration, golem or DEFAULT_NAME)
    quotes = None if prices is None else read_prices(prices)
    if start is not None:
        if quotes is None:
            raise click.UsageError("--from goes with --prices")
        if not (quotes := [quote for quote in quotes if quote.time >= start]):
            raise BardoError(f"{prices} ends before the time given with --from")
    return Simulation(scenario, seed, quotes, duration, golem or DEFAULT_NAME)


@click.command()
@_scenario_option("life")
@_shared_options
@click.option("--duration", type=typed_times.duration, metavar="T", help="How much market time.")
def simulate(speed: float | None, **settings: Any) -> None:
    """Print a simulated Golem's events: all at once, or paced with --speed."""
    simulation = _simulation(**settings)
    for event in simulation.events() if speed is None else simulation.paced(speed):
        sys.stdout.buffer.write(msgspec.json.encode(event) + b"\n")
        if speed is not None:
            sys.stdout.buffer.flush()


@click.command()
@_scenario_option(DEMO)
@_shared_options
@viewer_flags.for_viewer
def demo(speed: float | None, **settings: Any) -> None:
    """Watch a simulated Golem live its life, through a daemon that leaves nothing behind."""
    import structlog

    from bardo_cli.hosting.scratch_home import scratch_home
    from bardo_cli.hosting.viewer import in_background, run_viewer
    from bardo_cli.settings.viewer import choices
    from bardo_daemon.daemon import open_daemon
    from bardo_daemon.server.config import Config
    from bardo_proto import Emitter

    simulation = _simulation(**settings)
    stopped = threading.Event()
    preferences = viewer_flags.preferences()
    is_world = isinstance(simulation, EcosystemRun)
    has_past = threading.Event()
    if isinstance(simulation, EcosystemRun):
        wanted = (simulation.scenario, simulation.climate.screen) * (
            simulation.scenario in ECOSYSTEM_SCENARIOS
        )
        opens = next((name for name in (*wanted, "world") if name in choices("screen")), "hearth")
    else:
        opens = simulation.circumstances.opens
    # A crowd takes turns, so with fewer in memory each event would wake one.
    config = Config({"max_golems": sys.maxsize})
    if opens != "hearth" and viewer_flags.flagged("screen") is None:
        preferences = dataclasses.replace(preferences, screen=opens)
    with (
        scratch_home() as home,
        open_daemon(home, structlog.wrap_logger(structlog.ReturnLogger()), config) as server,
        in_background(server.run, server.stop),
        Emitter(connect=home.path) as emitter,
    ):

        def rest(seconds: float) -> None:
            if not has_past.is_set():
                emitter.flush(_PATIENCE_S)
                has_past.set()
            stopped.wait(seconds)

        def live() -> None:
            # Unless told otherwise, one price a second.
            for sent, event in enumerate(simulation.paced(speed or simulation.tick_s, rest), 1):
                if stopped.is_set():
                    return
                emitter.emit(event)
                if sent % _SENT_AT_ONCE == 0:  # a past comes faster than the emitter can hold it
                    emitter.flush(_PATIENCE_S)

        with in_background(live, stopped.set):
            has_past.wait(_PATIENCE_S if is_world else 0.0)
            run_viewer(home.address, simulation.name, preferences, ends_at_death=True)
