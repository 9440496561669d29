"""Frames of the Atlas, by the path that `bardo frame` takes."""

from bardo_proto import wire
from bardo_proto.transport.client import expect
from bardo_viewer.frontends.single_frame import draw_still
from bardo_viewer.model.preferences import Preferences
from tests.support.logs import START


def picture(life, seconds, place="hearth", keys=(), size=(120, 40), **preferences):
    wanted = Preferences(screen=place, **preferences)
    return draw_still(life.queries.ask, life.at(seconds), size, wanted, keys)


def account(life, link, seconds):
    return expect(wire.Explanation, life.queries.ask(wire.Explain("golem", link, START + seconds)))


def panel(life, kind, seconds):
    query = wire.GetPanel("golem", kind.name(), START + seconds)
    return expect(wire.Panel, life.queries.ask(query)).content
