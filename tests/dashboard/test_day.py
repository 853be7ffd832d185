import asyncio
import html
import re
from datetime import UTC, date, datetime, timedelta

import pytest
from playwright.async_api import expect

from bot.features.charts.heat_map import HeatMap
from bot.features.day import pages
from services.charts.kinds import Line
from services.core import Period, Trust
from services.core.usage import TokenUsage
from services.health.history import Origin
from services.health.metrics import METRICS
from services.health.readings import Activity, Readings
from services.intake.log import Intake
from tests.calendars.support import event, ics

DAY = date(2027, 1, 12)


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr(pages, "PATIENCE_SECONDS", None)


def at(hour):
    return datetime(2027, 1, 12, hour, tzinfo=UTC)


def wear(owner, last=DAY, count=27):
    """HRV counts up from 50 to 54 and starts again, ending on 54. The days are too few to be analysed."""
    days = enumerate(Period.ending(last, count).days(), -count)
    owner.app.health.save(Origin.TABLE, {day: {"hrv": 50 + n % 5, "steps": 8000} for n, day in days})


async def words(served, path):
    main = (await served.text(path)).partition("<main")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


async def test_a_day_shows_what_every_source_has(served, owner, tmp_path):
    calendar = tmp_path / "work.ics"
    calendar.write_text(ics(event("Q&A <i>", "DTSTART:20270112T090000Z", "DURATION:PT45M", "LOCATION:Hall")))
    await served.restart(CALENDARS=str(calendar))
    wear(owner, DAY - timedelta(days=1))
    run = Activity(at(6), at(7), "By the river", "running", DAY, {"distance_km": 10.5})
    readings = Readings({DAY: {"hrv": 31}}, extras={DAY: {"body_fat_percent": 21.5}}, activities=[run])
    owner.app.health.store(Origin.TABLE, readings)
    for back in range(1, 9):
        (owner.vault / f"{DAY - timedelta(days=back)}.md").write_text("---\nmood: 7\nheadache: false\n---\n")
    note = "---\nmood: 3\nheadache: true\n---\n\n20:00\n<script>x</script> #wine %%aside%%\n"
    (owner.vault / f"{DAY}.md").write_text(note)
    owner.app.notes.append("forward", "Come at <b>8</b>", at(17), trust=Trust.FOREIGN)
    owner.app.intake.store(
        [
            Intake("1", "food", at(12), "Soup", fats="High", comment="hot"),
            Intake("2", "drug", at(8), "Iron", 2),
        ]
    )
    await owner.command("/measure 2027-01-12: ferritin 45 ng/mL; weight 80 kg; weight 81 kg")

    shown = await words(served, f"/day/{DAY}")
    for expected in [
        "Tuesday, 12 January 2027",
        "HRV 31 ms ↓ low Usual 49–55 Steps – Not recorded",
        "Headache On 0 of the 8 known days before yes",
        "Mood Usual 6.5–7.5 ↓ low 3 of 10",
        "Wine",
        "Body fat 21.5 %",
        "Ferritin 45 ng/mL Weight 80, 81 kg",
        "07:00 Running By the river · 60 min · 10.50 km workout 09:00 Iron ×2 dose"
        " 10:00 Q&A <i> 10:00–10:45 · Hall foreign event 13:00 Soup Fats high · hot meal"
        " 18:00 Come at <b>8</b> foreign diary 20:00 <script>x</script> #wine diary",
    ]:
        assert expected in shown
    assert shown.count("Weight") == 1
    assert 'href="obsidian://open?vault=vault&amp;file=2027-01-12"' in await served.text(f"/day/{DAY}")


async def test_an_hour_that_came_twice_is_in_real_order(served, owner):
    for name, utc in (("Earlier", "00:40"), ("Later", "01:10")):
        owner.app.intake.add(Intake(name, "drug", datetime.fromisoformat(f"2026-10-25T{utc}Z"), name))
    (owner.vault / "2026-10-25.md").write_text("02:30\nAwake\n\n02:20\nAsleep\n")
    page = await words(served, "/day/2026-10-25")
    assert "02:30 Awake diary 02:40 Earlier dose 02:10 Later dose 02:20 Asleep diary" in page


