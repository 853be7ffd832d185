from datetime import timedelta


def test_the_time_and_the_window_can_be_set(owner):
    app = owner.restart(INSIGHTS_TIME="02:15", INSIGHTS_DAYS="90")
    app.health.save("table", {app.clock.today() - timedelta(n): {"steps": 5000 + n} for n in range(200)})
    assert app.scheduler.job("nightly_insights").cron == "15 2 * * *"
    assert 90 <= len(app.insights.tables().metrics) <= 93  # with the days that lags look back on
