"""The order of causes: what can come before a metric, and what may be allowed for beside what."""

import re
from enum import IntEnum

import numpy as np

from services.health.metrics import Metric
from services.health.readings import BEDTIME
from services.insights.design import LAGS
from services.insights.factor_words import is_exposure, is_of_the_night, is_painkiller
from services.insights.noise import Array
from services.insights.tables import Roles


class Stage(IntEnum):
    """Each can pass on the effect of those above it."""

    WEATHER = 0
    HABIT = 1
    DAY = 2
    """Steps, stress, and how the owner felt."""
    BEDTIME = 3
    NIGHT = 4


_HOUR = {Stage.NIGHT: 0, Stage.WEATHER: 6, Stage.HABIT: 12, Stage.DAY: 18, Stage.BEDTIME: 23}
"""Where each stands within its date. A night carries the date of waking."""
_WEATHER = re.compile(
    r"(air_)?pressure(_.*)?|temperature(_outside|_max|_min)?|sunshine(_.*)?|humidity|rain(fall)?(_mm)?"
)
_MOVEMENT = re.compile(
    r"(^|_)(run(ning)?|jog|walk|hik(e|ing)|workout|exercise|training|sport|gym|distance|active_|floors)"
)

# How the chances of a false finding are shared among the lags. A lag with none is never reported.
_FROM_NEXT_DAY = (0, 0.8, 0.2, 0)
_FROM_SAME_DAY = (0.4, 0.45, 0.15, 0)
_OUTCOME_SHARES = {Stage.NIGHT: (0.85, 0.15, 0, 0), Stage.WEATHER: (0.55, 0.35, 0.1, 0)}
_OUTCOME_FROM_NEXT_DAY = (0, 0.9, 0.1, 0)
_OUTCOME_FROM_SAME_DAY = (0.2, 0.9, 0.1, 0)


def stage_of(factor: str, roles: Roles) -> Stage:
    if metric := roles.metrics.get(factor):
        return Stage.NIGHT if metric.night else Stage.DAY
    if is_of_the_night(factor):
        return Stage.NIGHT
    if factor.replace("_", "").startswith(BEDTIME):
        return Stage.BEDTIME
    return Stage.WEATHER if _WEATHER.fullmatch(factor) else Stage.HABIT


class Order:
    """For one metric. Each array has an entry for each column of `LaggedFactors`."""

    def __init__(self, metric: Metric, factors: list[str], roles: Roles) -> None:
        self.is_outcome = metric.name in roles.outcomes
        self._metric, self._factors = metric, factors
        stages = [stage_of(factor, roles) for factor in factors]
        self._stages, lags = np.repeat(stages, LAGS), np.tile(np.arange(LAGS), len(factors))
        self._hours = np.repeat([_HOUR[stage] for stage in stages], LAGS) - 24 * lags
        self.shares = np.concatenate(list(map(self._shares, factors, stages)), dtype=float)

        # What the owner does may be a reaction to how they feel that day, as a painkiller is to a headache.
        reacts = (self.shares == 0) if self.is_outcome else (self._stages > Stage.HABIT)
        self.reactions = (lags == 0) & reacts
        restated = np.repeat([f"{factor}_".startswith(f"{metric.name}_") for factor in factors], LAGS)
        self.excluded = restated & self.is_outcome
        if metric.name == "steps":
            moves = [factor in roles.workouts or bool(_MOVEMENT.search(factor)) for factor in factors]
            self.shares[::LAGS][moves] = 0  # True by definition: allowed for, but no news.

    def beside(self, column: int) -> Array:
        """The columns that may be allowed for in this one's effect: none that could pass it on."""
        before = (self._stages <= self._stages[column]) | (self._hours <= self._hours[column])
        allowed: Array = before & ~self.reactions
        return allowed

    def is_relief(self, column: int, effect: float) -> bool:
        """It is by its name a remedy, and the owner is worse off after it."""
        worse = (effect > 0) != bool(self._metric.higher_is_better)
        return self.is_outcome and worse and is_painkiller(self._factors[column // LAGS])

    def is_shunned(self, column: int, effect: float) -> bool:
        """It goes with feeling better that same day, as wine does if a headache puts the owner off it."""
        better = (effect > 0) == self._metric.higher_is_better
        return self.is_outcome and better and not column % LAGS and is_exposure(self._factors[column // LAGS])

    def _shares(self, factor: str, stage: Stage) -> tuple[float, ...]:
        if self._metric.night:
            return _FROM_NEXT_DAY
        if self.is_outcome:
            at_once = stage is Stage.HABIT and is_exposure(factor)
            return _OUTCOME_SHARES.get(stage, _OUTCOME_FROM_SAME_DAY if at_once else _OUTCOME_FROM_NEXT_DAY)
        return _FROM_NEXT_DAY if stage > Stage.HABIT else _FROM_SAME_DAY
