"""Draws the pictures in docs/pictures with `bardo frame`, from simulated and example agents."""

import io
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from tests.support.logs import jsonl
from tests.support.runs import ended, model, stories, timed
from tests.support.transcripts import Claude

BARDO = [sys.executable, "-m", "bardo_cli"]
FOLDER = Path(__file__).parent / "pictures"
EXAMPLE = Path(__file__).parents[1] / "examples/traced_agent.py"
EMOTIONS = "joy trust fear surprise sadness disgust anger anticipation"
SMALL = "--size 80x30"

# Each picture: how many frames stand side by side, and each frame's scenario, second and options.
PICTURES = {
    "hearth": (1, [("life", 59.25, "")]),
    "emotions": (4, [(emotion, 20.5, "--size 64x30") for emotion in EMOTIONS.split()]),
    "clocks": (
        3,
        [("economic", 70, SMALL), ("epistemic", 65, SMALL), ("stochastic", 66.78, SMALL)],
    ),
    "life": (4, [("life", at, "--size 64x30") for at in (3, 12.5, 158, 184, 208, 228, 250, 270)]),
    "magi": (2, [("magi", 36.6, ""), ("magi", 36.6, "--screen mind")]),
    "triptych": (3, [("magi", at, f"{SMALL} --keys m,p") for at in (63.5, 26, 12)]),
    "mortality": (2, [("life", 185, "--screen mortality"), ("life", 185, "--keys f,p")]),
    "portal": (1, [("joy", 24, "--keys p")]),
    "signals-overview": (2, [("life", 86.5, "--keys O"), ("crash", 55.5, "--keys O")]),
    "signals": (
        2,
        [("crash", 90, f"--keys s,down,down{more}") for more in (",down" * 4, ",enter")],
    ),
    "replay": (2, [("life", 36.2, "--keys t"), ("life", 35.6, "--keys t,l,/Cut,enter")]),
    "traces": (2, [(agent, 16, "--size 100x30") for agent in ("agent", "agent --stuck")]),
    "agents": (2, [(f"claude {how}", 60, "--size 80x24") for how in ("waiting", "stuck")]),
    "statuses": (4, [(f"run {status}", 0, "--size 56x16") for status in (*stories(), "gave-up")]),
    "terminals": (
        2,
        [
            ("joy", 22, f"{SMALL} {mode}")
            for mode in ("--colour 256", "--colour 16", "--colour none", "--ascii")
        ],
    ),
}
FILMS = {"fright": ("life", "--from +30s --to +39s --size 112x31")}
GUESSES = [
    f"Perhaps it is the {cause}." for cause in ("rounding", "tax", "discount", "floats", "order")
]
_GAP = 6


def _story(status):
    """Give a run's events, and the seconds from their start at which to look."""
    stuck, _ = stories()["stuck"]
    events, after_s = stories().get(status, ([*stuck, model("I give up."), ended()], 20))
    return events, 2 * len(events) - 2 + after_s


def _write_transcript(claude, status):
    claude.prompt("Make the checkout tests pass")
    for number, guess in enumerate(GUESSES[: 5 if status == "stuck" else 1]):
        claude.cached = 41_000 + 9000 * number
        claude.say(guess, id=guess, stop=None)
        claude.call(f"e{number}", "Edit", {"file_path": "cart.py"}, id=guess, output=600)
        claude.result(f"e{number}", f"Changed line {number}").call(
            id := f"{number}", given={"command": "pytest"}
        )
        claude.result(id, "Exit code 1\nAssertionError: 9.99 != 10.00", is_error=True)
    if status == "waiting":
        question = "Should a total be rounded for each item, or once at the end?"
        claude.say("The tests and the docs disagree about rounding.", id="m", stop=None)
        claude.call("q", "AskUserQuestion", {"question": question}, id="m")


def record(scenario, events):
    name, *flags = scenario.split()
    if name == "claude":
        _write_transcript(Claude(Path(events.name), session="5e0c41d"), flags[0])
        return
    if name == "run":
        events.write(jsonl(*timed(_story(flags[0])[0])))
        events.flush()
        return
    if name != "agent":
        subprocess.run([*BARDO, "simulate", "--scenario", name], stdout=events, check=True)
        return
    with tempfile.TemporaryDirectory() as home:
        env, agent = os.environ | {"BARDO_HOME": home}, [sys.executable, EXAMPLE, *flags]
        subprocess.run([*BARDO, "run", "--otlp", "--", *agent], env=env, check=True)
        subprocess.run([*BARDO, "export"], env=env, stdout=events, check=True)


def frame(scenario, second, options):
    with tempfile.NamedTemporaryFile() as events:
        record(scenario, events)
        second = _story(scenario[4:])[1] if scenario.startswith("run ") else second
        command = [*BARDO, "frame", events.name, "--at", f"+{second}s", "--format", "png"]
        drawn = subprocess.run([*command, *options.split()], stdout=subprocess.PIPE, check=True)
    return Image.open(io.BytesIO(drawn.stdout))


def film(name):
    scenario, options = FILMS[name]
    with tempfile.NamedTemporaryFile() as events:
        record(scenario, events)
        command = [*BARDO, "export", events.name, "--output", FOLDER / f"{name}.gif"]
        subprocess.run([*command, *options.split()], check=True)


def draw(name):
    if name in FILMS:
        return film(name)
    across, specs = PICTURES[name]
    frames = [frame(*spec) for spec in specs]
    width, height = frames[0].width + _GAP, frames[0].height + _GAP
    size = across * width - _GAP, len(frames) // across * height - _GAP
    sheet = Image.new("RGB", size, "#282028")
    for index, image in enumerate(frames):
        sheet.paste(image, (index % across * width, index // across * height))
    sheet.save(FOLDER / f"{name}.png", optimize=True)
    return None


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(draw, sys.argv[1:] or [*PICTURES, *FILMS]))
