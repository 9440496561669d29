import numpy as np

from bardo_proto.model.atlas.thought import SPECIALISTS
from bardo_viewer.model.commands import Pick
from tests.support.frames import cells_of
from tests.support.logs import Life
from tests.viewer.atlas.support import account, picture
from tests.viewer.atlas.thinking import awake, item, seen


def competing(promoted=True):
    return Life((1, item("risk", "too thin", promoted)), (1, item("memory", "like Tuesday")))


def test_only_what_is_promoted_reaches_the_centre_and_only_after_its_flight():
    assert [seen(competing(), at, "workspace").count("too thin") for at in (1.1, 1.4)] == [1, 2]
    text = seen(competing(), 3, "workspace")
    assert text.count("like Tuesday") == 1 and "1 of 2 reached" in text
    assert all(name.upper() in text for name in SPECIALISTS)
    assert seen(competing(False), 3, "workspace").count("too thin") == 1


def test_a_promotion_lights_a_line_from_its_specialist():
    def dots_on_the_way(promoted):
        canvas = picture(competing(promoted), 5, "workspace")
        y, _ = cells_of(canvas, "RISK")
        return np.count_nonzero(canvas.ink[y : y + 4, 31:38] >> 16 > 170)

    assert dots_on_the_way(True) > dots_on_the_way(False) + 3


def test_arrows_and_clicks_select_a_specialist_and_enter_explains_it():
    life, to_risk = competing(), ["down"] * 6
    for place in ("mind", "workspace"):
        assert "✦ broadcast   too thin" in seen(life, 3, place, to_risk)
    assert "· peripheral  like Tuesday" in seen(life, 3, "workspace", [*to_risk, "down"])
    assert "no output yet" in seen(life, 3, "workspace", ["down"])
    assert "1 of 1 promoted, reported" in seen(life, 3, "workspace", [*to_risk, "enter"])
    assert account(life, "workspace/memory", 3).sources == [2]
    canvas = picture(life, 3, "workspace")
    for name in SPECIALISTS:
        y, columns = cells_of(canvas, name.upper())
        hits = [
            does
            for at, does in canvas.hotspots
            if at.x <= columns.start < at.right and at.y <= y < at.bottom
        ]
        assert hits[-1] == Pick(name)


def test_tab_reaches_it_after_the_triptych_and_it_says_what_it_waits_for():
    assert "not said what it notices" in seen(Life((0, {"type": "x"})), 1, keys=["tab", "tab"])
    assert "No debate yet" in seen(awake(), 1, keys=["tab"] * 3)
