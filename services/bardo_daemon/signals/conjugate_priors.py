"""Conjugate beliefs, and how far one observation moves them, in nats. Fields may be arrays."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, gammaln  # type: ignore[import-untyped, unused-ignore]

from bardo_daemon.signals.market_differences import Floats


class NormalGamma(NamedTuple):
    """This is a belief about the mean and the precision of a normal variable."""

    mu: Floats
    kappa: Floats
    a: Floats
    b: Floats

    def after(self, x: Floats) -> "NormalGamma":
        kappa = self.kappa + 1
        b = self.b + self.kappa * (x - self.mu) ** 2 / (2 * kappa)
        return NormalGamma((self.kappa * self.mu + x) / kappa, kappa, self.a + 0.5, b)

    def nats_from(self, prior: "NormalGamma") -> Floats:
        of_precision = (
            (self.a - prior.a) * digamma(self.a)
            - gammaln(self.a)
            + gammaln(prior.a)
            + prior.a * np.log(self.b / prior.b)
            + self.a * (prior.b - self.b) / self.b
        )
        ratio = prior.kappa / self.kappa
        shift = prior.kappa * (self.mu - prior.mu) ** 2 * self.a / self.b
        return np.asarray(of_precision + (ratio - np.log(ratio) - 1 + shift) / 2)


class Beta(NamedTuple):
    """This is a belief about the chance that something happens."""

    a: Floats
    b: Floats

    def after(self, happened: Floats) -> "Beta":
        return Beta(self.a + happened, self.b + 1 - happened)

    def nats_from(self, prior: "Beta") -> Floats:
        both = digamma(self.a + self.b)
        return np.asarray(
            betaln(prior.a, prior.b)
            - betaln(self.a, self.b)
            + (self.a - prior.a) * (digamma(self.a) - both)
            + (self.b - prior.b) * (digamma(self.b) - both)
        )
