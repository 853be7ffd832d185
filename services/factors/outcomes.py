"""The factors that say how the owner is, rather than what they did."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date
from functools import partial
from statistics import pstdev
from typing import NamedTuple

from services.core import Period
from services.core.factor_source import Mark, spoken
from services.core.kept import Kept
from services.core.units import split_unit
from services.factors.outcome_words import AT_ALL, Sense, sense_of
from services.factors.roles import SEVERITY_SCALE, FactorRole, RoleStore, Scale
from services.factors.service import Factor, Factors, as_yes_or_no
from services.health.history import Days
from services.health.metrics import Metric
from services.importing.grades import SEVERITY

MAX_RATING, MAX_PERCENTAGE = 10, 100
_HIGHER_IS_BETTER = {Sense.GOOD: True, Sense.SLEEP: True, Sense.SYMPTOM: False}


class Tracked(NamedTuple):
    """A factor in its role."""

    factor: Factor
    metric: Metric
    is_outcome: bool
    values: dict[date, float]
    """The factor's, on the metric's scale."""


def scale_shown_by(name: str, values: Collection[float]) -> Scale:
    low, high = min(values, default=0), max(values, default=1)
    if set(values) <= {0, 1}:
        return "yes_no"
    if low < 0 or high > MAX_RATING or sense_of(name) is Sense.WEIGHT:
        return "figure"
    if low == 0 and high <= 3 and sense_of(name) is Sense.SYMPTOM:
        return SEVERITY_SCALE
    return [1 if low >= 1 else 0, 5 if high <= 5 else MAX_RATING]


def is_severity(marks: Iterable[Mark]) -> bool:
    """A property's "mild" or "severe" shows that scale, even if "none" was never written."""
    return any(SEVERITY.get(mark.evidence.rpartition(": ")[2].casefold()) for mark in marks)


def scale_of(metric: Metric) -> Scale:
    return [metric.low, metric.high] if metric.kind == "rating" else metric.kind


def as_outcome(name: str, values: Collection[float], role: FactorRole | None = None) -> Metric:
    """Its kind and scale, as far as the role does not give them, are what the values show."""
    role, sense = role or {}, sense_of(name)
    scale = role.get("scale") or scale_shown_by(name, values)
    better = role.get("higher_is_better", _HIGHER_IS_BETTER.get(sense) if sense else None)
    metric = Metric(name, spoken(name).capitalize(), "", 0, 1, 0.1, sense is Sense.SLEEP, "yes_no", better)
    if scale == "yes_no":
        return metric
    if isinstance(scale, list):
        low, high = min([*scale, *values]), max([*scale, *values])
        return replace(metric, kind="rating", low=low, high=high, noise=high / 20)
    known = values or [0]
    metric = replace(metric, kind="figure", low=min(known), high=max(known), noise=pstdev(known) / 3)
    measured, unit = split_unit(name)
    return replace(metric, label=spoken(measured).capitalize(), unit=unit)


def obvious_outcome(name: str, values: Collection[float], role: FactorRole | None = None) -> Metric | None:
    """Not so a tag #mood, which rates nothing, nor an `energy` of 2,400, which counts calories."""
    sense, metric = sense_of(name), as_outcome(name, values, role)
    if not sense or (metric.kind == "yes_no" and sense is not Sense.SYMPTOM):
        return None
    return metric if sense is Sense.WEIGHT or metric.high <= MAX_PERCENTAGE else None


class Outcomes:
    """Its methods block."""

    def __init__(self, factors: Factors, roles: RoleStore) -> None:
        self.factors, self.roles = factors, roles
        self._kept = Kept[Tracked]()

    def tracked(self) -> dict[str, Tracked]:
        """Every factor, hidden ones too."""
        chosen, symptoms = self.roles.all(), self.roles.read_as_symptom()
        found = {}
        for name, factor in sorted(self.factors.all().items()):
            base, role = name.removesuffix(AT_ALL), FactorRole()
            if base in symptoms and not sense_of(name) and (symptoms[base] or factor.scale):
                role = {"is_outcome": True, "higher_is_better": not symptoms[base]}
            if base != name and chosen.get(base, {}).get("higher_is_better") is False:
                role |= chosen[base]
            role |= chosen.get(name, {})
            found[name] = self._kept.get(name, (factor, role), partial(_in_role, factor, role))
        self._kept.drop_unused()
        return found

    def shown(self) -> list[Tracked]:
        """The outcomes that are not hidden, those with the most days first."""
        outcomes = [it for it in self.tracked().values() if it.is_outcome and not it.factor.hidden]
        return sorted(outcomes, key=lambda it: -len(it.factor.values))

    def metrics(self) -> dict[str, Metric]:
        return dict(sorted((it.metric.name, it.metric) for it in self.shown()))

    def days(self, period: Period) -> Days:
        return days_of(self.shown(), period)

    def declare(self, name: str, low: float, high: float, higher_is_better: bool | None) -> None:
        """An importer's default, which the owner's choice outranks. From 0 to 1 is a yes or no."""
        scale: Scale = "yes_no" if (low, high) == (0, 1) else [low, high]
        role: FactorRole = {"is_outcome": True, "scale": scale, "higher_is_better": higher_is_better}
        self.roles.choose(name, role, by_owner=False)


def days_of(outcomes: Collection[Tracked], period: Period) -> Days:
    days: Days = {}
    for outcome in outcomes:
        for day, value in outcome.values.items():
            if period.first <= day <= period.last:
                days.setdefault(day, {})[outcome.factor.name] = value
    return dict(sorted(days.items()))


def _in_role(factor: Factor, role: FactorRole) -> Tracked:
    values = factor.values.values()
    is_obvious = obvious_outcome(factor.name, values) or (
        factor.scale and obvious_outcome(factor.name, values, role)
    )
    if not factor.scale and factor.is_yes_or_no and role.get("scale") != "figure":
        # Tags and prose say no more, whichever scale the check-in asks on.
        role = role | {"scale": "yes_no"}
    elif "scale" not in role and is_severity(factor.marks):
        role = role | {"scale": SEVERITY_SCALE}
    metric = as_outcome(factor.name, values, role)
    scaled = as_yes_or_no(factor.values) if metric.kind == "yes_no" else factor.values
    return Tracked(factor, metric, role.get("is_outcome", bool(is_obvious)), scaled)
