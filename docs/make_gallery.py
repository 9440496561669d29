"""Draws the Atlas's pictures in docs/gallery with `bardo frame`, from the demo's scenarios."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from docs.make_pictures import frame

FOLDER = Path(__file__).parent / "gallery"
_WIDE = "--golem sim --size 140x44"
# By mechanism: its scenario, the second, and the options of `bardo frame`.
GALLERY = {
    "nagel": ("nagel", 92, "--screen nagel"),
    "tunnel": ("tunnel", 64, "--screen tunnel"),
    "outside-the-tunnel": ("tunnel", 64, "--screen outside-the-tunnel"),
    "near-death": ("near-death", 130.4, "--screen mortality"),
    "back-from-the-river": ("near-death", 153, "--screen mortality"),
    "ganzfeld": ("ganzfeld", 81, ""),
    "cathedral": ("cathedral", 66.3, "--screen ambient --size 140x44"),
    "pipeline": ("pipeline", 18.75, "--screen mind --size 140x48"),
    "workspace": ("workspace", 29.8, "--screen workspace"),
    "parliament": ("parliament", 49.6, "--screen mind --size 120x46"),
    "strange-loop": ("strange-loop", 34, "--screen mind --size 140x48"),
    "grimoire": ("grimoire", 76, "--keys g,down,down"),
    "jamais-vu": ("jamais-vu", 9.9, "--screen grimoire"),
    "phi": ("phi", 21.9, ""),
    "flow": ("flow", 17, ""),
    "skin": ("skin", 39, ""),
    "zone": ("zone", 27, ""),
    "dreams": ("dreams", 10.8, "--screen dreams"),
    "entropy": ("entropy", 18, "--screen dreams"),
    "dissolution": ("entropy", 13.5, "--screen dreams"),
    "clade": ("clade", 0, "--golem sim --at=-49.3s --screen clade --size 140x48"),
    "mycelium": ("mycelium", 0, "--golem sim --at=-46.9s --screen mycelium --size 140x48"),
    "octopus": ("octopus", 0, "--golem sim --at=-49s --screen octopus --size 140x48"),
    "capgras": ("capgras", 0, "--golem sim --at=-51.5s --screen clade"),
    "crypt": ("crypt", 0, "--golem sim --at end --screen crypt --keys down,down"),
    "spiral": ("spiral", 0, "--golem sim --at end --screen spiral --size 140x48 --keys up,up,up"),
    "world": ("world", 0, f"{_WIDE} --at=-46s --screen world --keys down,down"),
    "quorum": ("quorum", 0, f"{_WIDE} --at=-52.5s --screen quorum"),
    "physarum": ("physarum", 0, f"{_WIDE} --at=-35s --screen physarum"),
    "murmuration": ("murmuration", 0, f"{_WIDE} --at=-49s --screen world"),
    "bioluminescence": ("bioluminescence", 0, f"{_WIDE} --at=-49s --screen world"),
    "bleaching": ("bleaching", 0, f"{_WIDE} --at=-1s --screen world"),
    "scale-shift": ("scale-shift", 0, f"{_WIDE} --at=-44s --screen world --keys=-"),
    "pareidolia": ("pareidolia", 0, f"{_WIDE} --at=-30s --screen world"),
}  # fmt: skip


def draw(name):
    frame(*GALLERY[name]).save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(draw, sys.argv[1:] or GALLERY))
