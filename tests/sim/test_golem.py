import pytest

from bardo_proto.errors import BardoError
from bardo_sim.golem import Golem
from bardo_sim.life_stream import Simulation
from bardo_sim.market import EPOCH, Quote
from bardo_sim.mind import Temperament
from bardo_sim.mortality_clocks import Endowment
from bardo_sim.price_csv import read_prices
from tests.support.logs import START, Life


@pytest.mark.parametrize("seed", range(8))
def test_any_life_feels_and_decides_within_ten_seconds_and_ends_within_minutes(seed):
    life = Life.simulated(Simulation(seed=seed))
    assert life.cues("decision", at=START + 8)[0].follows
    assert (life.at(0).simulated, life.at(360).life, life.at(360).clamped) == (True, "dead", 0)


def test_the_default_life_goes_through_every_phase():
    life = Life.simulated(Simulation())
    phases = dict.fromkeys(life.at(second).phase for second in range(2, 300))
    assert list(phases) == ["thriving", "stable", "conservation", "declining", "terminal"]


def test_a_seed_gives_one_life():
    one, again, other = (list(Simulation(seed=s, duration_s=30).events()) for s in (1, 1, 2))
    assert one == again != other


def test_it_cannot_see_the_future():
    calm = [Quote(EPOCH + n, 100 + n % 2 * 0.05) for n in range(60)]
    crashing = calm[:40] + [Quote(quote.time, 50) for quote in calm[40:]]
    one, other = (
        [t for t in Golem(Temperament(), Endowment(500), 1).live(q) if t.time < EPOCH + 40]
        for q in (calm, crashing)
    )
    assert one == other


def test_its_gut_learns_from_what_follows():
    """Where every drop is the start of a long climb, a drop comes to feel good."""
    prices = [100 * (1 + 0.002 * (n % 30)) for n in range(900)]
    golem = Golem(Temperament(), Endowment(5000), 1)
    instinct = golem.gut.valences["the floor giving way"]
    list(golem.live(Quote(EPOCH + n, price) for n, price in enumerate(prices)))
    assert instinct < 0 < golem.gut.valences["the floor giving way"]


def test_pacing_follows_the_clock_and_stamps_with_it():
    now = [5000.0]

    def sleep(seconds):
        now[0] += seconds

    events = list(Simulation(duration_s=20).paced(4, sleep, lambda: now[0]))
    assert (events[0].timestamp, events[-1].timestamp) == (5_000_000, 5_005_250)


@pytest.mark.parametrize(
    "text",
    [
        ",WETH,USDC\n2023-08-17 21:30:00,1713.04,1\n2023-08-17 21:31:00,1700,1\n",
        "\ufeffPrices\r\n\r\nTime;Open;Close\r\n2023-08-17T21:31Z;1;1700\r\n2023-08-17T21:30Z;1;1.713,04\r\n",
        "1713.04,2023/08/17 21:30\n1700,2023/08/17 21:31\n",
        '1692307800,"$1,713.04"\n1692307860,1700',
    ],
)
def test_prices_as_people_save_them(tmp_path, text):
    (tmp_path / "p.csv").write_text(text)
    assert read_prices(tmp_path / "p.csv") == [(1692307800, 1713.04), (1692307860, 1700)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2023-08-17 21:31,nan", "line 2: 'nan'"),
        ("2023-08-17 21:31,-3", "line 2: '-3'"),
        ('2023-08-17 21:31,"1,713"', "line 2: '1,713'"),
        ("01/02/2024,5", "line 2: '01/02/2024'"),
        ("2023-08-17 21:31", "line 2: a column"),
        ("", "two different times"),
    ],
)
def test_a_price_in_doubt_is_refused(tmp_path, row, message):
    (tmp_path / "p.csv").write_text(f"2023-08-17 21:30,1713.04\n{row}")
    with pytest.raises(BardoError, match=message):
        read_prices(tmp_path / "p.csv")
