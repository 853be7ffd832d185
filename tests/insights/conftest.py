from datetime import timedelta

import numpy as np
import pytest

from services.health.history import Origin
from services.health.metrics import METRICS
from tests.support.in_process import Owner


@pytest.fixture
def chance():
    return np.random.default_rng(11)


@pytest.fixture
def without_model(tmp_path, driven_time):
    return Owner(tmp_path, driven_time)


@pytest.fixture
def store():
    """Save a simulated life in an app, to end today."""

    def save(app, life):
        last, today = life.metrics.index[-1], app.clock.today()
        metrics, factors = (
            {today - timedelta(days=int(last - day)): row.dropna().to_dict() for day, row in table.iterrows()}
            for table in (life.metrics, life.factors)
        )
        for day, figures in metrics.items():
            factors[day] |= {name: figures.pop(name) for name in list(figures) if name not in METRICS}
        app.health.save(Origin.TABLE, metrics, factors)

    return save