async def test_nothing_of_a_private_note_shows(served, owner):
    (owner.vault / "Diary").mkdir()
    (owner.vault / f"Diary/{DAY}.md").write_text("---\nmood: 2\n---\n\nTherapy today #therapy\n")
    await served.restart(DAILY_NOTES_FOLDER="Diary", PRIVATE_FOLDERS="Diary")
    page = await served.text(f"/day/{DAY}")
    assert "is in a private folder" in page and "Nothing is recorded" not in page
    assert not re.search("(?i)therapy|mood|obsidian:", page)


async def test_a_source_that_is_down_is_not_an_empty_day(served, owner, tmp_path):
    await served.restart(CALENDARS=str(tmp_path / "gone.ics"))
    wear(owner)
    shown = await words(served, f"/day/{DAY}")
    assert "Calendar: unavailable" in shown and "Nothing in what could be read" in shown
    owner.vault.rename(tmp_path / "unmounted")
    shown = await words(served, f"/day/{DAY}")
    assert "Daily notes: unavailable" in shown and "Ratings and habits: unavailable" in shown
    assert "HRV 54 ms" in shown


async def test_an_open_page_asks_a_failed_source_ever_more_seldom(served, owner, tmp_path):
    async def shows_the_event(after_seconds):
        owner.time.advance(seconds=after_seconds)
        return "Dentist" in await served.text(f"/day/{DAY}?wait=1")

    calendar = tmp_path / "work.ics"
    await served.restart(CALENDARS=str(calendar))
    assert not await shows_the_event(0) and not await shows_the_event(15)
    calendar.write_text(ics(event("Dentist", "DTSTART:20270112T090000Z", "DURATION:PT45M")))
    assert not await shows_the_event(29)
    assert await shows_the_event(1)


async def test_odd_dates(served, owner):
    owner.app.health.save(Origin.TABLE, {date(2027, 1, 15): {"steps": 1200}})
    assert "1,200 Only part of the day" in await words(served, "/day/2027-01-15")
    assert "still to come" in await words(served, "/day/2027-01-16")
    assert "Nothing is recorded for this day" in await words(served, "/day/1900-01-01")
    assert 'rel="prev"' not in await served.text("/day/1900-01-01")
    assert 'rel="next"' not in await served.text("/day/2200-12-31")
    assert (await served.http.get("/day")).headers["location"] == "/day/2027-01-15"
    for path, reason in [
        ("/day/2027-02-30", "not a date"),
        ("/day?on=soon", "not a date"),
        ("/day/0001-01-01", "between the years"),
        ("/day/9999-12-31", "between the years"),
        ("/year?year=12", "not one of the dashboard"),
    ]:
        response = await served.http.get(path)
        assert response.status_code == 400 and reason in response.text


async def test_an_old_import_shows_beside_todays_ratings(served, owner):
    wear(owner, date(2021, 6, 30), 1000)
    (owner.vault / f"{DAY}.md").write_text("---\nmood: 4\n---\n")
    assert re.search("Mood 4 .* HRV 54 ms .*Wed 30 Jun 2021", await words(served, "/"))
    assert 'data-first="2021-04-02"' in await served.text("/health")
    assert 'data-first="2018-10-05"' in await served.text("/health?days=all")
    year = await served.text("/year?metric=hrv")
    assert "HRV in 2021" in year and '"30 June: 54 ms"' in year and '"1 July: not recorded"' in year
    assert "Mood in 2027" in await served.text("/year")
    assert (await served.http.get("/year?metric=luck")).status_code == 400


