"""Time and memory of `dayward import`, as a whole process, on ten made-up years in each format.

Run: python -m benchmarks.imports [NAME...]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from datetime import date, datetime, timedelta
from itertools import batched
from pathlib import Path
from time import perf_counter

DAYS = [date(2016, 1, 1) + timedelta(days=number) for number in range(3653)]
DAY = timedelta(days=1)
CYCLE = "Cycle start time,Cycle end time,Cycle timezone"
rand = random.Random(1).randint


def table(header, row, days=DAYS):
    return "\n".join([header, *map(row, days)]) + "\n"


def numbers(count, low, high):
    return ",".join(str(rand(low, high)) for _ in range(count))


def daily_table():
    header = "date,sleep_score,hrv,resting_hr,stress,steps," + ",".join(f"habit_{it}" for it in range(20))
    yield (
        "days.csv",
        table(header, lambda day: f"{day},{numbers(4, 40, 90)},{rand(1, 20_000)},{numbers(20, 0, 1)}"),
    )


def workout_table():
    header = "start,kind,minutes,distance_m,avg_hr,ascent_m,calories"
    yield "workouts.csv", table(header, lambda day: f"{day} 07:00,Run,{numbers(5, 60, 170)}")


def oura():
    header = (
        "date,Sleep Score,Average HRV,Average Resting Heart Rate,Lowest Resting Heart Rate,Readiness Score,"
        "Activity Score,Total Sleep Duration,REM Sleep Duration,Light Sleep Duration,Deep Sleep Duration,"
        "Awake Time,Steps,Activity Burn,Total Burn,Bedtime Start,"
        + ",".join(f"Score {it}" for it in range(36))
    )

    def row(day):
        figures = f"{numbers(6, 40, 90)},{numbers(8, 900, 30_000)}"
        return f"{day},{figures},{day - DAY}T23:10:00+01:00,{numbers(36, 1, 99)}"

    yield "trends.csv", table(header, row)


def whoop():
    def cycle(day):
        return f"{day - DAY} 23:10:00,{day} 23:10:00,UTC+01:00"

    def night(day):
        return f"{cycle(day)},{day - DAY} 23:10:00,{day} 07:00:00,{numbers(5, 30, 480)}"

    def answers(day):
        return "\n".join(f"{cycle(day)},Habit {it}?,{('true', 'false')[rand(0, 1)]}," for it in range(15))

    sleep = (
        f"{CYCLE},Sleep onset,Wake onset,Asleep duration (min),Light sleep duration (min),"
        "Deep (SWS) duration (min),REM duration (min),Awake duration (min)"
    )
    more = "Recovery score %,Resting heart rate (bpm),Heart rate variability (ms),Day Strain,Blood oxygen %"
    yield "cycles.csv", table(f"{sleep},{more}", lambda day: f"{night(day)},{numbers(5, 40, 90)}")
    yield "sleeps.csv", table(f"{sleep},Nap", lambda day: f"{night(day)},false")
    yield "journal_entries.csv", table(f"{CYCLE},Question text,Answered yes,Notes", answers)
    header = f"{CYCLE},Workout start time,Workout end time,Activity name,Average HR (bpm)"
    yield "workouts.csv", table(header, lambda day: f"{cycle(day)},{day} 18:00:00,{day} 19:00:00,Running,140")


def fitbit():
    """With steps for each of 12 hours' minutes, and a file of HRV for each day, as Takeout has them."""
    header = "sleep_log_entry_id,timestamp,overall_score,deep_sleep_in_minutes,resting_heart_rate"
    yield "sleep_score.csv", table(header, lambda day: f"1,{day}T07:00:00Z,{numbers(3, 50, 90)}")
    for day in DAYS:
        yield f"hrv/{day}.csv", f"timestamp,rmssd,nremhr,entropy\n{day}T00:00:00,{numbers(3, 30, 60)}\n"
        yield f"heart_rate-{day}.json", '[{"dateTime": "01/01/16 00:00:05", "value": {"bpm": 70}}]'
    minutes = [f"{hour:02}:{minute:02}:00" for hour in range(8, 20) for minute in range(60)]
    for month in batched(DAYS, 30, strict=False):
        dates = [f"{day:%m/%d/%y}" for day in month]
        steps = [
            {"dateTime": f"{day} {at}", "value": str(max(rand(-90, 60), 0))}
            for day in dates
            for at in minutes
        ]
        yield f"steps-{month[0]}.json", json.dumps(steps)
        levels = {
            "summary": {it: {"minutes": 90} for it in ("deep", "light", "rem")},
            "data": [{"seconds": 30}] * 40,
        }
        nights = [
            {
                "dateOfSleep": str(day),
                "startTime": f"{day - DAY}T23:00",
                "endTime": f"{day}T07:00",
                "levels": levels,
            }
            | {"minutesAsleep": rand(300, 450), "minutesAwake": 30}
            for day in month
        ]
        yield f"sleep-{month[0]}.json", json.dumps(nights)


