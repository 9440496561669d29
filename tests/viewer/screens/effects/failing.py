"""A Golem whose clocks are failing, and its frames before and after the effects."""

from bardo_viewer.model.preferences import Preferences
from bardo_viewer.screens.compose import compose
from bardo_viewer.state import ViewerState
from tests.support.frames import fetch_panels
from tests.support.logs import Life, clocks, decision, marker, mood, vote

SAID = "Trim the position to 30%. It fell -0.25% to $1,848.28, which is 2× an ordinary move."
AFRAID = mood(-0.8, 0.8, -0.6)


def failing(economic=1, epistemic=1, stochastic=1, vitality=0.9, feeling=None):
    left = clocks(economic, epistemic, stochastic, composite=vitality, credit_balance=0.42)
    said = [(0, event) for _ in range(8) for event in (marker(), decision(SAID))]
    voted = [(second, vote("casper", "cut", "Only 42% is left.")) for second in range(8, 20, 3)]
    return Life((0, feeling or mood(0, 0, 0)), (0, left), *said, *voted)


def moments(life, seconds, start=9, size=(80, 24), fps=7, **preferences):
    """Give the scene of each frame, its picture as composed, and its picture as shown."""
    stage = ViewerState(Preferences(**preferences))
    stage.size = size
    for now, _ in life.play(seconds, start, stage=stage, fps=fps):
        stage.heard_through = stage.snapshot.position
        fetch_panels(life, stage)
        scene = stage.scene(now, *size)
        composed = compose(scene)
        yield scene, composed.copy(), stage.finish(composed, scene, now)
