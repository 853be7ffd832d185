import csv
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.core import DaywardError, Period
from services.health.daily_table import import_daily_table, read_daily_table
from services.health.table_layout import MAX_BYTES

A, B = date(2026, 3, 12), date(2026, 3, 13)
EVER = Period(date(2000, 1, 1), date(2100, 1, 1))
CLEAN = "date,sleep_hours,hrv,steps,wine\n2026-03-12,7.5,44,8000,yes\n2026-03-13,6.25,,12345,no\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "days.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN + CLEAN + "Date:,2026-04-01\nPage 1 of 2,Sam\n",
        CLEAN.replace("sleep_hours,hrv,steps", "Sleep hours (h:mm),HRV [avg ms],Steps (Garmin)"),
        CLEAN.replace("yes", "✔️").replace("no", "x"),
        "sep=;\nDate;Sleep Hours;HRV (ms);Steps;Wine\n12.03.2026;7,5;44;8.000;WAHR\n"
        "13.03.2026;6,25;--;12.345;FALSCH\n",
        "My year,,\nDate:,2026-04-01\n\nDATE,Sleep hours,hrv,steps,wine\n,h,ms,,\n"
        '3/12/2026,7:30,44,"8,000",TRUE\n'
        ',,,,\n3/13/2026,6:15:00,n/a,"12,345",FALSE\nTotal,13.75,44,20345,1\nExported 2026-04-01\n',
        "wine;steps;hrv;sleep_hours;date\nn;12\u202f345;0;6h 15m;13 marca 2026\n"
        "x;8'000;44 ms;7,5 h;Thu, Mar 12, 2026\n",
        CLEAN.replace(",,", ",-1,") + "2026-03-12,7.5,,8000,\n2026-03-14,0,0,,\n,13.75,44,20345,\n",
    ],
)
def test_spreadsheet_spellings_give_the_same_table(saved, text):
    table = read_daily_table(saved(text))
    assert table.days == {
        A: {"sleep_hours": 7.5, "hrv": 44, "steps": 8000},
        B: {"sleep_hours": 6.25, "steps": 12345},
    }
    assert table.factors == {A: {"wine": 1}, B: {"wine": 0}}


@pytest.mark.parametrize(
    "dates",
    [
        "12/03/2026|13/03/2026",
        "03-12-2026|03-13-2026",
        "12/03/26|13/03/26",
        "26/03/12|26/03/13",
        "20260312|20260313",
        "mar. 12/03/2026|13/03/2026, 07:00",
        "46093|46094",
        "12-Mar-26|13. März 2026",
        "2026-03-12T00:00:00+01:00|2026/3/13 7:15 AM",
        "2026年3月12日|March 13th 2026",
    ],
)
def test_date_spellings(saved, dates):
    first, second = dates.split("|")
    assert read_daily_table(saved(f"date;hrv\n{first};40\n{second};41")).days == {
        A: {"hrv": 40},
        B: {"hrv": 41},
    }


