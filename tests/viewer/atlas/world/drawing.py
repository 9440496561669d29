"""Frames of a log of many Golems, as `sim` sees them."""

from bardo_proto import wire
from bardo_sim.market import EPOCH
from bardo_viewer.frontends.single_frame import draw_still
from bardo_viewer.model.connection import Connection
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.state import ViewerState
from tests.support.frames import fetch_panels


def _snapshot(many, at):
    return many.queries.ask(wire.GetState("sim", EPOCH + at)).snapshot


def drawn(many, at, place, keys=(), size=(120, 40)):
    wanted = Preferences(screen=place, undistorted=True)
    return draw_still(many.queries.ask, _snapshot(many, at), size, wanted, keys)


def stage_at(many, at, place):
    stage = ViewerState(Preferences(screen=place, undistorted=True))
    stage.snapshot, stage.connection = _snapshot(many, at), Connection("up")
    stage.heard_through = stage.snapshot.position
    fetch_panels(many, stage)
    return stage