@pytest.mark.parametrize(
    ("metric", "values", "legend"),
    [
        ("hrv", range(41, 51), [(0, "41–42"), (1, "43–44"), (2, "45–46"), (3, "47–48"), (4, "49–50")]),
        ("hrv", [40, 40.1, 40.2, 40.3, 50, 60], [(0, "40"), (2, "50"), (4, "60")]),
        ("steps", [0, 0, 9000], [(0, "0"), (4, "9,000")]),
        ("hrv", [40], [(2, "40")]),
        ("hrv", [], []),
    ],
)
def test_the_legend_names_the_values_of_each_shade(metric, values, legend):
    period = Period.ending(DAY, 10)
    line = Line(METRICS[metric], dict(zip(period.days(), values, strict=False)), None)
    assert HeatMap(line, period).legend == legend


def drink(owner):
    """Enough days for the finding that wine lowers HRV."""
    days = Period.ending(DAY, 120).days()
    wine = {day: {"wine": float(n * n % 11 < 3)} for n, day in enumerate(days)}
    hrv = {
        day + timedelta(days=1): {"hrv": 60 - 15 * wine[day]["wine"] + n * 7 % 5}
        for n, day in enumerate(days)
    }
    owner.app.health.save(Origin.TABLE, hrv, wine)
    return days, wine, hrv


async def test_a_finding_lists_its_days(served, owner):
    days, wine, hrv = drink(owner)
    [link] = re.findall(r'href="(/finding[^"]*)"', await served.text("/health"))
    _, with_wine, without = (await served.text(html.unescape(link))).split("<section")
    drunk = [day for day in reversed(days) if wine[day]["wine"]]
    nights = [day + timedelta(days=1) for day in drunk]
    assert re.findall(r'href="/day/([^"]*)"', with_wine)[::2] == list(map(str, drunk))
    assert re.findall(r'/day/([^"]*)" aria-label="(\d+)', with_wine) == [
        (str(night), f"{hrv[night]['hrv']:g}") for night in nights
    ]
    assert f"{len(days) - len(drunk)} days" in without
    assert (await served.http.get("/finding?factor=tea&metric=hrv&lag=1")).status_code == 404

    [update] = re.findall(r'data-live hx-get="([^"]*)"', await served.text(html.unescape(link)))
    assert f"{len(drunk)} days" in await served.text(html.unescape(update))
    owner.app.health.save(Origin.TABLE, {}, {day: {"wine": 0.0} for day in days})
    assert "no longer a finding" in await served.text(html.unescape(update))


async def test_a_findings_list_holds_still_through_an_update(served, owner, page):
    days, _, _ = drink(owner)
    await served.open(page, "/health")
    await page.get_by_role("link", name="See the days").click()
    await expect(page.locator("#link-state")).to_have_text("Live")
    oldest = page.locator(f"[aria-label][href='/day/{days[1]}']")
    await oldest.scroll_into_view_if_needed()
    owner.app.health.save(Origin.TABLE, {days[1]: {"hrv": 44}})
    await page.evaluate("htmx.trigger(document.body, 'beat')")
    await expect(oldest).to_have_text("44 ms")
    await expect(oldest).to_be_in_viewport()
    await oldest.click()
    await page.wait_for_url(f"**/day/{days[1]}")


async def test_a_bar_of_the_usage_chart_leads_to_its_day(served, owner):
    owner.app.usage.record("small", TokenUsage("chat", 1, 900, 0, 100))
    assert re.search(r'href="/day/2027-01-15"[^>]*><rect[^>]*height="1000"', await served.text("/usage"))


