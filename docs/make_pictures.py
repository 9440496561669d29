"""Draws the pictures in docs/pictures with `bardo frame`, from the simulated Golem's events."""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

BARDO = [sys.executable, "-m", "bardo_cli"]
FOLDER = Path(__file__).parent / "pictures"


def draw(name, scenario, at, size="120x40"):
    with tempfile.NamedTemporaryFile() as events:
        subprocess.run([*BARDO, "simulate", "--scenario", scenario], stdout=events, check=True)
        path = FOLDER / f"{name}.png"
        options = ["--at", at, "--size", size, "--format", "png", "--output", path]
        subprocess.run([*BARDO, "frame", events.name, *options], check=True)
    Image.open(path).quantize(255, dither=Image.Dither.NONE).save(path, optimize=True)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    draw("hearth", "life", "+40.9s")