def garmin_reports():
    header = "Activity Type,Date,Title,Distance,Calories,Time,Avg HR,Total Ascent"
    yield (
        "Activities.csv",
        table(header, lambda day: f"Running,{day} 07:00:00,Run,5.25,400,00:{rand(20, 59)}:00,140,30"),
    )
    header = "Sleep Score 4 Weeks,Score,Resting Heart Rate,Body Battery,HRV Status,Duration,Bedtime"
    for month in batched(DAYS, 28, strict=False):
        yield (
            f"{month[0]}.csv",
            table(header, lambda day: f"{day},{numbers(4, 40, 90)},7h 5min,11:00 PM", month),
        )


def garmin_account():
    for part in batched(DAYS, 100, strict=False):
        totals = [
            {"calendarDate": str(day), "wellnessStartTimeGmt": f"{day - DAY}T23:00:00.0"}
            | {"totalSteps": rand(1, 20_000), "currentDayRestingHeartRate": rand(45, 60)}
            for day in part
        ]
        yield f"UDSFile_{part[0]}.json", json.dumps(totals)
        nights = [
            {"calendarDate": str(day), "sleepStartTimestampGMT": f"{day - DAY}T22:00:00.0"}
            | {"sleepEndTimestampGMT": f"{day}T06:00:00.0"}
            | {f"{stage}SleepSeconds": rand(4000, 9000) for stage in ("deep", "light", "rem")}
            for day in part
        ]
        yield f"{part[0]}_sleepData.json", json.dumps(nights)


def apple_health():
    """110 records a day. An export that holds every heartbeat of workouts is many times as large."""

    def record(kind, at, minutes, value):
        times = f'startDate="{at} +0100" endDate="{at + timedelta(minutes=minutes)} +0100"'
        return f'<Record type="HK{kind}" sourceName="Watch" {times} value="{value}"/>'

    kinds = [
        ("QuantityTypeIdentifierHeartRate", 72, 20, lambda: rand(50, 120)),
        ("QuantityTypeIdentifierStepCount", 24, 60, lambda: rand(1, 900)),
        ("CategoryTypeIdentifierSleepAnalysis", 14, 30, lambda: "HKCategoryValueSleepAnalysisAsleepCore"),
    ]
    records = (
        record(kind, datetime.fromisoformat(str(day)) + timedelta(minutes=step * number), step, value())
        for kind, count, step, value in kinds
        for day in DAYS
        for number in range(count)
    )
    yield "export.xml", "\n".join(["<HealthData>", *records, "</HealthData>"])


SENTENCE = "A walk by the river, and then dinner with friends. "


def daylio():
    """Two entries a day, out of 60 activities, and a note on each day."""

    def entries(day):
        done = (" | ".join(f"activity {rand(1, 60)}" for _ in range(6)) for _ in range(2))
        return "{0},,,9:00 pm,good,{2},,{1}\n{0},,,8:00 am,meh,{3},,".format(day, f'"{SENTENCE * 5}"', *done)

    yield "daylio_export.csv", table("full_date,date,weekday,time,mood,activities,note_title,note", entries)


