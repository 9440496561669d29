"""How a mood sets its words. Figures are never altered, and `x` turns all of it off."""

import math
import re
from typing import NamedTuple

from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.body.clock_costs import between
from bardo_viewer.body.forgetting import recalled, with_citations_lost
from bardo_viewer.body.noise import random_share
from bardo_viewer.body.scene import Scene
from bardo_viewer.model.lead import LEAD_S
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, ITALIC, KEPT, URGENT, Canvas
from bardo_viewer.paint.typeset import shorten_between_words, width_of, wrap

TYPING_S = LEAD_S / 3
_BEATS_TO_SPEAK = 3
_STYLES = {"joy": BOLD, "anger": BOLD, "fear": ITALIC}
_FIRST_SENTENCE = re.compile(r".*?[.!?;](?=\s)|.*")
_WORD = re.compile(r"\w+(?:-\w+)*")
_WAVERS_EVERY_S = 1.5
# At these values of the epistemic clock, a word wavers for this share of the time.
_WAVERING_CLOCK = (0.3, 0.5, 0.7)
_WAVERING_SHARE = (0.75, 0.5, 0.0)
_WAVERING_SHARE_WHEN_MEEK = 0.4


class TextDistortion(NamedTuple):
    """A distortion is all that bends the Golem's words. With the defaults, nothing does."""

    face: str | None = None
    stammers: bool = False
    forgets: bool = False
    # The share of its memories that it cannot call to mind.
    lost: float = 0.0
    # Each pair is a regime, an emotion or a phase as it is now, and as it last was.
    alternatives: tuple[tuple[str, str], ...] = ()

    def set(self, text: str) -> str:
        return _set(text, self)

    def recalled(self, memory: str) -> str:
        return recalled(memory, self.lost)


def diction_of(scene: Scene) -> TextDistortion:
    epistemic = scene.frailty.text_clock
    lost = scene.forgotten_share
    seen = scene.snapshot
    if not scene.distorts_words or seen is None or scene.is_stale:
        return TextDistortion(lost=lost)
    present = {"regime": seen.regime, "emotion": seen.emotion, "phase": seen.phase}
    alternatives = tuple(
        (word, before)
        for name, word in present.items()
        if word and not scene.frailty.spares_words and (before := _alternative(scene, name, word))
    )
    return TextDistortion(seen.face, epistemic < 0.305, epistemic < 0.105, lost, alternatives)


def in_mood(scene: Scene, text: str) -> str:
    return diction_of(scene).set(text)


def style_of(scene: Scene) -> int:
    face = scene.snapshot.face if scene.snapshot and scene.distorts_words else None
    return (KEPT if scene.run else URGENT) | _STYLES.get(face or "", 0)


@cached(256)
def _set(text: str, diction: TextDistortion) -> str:
    face = diction.face
    seed = seed_of(text)
    text = _with_alternatives(with_citations_lost(text, diction.lost), diction.alternatives)
    if diction.forgets or face == "disgust":
        first = next(_FIRST_SENTENCE.finditer(text))[0]
        text = first if first == text else f"{first} …"
    words = text.split(" ")
    if face == "sadness" and len(words) > 6:
        words = words[: math.ceil(len(words) * 0.65)]
        words[-1] = words[-1].rstrip(".,") + "…"
    for at, word in enumerate(words):
        chance = unit_noise(seed, at)
        if word.isalpha() and face == "surprise" and chance < 0.35:
            words[at] = " ".join(word)
        elif word.isalpha() and diction.stammers and len(word) > 4 and chance > 0.7:
            words[at] = word[: len(word) // 2] + "-"
    text = ("   " if face == "disgust" else " ").join(words)
    if face == "anticipation":
        return re.sub(r"(?<=[.!?]) ", " │ ", text)
    return text.upper() if face == "anger" else text


def _with_alternatives(text: str, alternatives: tuple[tuple[str, str], ...]) -> str:
    """The word that was written comes first, whether it names the value now or the one before."""
    others = {one.lower(): other for pair in alternatives for one, other in (pair, pair[::-1])}
    if not others:
        return text

    def doubled(found: re.Match[str]) -> str:
        other = others.get(found[0].lower())
        return f"{found[0]}|{other}" if other else found[0]

    return _WORD.sub(doubled, text)


def spaced(scene: Scene, heading: str, most: int = 2) -> str:
    """A heading's letters stand further apart as dominance grows."""
    gap = int(max(scene.mood.dominance, 0) * 1.3 * most) if scene.distorts_words else 0
    return (" " * gap).join(heading) if gap and heading.isascii() else heading


def wavering(scene: Scene, name: str, word: str) -> str:
    """An unsure Golem sometimes shows a word beside the one that it really had before."""
    before = _alternative(scene, name, word)
    return f"{word}|{before}" if before else word


def _alternative(scene: Scene, name: str, word: str) -> str | None:
    seen = scene.snapshot
    if seen is None or not scene.distorts_words or seen.earlier.get(name, word) == word:
        return None
    share = max(
        -scene.mood.dominance * _WAVERING_SHARE_WHEN_MEEK,
        between(scene.frailty.text_clock, _WAVERING_CLOCK, _WAVERING_SHARE),
    )
    spell = int(scene.shimmer / _WAVERS_EVERY_S)
    return seen.earlier[name] if random_share(seen.golem + name, spell) < share else None


def spoken_share(scene: Scene, entry: int) -> float:
    """Say how much of an entry's text is out. In the Portal, each heartbeat lets out more."""
    spoken = scene.spoken
    if spoken is None or entry < spoken.entry or not (scene.moves and scene.distorts):
        return 1.0
    if scene.view.portal and spoken.beats is not None:
        return min(spoken.beats / _BEATS_TO_SPEAK, 1.0)
    typing_s = TYPING_S * scene.manner.typing / math.pow(2, scene.mood.arousal)
    return min(spoken.age_s / typing_s, 1.0)


def fitted(text: str, width: int, height: int) -> list[str]:
    lines = list(wrap(text, max(width, 1)))
    if len(lines) > height > 0:
        lines[height - 1 :] = [
            shorten_between_words(" ".join(lines[height - 1 : height + 1]), width)
        ]
    return lines[: max(height, 0)]


def draw_lines(
    canvas: Canvas,
    x: int,
    y: int,
    lines: list[str],
    ink: int,
    style: int = URGENT,
    share: float = 1.0,
    centred: bool = False,
) -> None:
    """Draw a share of the text, in whole words, and never less than the first."""
    left = math.inf
    if share < 1:
        left = max(round(share * sum(line.count(" ") + 1 for line in lines)), 1)
    for row, line in enumerate(lines):
        start = x - width_of(line) // 2 if centred else x
        words = line.count(" ") + 1
        if left > 0:
            shown = line if left >= words else " ".join(line.split(" ")[: int(left)])
            canvas.write(start, y + row, shown, ink, style)
        left -= words
