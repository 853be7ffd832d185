from datetime import date, timedelta

import pytest

from services.core import Period
from services.health.adapters import health_context
from services.health.history import Origin

TODAY = date(2027, 1, 15)
WEEK = Period.ending(TODAY, 7)


@pytest.fixture
def load(health, clock, sync_with):
    return lambda period, sync=None: health_context(health, sync or sync_with({}), clock).load(period, False)


async def test_a_week_two_months_ago_is_that_week(influx, sync, load):
    for age in range(75):
        influx.write_night(TODAY - timedelta(days=age), hrv=20 + age)
    section = await load(Period(date(2026, 11, 9), date(2026, 11, 15)), sync)
    days = section.data["days"]
    assert [(day["date"], day["hrv"]) for day in days] == [(f"2026-11-{n:02}", 96 - n) for n in range(9, 16)]
    assert (days[0]["steps"], section.status) == (None, "fresh")


async def test_an_old_sync_is_stated_only_for_a_period_that_reaches_it(influx, sync, load, driven_time):
    influx.write_night(TODAY, woke="05:50")
    influx.write_sync(influx.at(TODAY, "06:00"))
    driven_time.set(influx.at(TODAY, "17:00"))
    assert (await load(WEEK, sync)).stale == "The watch last synced 11 h ago, at 2027-01-15 06:00."
    assert (await load(Period.ending(date(2027, 1, 14), 7), sync)).status == "fresh"


async def test_a_failed_refresh_serves_the_history_with_cause_and_age(influx, sync, load, driven_time):
    influx.write_night(TODAY, woke="09:00")
    await sync.refresh()
    influx.execute(f"DROP DATABASE {influx.name}")
    driven_time.advance(hours=2)
    section = await load(WEEK, sync)
    assert section.data["days"][0]["hrv"] == 48
    assert section.stale.endswith("Check INFLUXDB_DATABASE. It was last read 2 h ago.")


async def test_with_no_data_ever_it_is_unavailable(load):
    section = await load(WEEK)
    assert section.unavailable == "No watch is connected."
    assert section.data["days"] == []


async def test_an_old_table_is_stale_and_an_empty_period_says_so(health, load):
    health.save(Origin.TABLE, {date(2027, 1, 2): {"hrv": 40}})
    section = await load(WEEK)
    assert section.stale == "The latest figures are from Sat 2 Jan, 13 days ago."
    assert section.render(500).splitlines() == [
        "Last night (2027-01-15): no figures yet.",
        "No whole night or day from 2027-01-09 to 2027-01-15.",
    ]


async def test_the_text_has_means_baselines_gaps_and_days(health, load):
    health.save(Origin.TABLE, {day: {"hrv": 50} for day in Period.ending(date(2027, 1, 8), 10).days()})
    days = {date(2027, 1, 12): {"hrv": 40, "steps": 8000}, TODAY: {"hrv": 43, "steps": 200}}
    health.save(Origin.TABLE, days, {date(2027, 1, 11): {"wine": 2}})
    assert (await load(WEEK)).render(2000).splitlines()[2:] == [
        "- hrv: 41.5 ms (n=2), baseline 50 (n=10)",
        "- steps: 8000 (n=1), no baseline",
        "Days with no data, which is not zero (5): 2027-01-09 to 2027-01-11; 2027-01-13 to 2027-01-14",
        "Only part of the day, so in no mean: 2027-01-15 steps 200",
        "date|hrv|steps (? is unknown)",
        "2027-01-12 Tue|40|8000",
        "2027-01-15 Fri|43|?",
        "Factors 2027-01-11: wine 2",
    ]


@pytest.mark.parametrize(
    ("budget", "says"),
    [
        (20_000, "2026-06-01 Mon|7.5|45"),
        (3000, "weekly means"),
        (900, "2026-06|7.5 (30)|45 (30)"),
        (320, "Too long to list the days"),
        (200, "Cut to fit"),
    ],
)
async def test_over_budget_it_summarises_and_says_so(health, load, budget, says):
    year = Period.ending(TODAY, 365)
    health.save(Origin.TABLE, {day: {"hrv": 45, "sleep_hours": 7.5} for day in year.days()})
    text = (await load(year)).render(budget)
    assert says in text
    assert len(text) <= budget