@pytest.mark.parametrize(
    ("text", "dose"),
    [
        ("date;dose\n2026-03-12;1.234\n2026-03-13;0.5", 1.234),
        ("date;dose\n2026-03-12;1.234\n2026-03-13;0,5", 1234),
        ("date;dose;sleep_hours\n2026-03-12;1.234;7,5", 1234),
        ("date;dose;hrv\n2026-03-12;1,234;45,125", 1.234),
        ("date,dose\n2026-03-12,1.234", 1.234),
        ("date,dose\n2026-03-12,200 mg\n2026-03-13,0", 200),
        ("date,dose\n2026-03-12,$4.50", 4.5),
        ("date,dose\n2026-03-12,(0.7)", -0.7),
        ("date,dose\n2026-03-12,−1", -1),
    ],
)
def test_a_factors_number_is_settled_by_its_column_then_the_file(saved, text, dose):
    assert read_daily_table(saved(text)).factors[A] == {"dose": dose}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,hrv\n01/02/2024,40\n02/02/2024,41", "line 2: '01/02/2024' could be 2 January 2024 or 1 Feb"),
        ("date,hrv\n01/12/25,40\n01/01/26,41\n01/02/26,42", "line 2: '01/12/25' could be"),
        ("date,hrv\n13/02/2024,40\n02/14/2024,41", "line 3: '02/14/2024' has day and month in another"),
        ("date,hrv\n2026-03-12,40\n2026-02-30,41", "line 3: '2026-02-30' is not a date"),
        ("date,hrv\n,40\n2026-03-12,41", "line 2: the date is missing"),
        ("date;dose\n2026-03-12;1.234", "line 2: dose '1.234' could be 1.234 or 1234"),
        ('date,dose\n2026-03-12,"1,234"', "line 2: dose '1,234' could be 1.234 or 1234"),
        ("date,hrv\n2026-03-12,40\n2026-03-12,41", "line 3: hrv '41' conflicts with '40' on line 2"),
        ("date,sleep_hours\n2026-03-12,450", "line 2: sleep_hours '450' is impossible.*24 h"),
        ("date,hrv\n2026-03-12,4o", "line 2: hrv '4o' is not a number"),
        ("date,steps\n2026-03-12,8.5", "line 2: steps '8.5' looks like thousands"),
        ("date,cups\n" + "2026-03-12,1\n" * 5 + "2026-03-13,two", "line 7: cups 'two' is not a number"),
        ("date,sleep_hours,hrv\n2026-03-12,7,5,44", "line 2: more cells than headings"),
        ("date,HRV,hrv\n2026-03-12,40,41", "line 1: two columns are named 'hrv'"),
        ('date,hrv,note\n2026-03-12,40,"open\n2026-03-13,41,', "line 2: a quote"),
        ("date,hrv\n", "no figures"),
        ("date,mood\n2026-03-12,7/10", "Write numbers, or yes and no, under mood"),
        ("date,steps,hrv\n2026-03-12,90,40\n\nDate,hrv,steps\n2026-03-13,50,120", "line 4: these headings"),
        ("date,hrv\n2026-03-12,40\n2026-03-13;41", "line 3: separate its cells with ','"),
        ("date,walk\n2026-03-12,5 km\n2026-03-33,6 km", "line 3: '2026-03-33' is not a date"),
        ("date,headache\n,severe\n2026-03-12,mild", "line 2: the date is missing"),
        ("date,hrv\nMarch 10-16 2025,40", "line 2: 'March 10-16 2025' is not a date"),
        ("date,sleep_hours\n2026-03-12,0.3125", "line 2: sleep_hours '0.3125' looks like a share of a day"),
        ("", "no column is headed 'date'"),
        ("date,café\n2026-03-12,1".encode("cp1252"), "save it as 'CSV UTF-8'"),
        ("date,hrv\n2072-03-12,40", "every date lies in the future"),
        pytest.param(CLEAN + " " * MAX_BYTES, "over 5 MB", id="too large"),
    ],
)
def test_a_doubtful_file_is_explained_and_nothing_is_stored(saved, health, content, message):
    with pytest.raises(DaywardError, match=f"^days.csv.*{message}"):
        import_daily_table(saved(content), health)
    assert health.days(EVER) == health.factors(EVER) == {}


def test_a_heading_is_no_metric_if_its_brackets_make_it_another_figure(saved):
    headings = "date,HRV (SDNN),Stress (1-5),Steps (goal),Awake hours (min),Body Battery (0-100)"
    table = read_daily_table(saved(f"{headings}\n2026-03-12,30,4,9000,20,70"))
    assert table.days == {A: {"hrv_sdnn": 30, "body_battery": 70}}
    assert table.factors == {A: {"stress_1_5": 4, "steps_goal": 9000, "awake_hours_min": 20}}


def test_import_says_what_it_did_and_a_second_one_changes_nothing(saved, health):
    path = saved(
        "date,hrv,Late meal,notes\n2026-03-12,44,x,fine\n2026-03-13,45,,\n2027-02-01,,FALSE,\nSum,89,,\n"
    )
    assert import_daily_table(path, health) == (
        "Read 2 days, 2026-03-12 to 2026-03-13: 3 of 3 values new or changed.\n"
        "Health figures: hrv.\nOther things that you track: late meal.\nColumns passed over: notes."
        "\nLines without a date passed over: 5.\nFuture days left out: 1."
    )
    assert "0 of 3 values new" in import_daily_table(path, health)
    assert health.factors(EVER) == {A: {"late_meal": 1}}


@given(st.lists(st.text("0123456789.,:;-+e%h m()'\"/x\n", max_size=8), min_size=3, max_size=3))
def test_any_cells_give_a_table_or_a_one_line_message(tmp_path_factory, cells):
    path = tmp_path_factory.mktemp("table") / "days.csv"
    path.write_text("date;sleep_hours;dose\n2026-03-12;{};{}\n{};7;1".format(*cells))
    try:
        assert all(0 < day["sleep_hours"] <= 24 for day in read_daily_table(path).days.values())
    except DaywardError as error:
        assert "\n" not in str(error)


def test_real_fitbit_histories_read_exactly(test_data, tmp_path):
    with (test_data / "lifesnaps" / "daily.csv").open() as file:
        rows = list(csv.DictReader(file))
    for person in sorted({row["id"] for row in rows}):
        own = [row for row in rows if row["id"] == person]
        path = tmp_path / f"{person}.csv"
        with path.open("w") as file:
            writer = csv.writer(file)
            writer.writerow(["date", "hrv", "resting_hr", "steps", "calories"])
            writer.writerows([r["date"], r["rmssd"], r["resting_hr"], r["steps"], r["calories"]] for r in own)
        days = read_daily_table(path).days
        assert {str(day): values["hrv"] for day, values in days.items() if "hrv" in values} == {
            row["date"]: float(row["rmssd"]) for row in own if float(row["rmssd"] or 0)
        }
