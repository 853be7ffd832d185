import io
from datetime import date, timedelta

import pytest
from matplotlib.image import imread

from services.charts import plots
from services.charts.kinds import Line, Periods, Trend, WithAndWithout
from services.charts.trends import briefing_chart, trend_of
from services.core import Period
from services.health.baseline import baselines_before
from services.health.history import Origin
from services.health.metrics import METRICS
from tests.support.fake_model import Reply

TODAY = date(2027, 1, 15)


def assert_fits_a_phone(png):
    pixels = imread(io.BytesIO(png))[..., :3]
    assert pixels.shape[1] == 1080 and pixels.shape[0] < 2000 and pixels.std() > 0.05
    edges = (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])
    assert all(edge.min() == 1 for edge in edges), "something is cut off"


async def test_the_briefing_has_a_chart_once_there_is_a_recent_week(owner, live):
    live(date(2026, 6, 1))
    live(days=6)
    assert await briefing_chart(owner.app.chart_drawer, owner.app.health, owner.app.outcomes, TODAY) is None
    live()
    assert_fits_a_phone(
        (await briefing_chart(owner.app.chart_drawer, owner.app.health, owner.app.outcomes, TODAY)).data
    )


async def test_the_briefing_carries_its_chart_and_survives_without_it(owner, live, monkeypatch):
    async def briefing():
        await owner.app.scheduler.run_to_end("morning_briefing")
        [message] = owner.delivered()
        assert "HRV" in message.text
        return message.file

    live()
    assert (await briefing()).name.endswith(".png")
    monkeypatch.setenv("MPLBACKEND", "none such")  # matplotlib then refuses to load
    assert await briefing(), "the child that has loaded it is kept"
    owner.restart()
    assert await briefing() is None


def test_the_band_is_the_briefings_usual_range(owner, live):
    live()
    [line] = trend_of(owner.app.health, ["hrv", "steps"], Period.ending(TODAY, 14)).lines
    assert line.baseline == baselines_before(owner.app.health, TODAY)["hrv"] and len(line.values) == 14


async def test_the_tool_sends_a_chart_and_tells_the_model_what_is_missing(owner, live, model):
    live()
    call = ("trend_chart", {"metrics": ["hrv", "steps"], "date_from": "2026-01-01"})
    model.script(Reply(calls=[("search_tools", {"query": "plot HRV"})]), Reply(calls=[call]), Reply("Here."))
    picture, _ = await owner.say("Plot my HRV and steps")
    assert_fits_a_phone(picture.file.data)
    assert f"of {Period.ending(TODAY, 60).first} to {TODAY}" in model.requests[-1].tool_results[-1]
    assert "hrv: 60 days" in model.requests[-1].tool_results[-1]
    assert "steps: no figures" in model.requests[-1].tool_results[-1]


@pytest.mark.parametrize(
    ("plot", "chart"),
    [
        (plots.trend, Trend([Line(METRICS["hrv"], {TODAY: 50}, None)], TODAY, TODAY)),
        (
            plots.with_and_without,
            WithAndWithout(METRICS["sleep_hours"], r"$\oops$ " + "WIDE WORDS " * 20, [7], [], "Why. " * 40),
        ),
        (
            plots.periods,
            Periods(
                ("Ж" * 90, "B"),
                {METRICS["steps"]: ([900, 21000], [0]), METRICS["resting_hr"]: ([50, 50], [50])},
            ),
        ),
    ],
)
def test_odd_data_and_long_names_still_fit(plot, chart):
    assert_fits_a_phone(plot(chart))


def test_usual_is_the_same_however_long_the_period_shown(owner):
    ended = TODAY - timedelta(days=40)
    days = {ended - timedelta(days=age): {"hrv": 40 + age / 4} for age in range(200)}
    owner.app.health.save(Origin.TABLE, days)
    lines = [trend_of(owner.app.health, ["hrv"], Period.ending(TODAY, count)).lines[0] for count in (50, 365)]
    assert lines[0].baseline == lines[1].baseline and lines[0].baseline.usual == pytest.approx(43.625)
