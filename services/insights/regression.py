"""Regression that an odd night cannot sway, on rows that are already independent."""

import numpy as np

from services.insights.noise import Array, spread

_SOFTNESS = np.array([[1.0], [1.6], [2.5], [4.0]])
"""In standard deviations: the sizes beyond which a residual may stop counting for more."""
_BORROWED_DAYS = 8


class Fit:
    """An M-estimate with a tanh score, as soft as suits the tails of these residuals.

    `groups` label rows that may differ in variance, as weekend nights do.
    """

    def __init__(self, columns: Array, values: Array, groups: Array) -> None:
        self._basis, triangle = np.linalg.qr(columns)
        self.freedom = len(values) - columns.shape[1]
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
        self._pulls = pulls[best] / slopes[best]
        self._inverse = np.linalg.inv(triangle)
        self.coefficients: Array = self._inverse @ position
        overall = (self._pulls**2).mean() + 1e-18
        by_group = (np.bincount(groups, self._pulls**2) + _BORROWED_DAYS * overall) / (
            np.bincount(groups) + _BORROWED_DAYS
        )
        self._variances = by_group[groups] * len(values) / self.freedom

    def error(self, contrast: Array) -> float:
        """The standard error of `contrast @ coefficients`."""
        return float(np.sqrt((self._basis @ (contrast @ self._inverse)) ** 2 @ self._variances))

    def last_error(self) -> float:
        return self.error(np.eye(len(self.coefficients))[-1])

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
        z = np.where(new, pull / np.sqrt(variance + 1e-300), 0)
        t: Array = z * np.sqrt((self.freedom - 1) / np.maximum(self.freedom - z**2, 1))
        return t
