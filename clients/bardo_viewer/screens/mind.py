"""The Mind: the pipeline, and under it the workspace and the MAGI, as the data allow."""

from bardo_proto.model.snapshot import VOICES, Vote
from bardo_viewer.atlas.mind.colours_and_verdicts import above_verdicts
from bardo_viewer.atlas.mind.pipeline import draw_pipeline
from bardo_viewer.atlas.mind.workspace import draw_workspace, is_on_the_mind
from bardo_viewer.body.palette import GHOST, LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, fitted, spaced
from bardo_viewer.body.voices import CAST, NO_VOTES, draw_sigil, ghost_ink, heard_remarks, words_of
from bardo_viewer.paint.canvas import BOLD, URGENT, Canvas, Rect
from bardo_viewer.paint.typeset import shorten, width_of
from bardo_viewer.screens import mind_inside
from bardo_viewer.screens.screen import Screen

_ACTIVE_S = 2.0


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    has_workspace = is_on_the_mind(scene)
    rows = min(max(area.height * 7 // 25, 5), 12) if area.height >= 12 else 0
    if not rows and scene.council is None:
        rows = area.height
    if rows:
        draw_pipeline(canvas, scene, Rect(area.x, area.y, area.width, rows))
    rows += area.height > 24
    area = Rect(area.x, area.y + rows, area.width, area.height - rows)
    if not area.empty and has_workspace:
        draw_workspace(canvas, scene, above_verdicts(canvas, scene, area))
    elif not area.empty:
        _draw_magi(canvas, scene, area)


def _draw_magi(canvas: Canvas, scene: Scene, area: Rect) -> None:
    """Draw three columns, and their debate beneath."""
    height = min(max(area.height * 3 // 5, 5), area.height)
    votes = {vote.voice: vote for vote in scene.council.votes} if scene.council else {}
    for index, voice in enumerate(VOICES):
        left, right = (area.x + area.width * edge // 3 for edge in (index, index + 1))
        _draw_seat(
            canvas, scene, Rect(left + 1, area.y, right - left - 2, height), voice, votes.get(voice)
        )
        if index:
            rule = Rect(left, area.y, 1, height).cells
            canvas.glyph[rule], canvas.ink[rule], canvas.style[rule] = ord("│"), scene.tones.bone, 0
    _draw_debate(
        canvas, scene, Rect(area.x, area.y + height + 1, area.width, area.height - height - 1)
    )


def _draw_seat(canvas: Canvas, scene: Scene, area: Rect, voice: str, vote: Vote | None) -> None:
    role = CAST[voice]
    centre = area.x + area.width // 2
    overruled = bool(vote and scene.council and voice in scene.council.overruled)
    active = bool(vote and scene.snapshot and scene.snapshot.time - vote.time < _ACTIVE_S)
    name = spaced(scene, voice.upper())
    name = f"{'●' if active else '○'} {name if len(name) + 2 <= area.width else voice.upper()}"
    heading = [(name, role.colour, BOLD), (role.role, LABEL, 0)]
    verdict = vote.verdict.upper() if vote and vote.verdict else "undecided"
    footing = [
        (verdict, LABEL if overruled or vote is None else scene.tones.speech, BOLD),
        ("overruled" if overruled else "", LABEL, 0),
    ]
    rows = [
        *enumerate(heading, area.y),
        *zip((area.bottom - 3, area.bottom - 1), footing, strict=True),
    ]
    sigil = Rect(area.x, area.y + 2, area.width, area.height - 5)
    sureness = 0.0 if vote is None or vote.confidence is None else vote.confidence
    ink = ghost_ink(scene, voice, 0) if overruled or vote is None else role.colour
    draw_sigil(canvas, scene, sigil, voice, 0.6 + 0.35 * sureness, ink)
    for y, (text, ink, style) in rows:
        if y >= area.y:
            draw_lines(
                canvas, centre, y, [shorten(text, area.width)], ink, URGENT | style, centred=True
            )
    if vote and vote.confidence is not None and area.height >= 5:
        length = max(min(area.width - 6, 16), 0)
        x = centre - (length + 5) // 2
        canvas.write(x, area.bottom - 2, "·" * length, GHOST, style=0)
        canvas.write(x, area.bottom - 2, "━" * round(length * sureness), role.colour, style=0)
        canvas.write(x + length + 1, area.bottom - 2, f"{sureness:.0%}", LABEL)


def _draw_debate(canvas: Canvas, scene: Scene, area: Rect) -> None:
    """Each voice speaks from under its own column, and the overruled stay on, dimly."""
    if scene.council is None:
        lines = fitted(NO_VOTES, area.width, area.height)
        draw_lines(canvas, area.x + area.width // 2, area.y, lines, scene.tones.text, centred=True)
        return
    said = [(vote, CAST[vote.voice].colour, URGENT) for vote, _ in heard_remarks(scene)]
    ghosts = [(g.vote, ghost_ink(scene, g.vote.voice, g.glow), 0) for g in scene.council.ghosts]
    haunting = {vote.position for vote, *_ in ghosts}
    said = [line for line in said if line[0].position not in haunting] + ghosts
    gap = 1 + (2 * len(said) <= area.height)
    for y, (vote, ink, style) in zip(
        range(area.y, area.bottom, gap), said[-max(area.height, 1) :], strict=False
    ):
        line = shorten(f"{vote.voice.upper()}: {words_of(vote)}", area.width)
        x = area.x + (area.width - width_of(line)) * VOICES.index(vote.voice) // 2
        canvas.write(x, y, line, ink, style | CAST[vote.voice].style)


SCREEN = Screen("m", "Mind: steps and the MAGI", draw, mind_inside.draw, keeps_top_left=True)
