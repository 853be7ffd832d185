"""Regression on rows that are already independent: robust for figures, and of means for ratings."""

import numpy as np
from scipy.special import stdtrit

from services.insights.noise import Array, spread

_SOFTNESS = np.array([[1.0], [1.6], [2.5], [4.0]])
"""In standard deviations: the sizes beyond which a residual may stop counting for more."""
_BORROWED_DAYS = 8
_BORROWED_OCCASIONS = 4
_DAYS_SPENT_ON_NOISE = 12
"""The noise and its tails are estimated too, which an interval has to allow for."""
_COARSE_MARGIN = 1.08
"""A variance that rests on a few odd days is often too small. Without this, 94% of intervals hold."""
_BINS = 40
_FAR_T = 1.8
"""Nearer to zero, the shape of the tails decides nothing."""


class Fit:
    """An M-estimate with a tanh score, as soft as suits these residuals, so an odd night cannot sway it.

    `groups` label rows that may differ in variance, as weekend nights do.
    """

    def __init__(self, columns: Array, values: Array, groups: Array) -> None:
        self._basis, triangle = np.linalg.qr(columns)
        self.freedom = len(values) - columns.shape[1]
        position, self._pulls = self._solve(values)
        self._inverse = np.linalg.inv(triangle)
        self.coefficients: Array = self._inverse @ position
        overall = (self._pulls**2).mean() + 1e-18
        by_group = (np.bincount(groups, self._pulls**2) + _BORROWED_DAYS * overall) / (
            np.bincount(groups) + _BORROWED_DAYS
        )
        self._variances = by_group[groups] * len(values) / self.freedom

    def _solve(self, values: Array) -> tuple[Array, Array]:
        position = self._basis.T @ values
        for _ in range(30):
            residuals = values - self._basis @ position
            scale = spread(residuals)
            pulls = np.tanh(residuals / (scale * _SOFTNESS))
            squares = (pulls**2).mean(1) + 1e-12
            slopes = (1 - squares) / (scale * _SOFTNESS[:, 0])
            best = np.argmax(slopes**2 / squares)
            step = self._basis.T @ pulls[best] / slopes[best]
            position += step.clip(-3 * scale, 3 * scale)
            if np.abs(step).max() < 0.02 * scale:
                break
        return position, pulls[best] / slopes[best]

    def error(self, contrast: Array) -> float:
        """The standard error of `contrast @ coefficients`."""
        return float(np.sqrt((self._basis @ (contrast @ self._inverse)) ** 2 @ self._variances))

    def last_error(self) -> float:
        return self.error(np.eye(len(self.coefficients))[-1])

    def last_interval(self) -> tuple[float, float]:
        """95%, for the last coefficient."""
        error = self.last_error() * np.sqrt(1 + _DAYS_SPENT_ON_NOISE / len(self._pulls))
        effect, reach = self.coefficients[-1], stdtrit(self.freedom, 0.975) * error
        return effect - reach, effect + reach

    def score(self, candidate: Array) -> float:
        """One of `scores`, as exact as it can be made."""
        return float(self.scores(candidate[:, None])[0])

    def scores(self, candidates: Array) -> Array:
        """Student's t for adding each column alone; zero for one that adds nothing new.

        A day's pull is bounded, so a rare habit cannot reach a high score through one or two wild days.
        """
        explained = self._basis.T @ candidates
        left = (explained.T @ self._basis.T).T  # in the candidates' own memory order, which is much quicker
        np.subtract(candidates, left, out=left)
        pull = self._pulls @ left
        variance = self._variances @ np.square(left, out=left)
        new = variance > 1e-6 * self._variances.mean() * (explained**2).sum(0)
        return self._as_t(np.where(new, pull / np.sqrt(variance + 1e-300), 0))

    def _as_t(self, z: Array) -> Array:
        t: Array = z * np.sqrt((self.freedom - 1) / np.maximum(self.freedom - z**2, 1))
        return t


class CoarseFit(Fit):
    """Least squares, for a rating or a yes or no. There the odd days are the whole story.

    Their residuals are lopsided, so that a normal curve would take a few coincidences for proof.
    """

    def __init__(self, columns: Array, values: Array, groups: Array, emphasis: Array | float = 1) -> None:
        """`emphasis` is how much each day counts in a test. In the estimate, all count alike."""
        self._emphasis = emphasis
        super().__init__(columns, values, groups)

    def _solve(self, values: Array) -> tuple[Array, Array]:
        position = self._basis.T @ values
        self._residuals = values - self._basis @ position
        pulls = self._residuals * self._emphasis
        return position, pulls - self._basis @ (self._basis.T @ pulls)

    def last_interval(self) -> tuple[float, float]:
        """As in Wilson's interval for a share, the variance grows towards the long tail.

        The days with a habit have their own variance. Where they are few, it borrows from the others'.
        """
        weights = self._basis @ self._inverse[-1]
        residuals = self._residuals / np.sqrt((1 - (self._basis**2).sum(1)).clip(0.1))
        occasions = (weights**2).sum() ** 2 / (weights**4).sum()
        borrowed = _BORROWED_OCCASIONS / (_BORROWED_OCCASIONS + occasions)
        variance, skew = (
            weights**power @ ((1 - borrowed) * residuals**power + borrowed * (residuals**power).mean())
            for power in (2, 3)
        )
        t = stdtrit(self.freedom, 0.975) * np.sqrt(_COARSE_MARGIN + _DAYS_SPENT_ON_NOISE / 2 / len(residuals))
        shift = t**2 * skew / (2 * variance + 1e-300)
        reach = np.sqrt(t**2 * variance + shift**2)
        return self.coefficients[-1] + shift - reach, self.coefficients[-1] + shift + reach

    def score(self, candidate: Array) -> float:
        """By the saddlepoint approximation to drawing each day's residual from all of them."""
        rough = super().score(candidate)
        if abs(rough) < _FAR_T:
            return rough
        deviations = np.sqrt(self._variances)
        weights = (candidate - self._basis @ (self._basis.T @ candidate)) * deviations * np.sign(rough)
        weights /= np.linalg.norm(weights)
        residuals = self._pulls / deviations
        seen = weights @ residuals
        counts, edges = np.histogram(residuals, _BINS)
        sizes = np.histogram(residuals, edges, weights=residuals)[0][counts > 0] / counts[counts > 0]
        shares = counts[counts > 0] / len(residuals)
        sizes -= shares @ sizes
        terms = np.outer(weights, sizes / np.sqrt(shares @ sizes**2))

        tilt = 0.0
        for _ in range(40):
            tilted = shares * np.exp(tilt * terms - (tops := (tilt * terms).max(1))[:, None])
            totals = tilted.sum(1)
            means = (tilted * terms).sum(1) / totals
            variance = ((tilted * terms**2).sum(1) / totals - means**2).sum()
            step = (seen - means.sum()) / max(variance, 1e-9)
            if abs(step) < 1e-3:
                root = np.sqrt(2 * (tilt * seen - (np.log(totals) + tops).sum()))
                z = root + np.log(tilt * np.sqrt(variance) / root) / root
                return float(np.sign(rough) * self._as_t(z))
            tilt += np.clip(step, -1, 1)
        return rough  # No draw of the residuals comes near it.
