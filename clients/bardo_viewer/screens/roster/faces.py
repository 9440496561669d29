"""Each row of the roster has a small face, which can be told without colour."""

from bardo_proto.model.roster import RosterRow
from bardo_proto.noise import seed_of

FACE_COLUMNS = 5
# Each has the looks that it goes through, and holds the first for longest.
_OF_RUNS = {
    "working": ("(•_•)", "(•_·)", "(·_•)"),
    "waiting": ("(◉o◉)", "(◉o◉)", "(◉.◉)"),
    "stuck": ("(>_<)", "(>.<)", "(>o<)"),
    "failed": ("(×_×)",),
    "done": ("(-_-)",),
    "interrupted": ("(-.-)",),
    "lost": ("(· ·)",),
}
_OF_EMOTIONS = {
    "joy": "(^_^)",
    "trust": "(•u•)",
    "fear": "(°o°)",
    "surprise": "(O_O)",
    "sadness": "(;_;)",
    "disgust": "(<_<)",
    "anger": "(>:<)",
    "anticipation": "(•.•)",
}
_BLINK = "(-_-)"
_LOOKS_PER_S = 2
_TURN = 8


def face_of(row: RosterRow, time: float | None) -> str:
    """Without a `time` it holds still."""
    looks: tuple[str, ...] = _OF_RUNS["lost"]
    if row.run:
        looks = _OF_RUNS[row.run.sign]
    elif row.feelings and row.feelings.life == "dead":
        looks = _OF_RUNS["failed"]
    elif row.feelings and row.feelings.face and not row.feelings.silent:
        looks = _OF_EMOTIONS[row.feelings.face], _BLINK
    beat = 0 if time is None else (int(time * _LOOKS_PER_S) + seed_of(row.golem)) % _TURN
    return looks[max(beat + len(looks) - _TURN, 0)]
