"""How a metric wanders when nothing acts on it, and the filter that takes this out.

The noise is a sum of three parts: independent scatter, a memory of a few days, and a drift over months.
Gaps are handled exactly, and the cost grows in step with the number of days.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky_banded, orth
from scipy.linalg.lapack import dtbtrs

type Array = NDArray[Any]

_DRIFT_MEMORY = 0.985
_MEMORIES = np.array([0.3, 0.55, 0.8])
"""How much of a departure is left a day later."""
_MIXES = np.array(
    [(scatter, 1 - scatter, drift) for scatter in (0.0, 0.3, 0.6, 0.9) for drift in (0.03, 0.25, 1.0, 5.0)]
)
"""The variances of scatter, short memory and drift. Some drift is always assumed."""
_MAX_DEVIATIONS = 3.5


@dataclass(frozen=True)
class Noise:
    memory: float
    mix: Array

    @classmethod
    def fit(cls, days: Array, departures: Array, *fitted: Array) -> "Noise":
        """The likeliest of a grid of models, by restricted likelihood. `days` are rising day numbers.

        A straight line and the `fitted` columns are taken to be no part of the noise.
        """
        reach = _MAX_DEVIATIONS * spread(departures)
        known = orth(np.column_stack([np.ones(len(days)), days - days.mean(), *fitted]))
        columns = np.column_stack([known, departures.clip(-reach, reach) / reach])
        white, log_determinant = _whiten(days, columns, _MEMORIES, _MIXES)
        products = white.mT @ white
        part, whole = np.linalg.slogdet(products[:, :-1, :-1])[1], np.linalg.slogdet(products)[1]
        deviance = log_determinant + part + (len(days) - known.shape[1]) * (whole - part)
        memory, mix = divmod(int(deviance.argmin()), len(_MIXES))
        return cls(_MEMORIES[memory], _MIXES[mix])

    def drifting(self, at_least: float) -> "Noise":
        return Noise(self.memory, np.maximum(self.mix, (0, 0, at_least)))

    def whiten(self, days: Array, columns: Array) -> Array:
        """Each row less what the rows before it predict, scaled to one variance."""
        white: Array = _whiten(days, columns, np.array([self.memory]), self.mix[None])[0][0]
        return white

    def covariance(self, days_apart: Array) -> Array:
        parts: Array = np.array([0, self.memory, _DRIFT_MEMORY]) ** days_apart[..., None] @ self.mix
        return parts

    def carry_over(self, days: int) -> float:
        """The share of a departure that is left after so many days."""
        return float(self.covariance(np.array(days)) / self.mix.sum())


def spread(departures: Array) -> float:
    """The standard deviation of normal noise; outliers move it little, and ties do not make it zero."""
    return 1.2533 * float(np.abs(departures).mean()) + 1e-9


def _whiten(days: Array, columns: Array, memories: Array, mixes: Array) -> tuple[Array, Array]:
    """For each pair of a memory and a mix: the whitened columns, and the covariance's log determinant.

    A weighted sum of each row and the two before it cancels both memories. These sums have a banded
    covariance, so all the models are factorised in one call, laid end to end.
    """
    count = len(days)
    recent = np.maximum(np.arange(count)[:, None] - np.arange(3), 0)
    times = np.diff(days, prepend=days[0]).clip(max=365).cumsum()[recent]
    apart = np.abs(times[:, :, None] - times[:, None, :])
    powers = np.arange(apart.max() + 1)
    short, long = (memories[:, None] ** powers)[:, apart], (_DRIFT_MEMORY**powers)[apart]

    weights = np.zeros((len(memories), count, 3))
    weights[..., 0] = 1
    weights[:, 2:, 1] = (short - long)[:, 2:, 0, 2] / (long - short)[:, 2:, 1, 2]
    weights[:, 2:, 2] = -long[2:, 0, 2] - weights[:, 2:, 1] * long[2:, 1, 2]

    parts = np.stack(np.broadcast_arrays(apart == 0, short, long), axis=1)
    with_rows = (weights[:, None, :, None, :] @ parts)[..., 0, :]
    bands = np.zeros((len(memories), 3, count, 3))
    for back in range(3):
        earlier = weights[:, None, : count - back, : 3 - back]
        bands[:, :, back:, 2 - back] = (with_rows[:, :, back:, back:] * earlier).sum(-1)
    factor = cholesky_banded((mixes @ bands.reshape(len(memories), 3, -1)).reshape(-1, 3).T)

    sums = np.einsum("mdr,drc->mdc", weights, columns[recent]).repeat(len(mixes), axis=0)
    white, _ = dtbtrs(factor, sums.reshape(-1, columns.shape[1]), trans="T")
    return white.reshape(sums.shape), 2 * np.log(factor[2]).reshape(-1, count).sum(1)