async def by_mouse_and_keyboard(served, owner, page):
    await served.open(page, "/health?days=30")
    chart, plot = page.locator(".trend").first, page.get_by_role("slider", name="HRV by day")
    await plot.press("ArrowLeft")
    await expect(plot).to_have_attribute("aria-valuetext", "Mon 11 Jan 2027: 53 ms")
    await plot.press("End")
    await expect(chart.locator(".figure")).to_have_text("Not recorded", use_inner_text=True)
    await plot.press("Home")
    await plot.press("Enter")
    await expect(page.locator("h1")).to_have_text("Thursday, 17 December 2026")
    await expect(page.locator("nav [aria-current]")).to_have_text("Day")
    (owner.vault / "2026-12-17.md").write_text("Written meanwhile")
    await expect(page.locator("#sheet")).to_contain_text("Written meanwhile")

    await page.goto(f"{served.url}/health?days=30")
    owner.app.health.save(Origin.TABLE, {DAY: {"hrv": 77}})
    await expect(chart.locator(".figure")).to_have_text("77 ms")
    await plot.click(position={"x": (await plot.bounding_box())["width"] * 10 / 29, "y": 20})
    await expect(page.locator("h1")).to_have_text("Sunday, 27 December 2026")

    await page.get_by_role("link", name="whole year").click()
    await page.get_by_label("Figure").select_option("Steps")
    await page.get_by_role("button", name="Show").click()
    await page.wait_for_url("**/year?metric=steps&year=2026")
    owner.app.health.save(Origin.TABLE, {date(2026, 12, 20): {"steps": 8123}})
    await expect(page.get_by_label("20 December: 8,123")).to_be_visible()
    assert await page.locator(".months a:not([tabindex='-1'])").count() == 1
    await page.get_by_role("button", name="Show").focus()
    for key in ("Tab", "End", "ArrowUp", "ArrowLeft", "Enter"):
        await page.keyboard.press(key)
    await expect(page.locator("h1")).to_have_text("Wednesday, 23 December 2026")


async def by_touch(served, owner, phone):
    async def tap(target):
        box = await target.bounding_box()
        assert min(box["width"], box["height"]) >= 40
        assert await phone.evaluate("document.documentElement.scrollWidth") == 360
        await target.tap()

    await served.open(phone, "/health?days=30")
    chart, plot = phone.locator(".trend").first, phone.get_by_role("slider", name="HRV by day")
    await plot.tap(position={"x": (await plot.bounding_box())["width"] * 10 / 29, "y": 20})
    await expect(chart).to_contain_text(re.compile(r"53 ms.*Sun 27 Dec 2026", re.DOTALL))
    await tap(chart.get_by_label("Next day"))
    await expect(chart.locator(".figure")).to_have_text("54 ms")
    owner.app.health.save(Origin.TABLE, {date(2026, 12, 28): {"hrv": 56}})
    await expect(chart.locator(".figure")).to_have_text("56 ms")  # The update keeps the day that was picked.
    await tap(chart.get_by_role("link", name="Mon 28 Dec 2026"))
    await phone.wait_for_url("**/day/2026-12-28")
    await tap(phone.get_by_label("Previous day"))
    await phone.wait_for_url("**/day/2026-12-27")
    await phone.get_by_label("Date").fill("2027-01-03")
    await tap(phone.get_by_role("button", name="Go"))
    await phone.wait_for_url("**/day/2027-01-03")
    await phone.goto(f"{served.url}/year?year=2027")
    await tap(phone.get_by_label("12 January: 77 ms"))
    await phone.wait_for_url("**/day/2027-01-12")


async def a_slow_source_comes_after_the_rest(served, page, monkeypatch):
    arrived = asyncio.Event()

    async def calendar(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        await arrived.wait()
        body = ics(event("Dentist", "DTSTART:20270112T090000Z", "DURATION:PT45M")).encode()
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async with await asyncio.start_server(calendar, "127.0.0.1", 0) as server:
        await served.restart(CALENDARS=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/a.ics")
        monkeypatch.setattr(pages, "PATIENCE_SECONDS", 0.2)
        await served.open(page, f"/day/{DAY}")
        await expect(page.locator("#sheet")).to_contain_text(re.compile("Still loading: .*Calendar"))
        arrived.set()
        await expect(page.locator("#sheet")).to_contain_text("Dentist")
        await expect(page.locator("#sheet")).not_to_contain_text("Still loading")


async def test_in_a_browser(served, owner, page, phone, monkeypatch, quick_beat):
    wear(owner)
    await by_mouse_and_keyboard(served, owner, page)
    await page.goto("about:blank")
    await by_touch(served, owner, phone)
    await a_slow_source_comes_after_the_rest(served, phone, monkeypatch)
