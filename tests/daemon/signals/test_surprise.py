import numpy as np
import pytest
import scipy

from bardo_daemon.signals.conjugate_priors import Beta, NormalGamma
from tests.daemon.signals.markets import ask, market, noise, prices


def shift(**features):
    return ask("surprise", market(**features)).findings["belief-shift"]


def sampled_nats(posterior, prior):
    chance = np.random.default_rng(1)
    precision = chance.gamma(posterior.a, 1 / posterior.b, 400_000)
    mean = chance.normal(posterior.mu, (posterior.kappa * precision) ** -0.5)
    after, before = (
        scipy.stats.gamma.logpdf(precision, belief.a, scale=1 / belief.b)
        + scipy.stats.norm.logpdf(mean, belief.mu, (belief.kappa * precision) ** -0.5)
        for belief in (posterior, prior)
    )
    return (after - before).mean()


def test_one_on_the_default_prior_is_no_burst():
    prior = NormalGamma(0, 0.1, 1, 1)
    assert prior.after(1).nats_from(prior) == pytest.approx(0.922, abs=5e-4)


@pytest.mark.parametrize(
    ("prior", "x"), [((0, 0.1, 1, 1), 1), ((2, 5, 3, 0.5), -4), ((0, 90, 45, 45), 9)]
)
def test_normal_gamma_matches_monte_carlo(prior, x):
    prior = NormalGamma(*prior)
    posterior = prior.after(x)
    assert posterior.nats_from(prior) == pytest.approx(sampled_nats(posterior, prior), rel=0.01)


@pytest.mark.parametrize(("a", "b", "happened"), [(1, 10, 1), (1, 10, 0), (20.5, 70.2, 1)])
def test_beta_matches_quadrature(a, b, happened):
    before, after = scipy.stats.beta(a, b), scipy.stats.beta(a + happened, b + 1 - happened)
    nats, _ = scipy.integrate.quad(
        lambda p: after.pdf(p) * (after.logpdf(p) - before.logpdf(p)), 0, 1
    )
    assert Beta(a, b).after(happened).nats_from(Beta(a, b)) == pytest.approx(nats, rel=1e-6)


def test_the_value_matches_updating_and_forgetting_step_by_step():
    returns = [*(noise(1) * (noise(2) > 0)), 0.004]
    moves = np.array([r for r in returns if r])
    moves /= np.median(abs(moves[:12]))
    belief = NormalGamma(0, 0.1, 1, 1)
    for x in moves[:-1]:
        mu, kappa, a, b = belief.after(x)
        natural = np.array([kappa * mu, kappa, a, b + kappa * mu**2 / 2])
        total, kappa, a, half_squares = 0.99 * natural + 0.01 * np.array([0, 0.1, 1, 1])
        belief = NormalGamma(total / kappa, kappa, a, half_squares - total**2 / kappa / 2)
    counts = np.ones(2)
    for r in returns[:-1]:
        counts = 0.99 * (counts + np.array([r != 0, r == 0])) + 0.01
    nats = belief.after(moves[-1]).nats_from(belief) + Beta(*counts).after(1).nats_from(
        Beta(*counts)
    )
    found = ask("surprise", market(price=prices(returns))).findings
    assert found["belief-shift"].value == pytest.approx(nats)
    assert found["unexpectedness-score"].value == pytest.approx(1 - np.exp(-nats))


@pytest.mark.parametrize("scale", [1e-6, 1e21, 1e90, 1e-300])
@pytest.mark.parametrize("series", [prices(noise(3)), noise(3)], ids=["positive", "signed"])
def test_it_is_free_of_units(series, scale):
    assert shift(x=series * scale).trail == pytest.approx(shift(x=series).trail, rel=1e-6)


@pytest.mark.parametrize("moving_share", [1, 0.2])
def test_calm_markets_do_not_burst_even_at_first(moving_share):
    for seed in range(40):
        moved = np.random.default_rng(seed + 100).random(199) < moving_share
        found = shift(price=prices(noise(seed, 199) * moved))
        assert found.value < 1 and found.struck is None, seed


def test_a_jump_bursts_names_its_feature_and_is_remembered():
    returns = [*noise(4, 100), -0.02, *noise(5, 30)]
    volume = 1e21 * np.exp(500 * noise(6, 132))
    found = ask("surprise", market(price=prices(returns)[:102], volume=volume[:102])).findings
    assert found["belief-shift"].value > 3 > found["belief-shift"].previous
    [(first, high), (second, low)] = found["unexpectedness-score"].parts
    assert (first, second) == ("price", "volume") and high > 0.95 and low < 0.3
    later = shift(price=prices(returns), volume=volume)
    assert later.value < 0.1 and later.struck == 5.0 * 101


def test_it_forgets_a_storm():
    def after_calm(count):
        return shift(price=prices([*noise(7, 20), *5 * noise(8, 20), *noise(9, count), 0.012]))

    assert after_calm(5).value < 1 and after_calm(320).value > 3


def test_a_change_across_a_gap_is_not_a_jump():
    series, times = prices([*noise(1, 60), 0.3, 0.001]), [*range(61), 1e6, 1e6 + 1]
    assert shift(times=times[:-1], price=series[:-1]).value is None
    after = shift(times=times, price=series)
    assert after.value < 1 and after.struck is None
