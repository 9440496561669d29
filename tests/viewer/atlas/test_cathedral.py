import numpy as np
import pytest

from bardo_proto.model.atlas.cathedral_streams import Streams
from tests.support.logs import START, Life, decision, jsonl, mood
from tests.viewer.atlas.support import account, panel, picture


def market(swing, *more, price=1700.0):
    prices = [price * (1 + swing * (n % 2)) for n in range(20)]
    timed = [
        (n, {"type": "market.observation", "values": {"price": p}}) for n, p in enumerate(prices)
    ]
    return Life(*timed, *((19, event) for event in more))


def nave(life, seconds=19.5, keys=(), **more):
    return picture(life, seconds, "ambient", keys, **more)


def channels(colours):
    return [float((colours >> shift & 255).mean()) for shift in (16, 8, 0)]


def test_the_columns_are_its_own_prices_denser_and_faster_with_volatility():
    def digits(swing):
        return sum(char.isdigit() for char in nave(market(swing)).text())

    assert "1700.00" in nave(market(0.002), size=(200, 60)).text()
    assert "42.0000" in nave(market(0.002, price=42), size=(200, 60)).text()
    assert digits(0.01) > 1.5 * digits(0.0012) > 2.5 * digits(0.0001)
    calm, wild = (panel(market(swing), Streams, 19).current for swing in (0.0001, 0.01))
    assert wild.at(START + 20) - wild.travelled > 10 * (calm.at(START + 20) - calm.travelled)
    assert wild.at(START + 30) == wild.at(START + 90)
    assert account(market(0.01), "cathedral", 19).value == pytest.approx(0.01, rel=0.02)


def test_with_no_market_no_number_falls():
    text = "\n".join(nave(Life((0, mood(0, 0, 0)))).text().splitlines()[:38])
    assert "told of no market" in text
    assert not any(char.isdigit() for char in text)


def test_an_entry_is_as_bright_as_its_confidence():
    def light(confidence):
        said = {"summary": "Quiet waters run", "confidence": confidence}
        canvas = nave(market(0.001, {"type": "grimoire.insight", "entry_id": "a", **said}))
        return sum(channels(canvas.ink[canvas.glyph == ord("Q")]))

    assert light(0.9) > 1.5 * light(0.3)


def test_pheromones_tint_the_air_and_fade():
    threat = {"type": "coordination.pheromone_sensed", "layer": "threat", "strength": 1}

    def red(seconds, *events):
        return channels(nave(market(0.001, *events), seconds).paper[:38, :30])[0]

    assert red(20, threat) > red(80, threat) > red(80) == red(20)


def test_the_mood_sets_the_temperature():
    def warmth(*pad):
        red, _, blue = channels(nave(market(0.001, mood(*pad))).paper[:38])
        return red - blue

    assert warmth(0.7, 0.3, 0.4) > 0 > warmth(-0.6, -0.4, -0.5)


def test_costs_stand_as_pipes_and_the_pulse_needs_a_heart():
    bare = nave(market(0.001))
    paid = nave(market(0.001, {"type": "inference.end", "cost_usd": 0.2}))
    assert ("█" in bare.text(), "█" in paid.text()) == (False, True)
    pulsing = nave(market(0.001, mood(0, 0, 0)))
    assert [np.mean(one.glyph[20] >= 0x2800) > 0.85 for one in (bare, pulsing)] == [False, True]


@pytest.mark.parametrize("key", ["a", "f11"])
def test_its_key_toggles_it(key):
    life = market(0.001, decision("Hold on."))
    there, back = (picture(life, 21, "mind", [key] * n).text() for n in (1, 2))
    assert ("MIND" in there, "Hold on." in there, "MIND" in back) == (False, True, True)


def test_bardo_ambient_opens_on_it(bardo, terminal):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(mood(0, 0, 0)))
    viewer = terminal("ambient")
    viewer.shows("No numbers fall")
    viewer.pty.type("a")
    viewer.shows("⌈ golem ⌋")
