"""How far off the first analysis is, without running one."""

from collections import Counter

from services.insights.results import MIN_DAYS
from services.insights.tables import Tables


def days_to_first_test(tables: Tables) -> int:
    """The fewest further days until something that can be a cause shares enough days with a metric."""
    shared: Counter[tuple[str, str]] = Counter()
    metrics, outcomes = tables.roles.metrics.keys(), tables.roles.outcomes.keys()
    for day, figures in tables.metrics.items():
        known = figures.keys() & metrics
        for metric in known:
            # The watch's figures and the owner's outcomes are factors for each other.
            others = known - outcomes if metric in outcomes else ()
            shared.update((metric, cause) for cause in (*tables.factors.get(day, ()), *others))
        if max(shared.values(), default=0) >= MIN_DAYS:
            return 0
    return MIN_DAYS - max(shared.values(), default=0)
