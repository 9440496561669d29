"""The parts of a mind: each one's signature colour, and the MAGI's verdicts in a few rows."""

from bardo_proto.model.snapshot import VOICES, Vote
from bardo_proto.noise import seed_of
from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import fitted
from bardo_viewer.body.voices import CAST, draw_sigil, heard_remarks, words_of
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import graded
from bardo_viewer.paint.typeset import shorten

_SIGNATURES = {
    "observe": 0x88A8C4,
    "oracle": 0x88A8C4,
    "retrieve": 0xC8B890,
    "grimoire": 0xC8B890,
    "analyze": 0x9490D4,
    "strategy": 0x9490D4,
    "daimon": 0xD890B0,
    "hermes": 0x74B4AC,
    "risk": 0xD09858,
    "memory": 0x94B080,
    "mortality": 0xB484C8,
}
_SIGIL_WIDTH = 9


@cached(128)
def hue_of(name: str) -> int:
    """Any other name has a colour of its own too, and never the red of a disagreement."""
    seed = seed_of(name)
    return _SIGNATURES.get(name) or graded(0xC89080, 1, 0.8 + seed % 5 / 10, 20 + seed % 280)


def above_verdicts(canvas: Canvas, scene: Scene, area: Rect, roomy_from: int = 18) -> Rect:
    """Draw the MAGI along the foot of an area, if they have ever voted, and gives the rest."""
    if scene.council is None or area.height < 2:
        return area
    rows = 1 if area.height < roomy_from or area.width < 90 else 3 if area.height < 28 else 4
    foot = Rect(area.x, area.bottom - rows, area.width, rows)
    council = scene.council
    have_a_say = {vote.voice for vote in council.votes}.difference(council.overruled)
    for voice, sigil in _sigils(foot):
        ink = CAST[voice].colour if voice in have_a_say else LABEL
        draw_sigil(canvas, scene, sigil, voice, 1.0, ink)
    heard = tuple([vote for vote, _ in heard_remarks(scene)])
    _draw_verdicts(canvas, foot, council.votes, council.overruled, heard, scene.tones.speech)
    return Rect(area.x, area.y, area.width, area.height - rows - (area.height >= 18))


@cached(4)
def _seats(area: Rect) -> list[tuple[str, Rect]]:
    return [
        (voice, area._replace(x=area.x + area.width * index // 3, width=area.width // 3 - 1))
        for index, voice in enumerate(VOICES)
    ]


@cached(2)
def _sigils(area: Rect) -> list[tuple[str, Rect]]:
    seats = _seats(area) if area.height > 1 else []
    return [(voice, seat._replace(width=_SIGIL_WIDTH - 1)) for voice, seat in seats]


@layer
def _draw_verdicts(
    canvas: Canvas,
    area: Rect,
    cast: tuple[Vote, ...],
    overruled: tuple[str, ...],
    heard: tuple[Vote, ...],
    speech: int,
) -> None:
    votes, remarks = ({vote.voice: vote for vote in some} for some in (cast, heard))
    rows = area.height
    for voice, seat in _seats(area):
        vote = votes.get(voice)
        role = CAST[voice]
        is_overruled = voice in overruled
        canvas.hotspots.append((seat, Explain("votes")))
        if rows > 1:
            seat = seat._replace(x=seat.x + _SIGIL_WIDTH, width=seat.width - _SIGIL_WIDTH)
        verdict = vote.verdict.upper() if vote and vote.verdict else "undecided"
        sure = f" {vote.confidence:.0%}" if vote and vote.confidence is not None else ""
        name = voice.upper() if seat.width > 18 else voice[:3].upper()
        x = canvas.write(seat.x, seat.y, f"{name} ", role.colour, URGENT | BOLD, seat.width)
        room = max(seat.right - x, 0)
        endings = [f"{sure} overruled", " overruled", " ✗"] if is_overruled else [sure]
        ending = next((end for end in endings if len(verdict + end) <= room), "")
        ink = LABEL if is_overruled or vote is None else speech
        canvas.write(x, seat.y, shorten(verdict + ending, room), ink)
        if said := remarks.get(voice):
            for y, line in enumerate(fitted(words_of(said), seat.width, rows - 1), seat.y + 1):
                canvas.write(seat.x, y, line, role.colour, URGENT | role.style)