def bearable():
    """20 rows a day, and a note on each day."""

    def rows(day):
        parts = ("pre", "am", "mid", "pm")
        found = [f"{part},Symptom,{rand(1, 4)},Pain {rand(1, 15)} (Mild)," for part in parts * 3]
        found += [f"{hour}:00,{it},{rand(1, 5)},," for hour in (9, 20) for it in ("Mood", "Energy")]
        found += [",Lifestyle,,Caffeine - Little | Walk,", "8:00,Meds/Supplements,200,Magnesium (mg),"]
        found += [",Sleep,7:30,,", f'21:00,Gratitudes,,"{SENTENCE}",']
        return "\n".join(f"{day.day}th {day:%b %Y},,{row}" for row in found)

    yield "bearable.csv", table("date,weekday,time of day,category,rating/amount,detail,notes", rows)


def loop():
    def row(day):
        return f"{day},{''.join(('YES_MANUAL,', 'NO,')[rand(0, 1)] for _ in range(20))}{rand(1, 9)}000,"

    yield "Checkmarks.csv", table("Date," + "".join(f"Habit {it}," for it in range(21)), row, DAYS[::-1])


def day_one():
    """Two entries a day, of 200 words each."""
    text = SENTENCE.replace(".", "\\.") * 20
    entries = [
        {"creationDate": f"{day}T{hour}:00:00Z", "timeZone": "Europe/Berlin", "text": text, "richText": text}
        for day in DAYS
        for hour in (10, 19)
    ]
    yield "Journal.json", json.dumps({"metadata": {"version": "1.0"}, "entries": entries})


def auto_export():
    """Steps, heart rate and HRV by the hour, nights, and a workout a day."""

    def hourly(name, key):
        hours = (f"{day} {hour:02}:00:00 +0100" for day in DAYS for hour in range(24))
        return {"name": name, "data": [{"date": at, key: rand(40, 120)} for at in hours]}

    nights = [
        {"sleepStart": f"{day - DAY} 23:00:00 +0100", "sleepEnd": f"{day} 07:00:00 +0100", "totalSleep": 7.5}
        for day in DAYS
    ]
    metrics = [
        hourly("step_count", "qty"),
        hourly("heart_rate", "Avg"),
        hourly("heart_rate_variability", "qty"),
    ]
    metrics.append({"name": "sleep_analysis", "units": "hr", "data": nights})
    workouts = [{"name": "Run", "start": f"{day} 18:00:00 +0100", "duration": 1800} for day in DAYS]
    yield "export.json", json.dumps({"data": {"metrics": metrics, "workouts": workouts}})


FORMATS = (daily_table, workout_table, oura, whoop, fitbit, garmin_reports, garmin_account, apple_health)
FORMATS += (auto_export, daylio, bearable, loop, day_one)


def dayward(home, *arguments):
    settings = {"DAYWARD_HOME": str(home), "TIMEZONE": "Europe/Warsaw", "EMBEDDING_MODEL": "off"}
    started, command = perf_counter(), [Path(sys.executable).with_name("dayward"), *arguments]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    _, status, usage = os.wait4(subprocess.Popen(command, env=settings, **quiet).pid, 0)
    assert status == 0, arguments
    mebibytes = usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    cpu = usage.ru_utime + usage.ru_stime
    return f"{cpu:4.1f} s CPU, {perf_counter() - started:4.1f} s, {mebibytes:3.0f} MiB"


def main():
    for files in FORMATS:
        if sys.argv[1:] and files.__name__ not in sys.argv[1:]:
            continue
        with tempfile.TemporaryDirectory() as folder:
            path, home = Path(folder, "export.zip"), Path(folder, "home")
            # In a child, as a process starts with its parent's peak of memory.
            if not (child := os.fork()):
                with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    for name, text in files():
                        archive.writestr(name, text)
                os._exit(0)
            os.waitpid(child, 0)
            imported = dayward(home, "import", path, "--answer", "distance=km")
            print(
                f"{files.__name__:15} {imported} | undo {dayward(home, 'imports', '--undo', '1')}", flush=True
            )


if __name__ == "__main__":
    main()
