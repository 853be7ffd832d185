"""Lives the week of week.yaml through the real bot, and prints every message, to be read by a person.

Run: python -m benchmarks.week FOLDER, with influxd on PATH and a model in the LLM_ settings. The owner is the
demo's made-up person. Their vault and data stay in FOLDER, with the pictures that the bot sent.
"""

import csv
import os
import sqlite3
import sys
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import yaml

from services.demo.year import made_up_runs, write_made_up_year
from tests.support.driven_bot import DrivenBot
from tests.support.fake_telegram import FakeTelegram
from tests.support.influx import GarminDatabase, running_influxd

WEEK = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
ZONE = ZoneInfo("Europe/Warsaw")
TIMEOUT = 1800
BUSY = """SELECT EXISTS (SELECT 1 FROM inbox WHERE state != 'done')
              OR EXISTS (SELECT 1 FROM jobs WHERE due_at <= ?)"""


class Week:
    def __init__(self, bot, telegram, influx):
        self.bot, self.telegram, self.influx = bot, telegram, influx
        self.shown, self.latest, self.recordings, self.figures = {}, None, {}, {}

    def furnish(self):
        """The year before is in the vault and two tables. The week's nights come from the watch."""
        folder, first = self.bot.folder, min(WEEK)
        write_made_up_year(self.bot.vault, folder / "health.csv", folder / "calendar.ics", max(WEEK))
        for day in WEEK:
            (self.bot.vault / "Daily" / f"{day}.md").unlink(missing_ok=True)
        lines = (folder / "health.csv").read_text().splitlines(keepends=True)
        self.figures = {row["date"]: row for row in csv.DictReader(lines)}
        (folder / "health.csv").write_text(lines[0] + "".join(x for x in lines[1:] if x < str(first)))
        runs = [
            f"{run.start:%F %T},run,{run.minutes:.0f},{1000 * run.figures['distance_km']:.0f}\n"
            for run in made_up_runs(self.bot.vault, ZONE)
        ]
        (folder / "runs.csv").write_text("start,kind,minutes,distance_m\n" + "".join(runs))

    def record_voice_notes(self):
        for text in (step["speak"] for steps in WEEK.values() for step in steps if "speak" in step):
            voice = self.telegram.ask(f"/speak {text}", lambda sent: "voice" in sent.params, TIMEOUT)
            self.recordings[text] = voice.params["voice"]
        self.telegram.ask("/new")
        self.shown = {
            sent.message_id: _appearance(sent) for sent in self.telegram.sent if "voice" in sent.params
        }

    def sync_watch(self, day):
        night, before = self.figures[str(day)], self.figures[str(day - timedelta(days=1))]
        figures = {name: round(float(night[name])) for name in ("hrv", "resting_hr", "sleep_score")}
        self.influx.write_night(
            day, hours=float(night["sleep_hours"]), score=figures.pop("sleep_score"), **figures
        )
        totals = {name: round(float(before[name])) for name in ("steps", "stress", "body_battery")}
        self.influx.write_day(day - timedelta(days=1), battery=totals.pop("body_battery"), **totals)
        self.influx.write_sync(self.bot.now())

    def settle(self):
        """Waits until the bot has nothing to do, then prints what is new or changed in the chat."""
        with closing(sqlite3.connect(self.bot.home / "dayward.db")) as db:
            while True:
                calls = len(self.telegram.calls)
                time.sleep(0.4)
                busy = (
                    self.telegram.unconfirmed or db.execute(BUSY, [self.bot.now().timestamp()]).fetchone()[0]
                )
                if not busy and calls == len(self.telegram.calls):
                    break
        for sent in self.telegram.sent:
            if self.shown.get(sent.message_id) != _appearance(sent):
                self.log("bot edits" if sent.message_id in self.shown else "bot", _appearance(sent))
                self.shown[sent.message_id] = _appearance(sent)
                if "photo" in sent.params:
                    (self.bot.folder / f"{sent.message_id}.png").write_bytes(sent.params["photo"])

    def log(self, who, text):
        print(f"── {self.bot.now().astimezone(ZONE):%a %d %H:%M} {who}\n{text}", flush=True)

    def act(self, kind, value):
        self.log(f"OWNER ({kind})", value)
        now = self.bot.now()
        match kind:
            case "say":
                self.latest = self.telegram.say(value, date=now)
            case "edit":
                self.telegram.edit(self.latest, text=value, edit_date=int(now.timestamp()))
            case "forward":
                origin = {"type": "hidden_user", "date": int(now.timestamp()), "sender_user_name": "Anna"}
                self.telegram.say(value, date=now, forward_origin=origin)
            case "speak":
                self.telegram.send_media("voice", self.recordings[value], date=now)
            case "send":
                data = (self.bot.folder / value).read_bytes()
                self.telegram.send_media("document", data, file_name=value, date=now)
            case "tap":
                offered = [
                    (sent, label) for sent in self.telegram.sent for label in sent.buttons if value in label
                ]
                self.telegram.tap(*offered[-1]) if offered else self.log("no such button", value)

    def live(self):
        self.furnish()
        self.bot.go_to(_moment(min(WEEK), "18:55"))
        self.bot.start()
        self.record_voice_notes()
        for day, steps in WEEK.items():
            hours = [{"at": f"{hour:02}:00"} for hour in range(24) if hour >= 19 or day != min(WEEK)]
            for step in sorted(hours + steps, key=lambda step: step["at"]):
                self.bot.go_to(max(_moment(day, step["at"]), self.bot.now()))
                if step == {"at": "06:00"}:
                    self.sync_watch(day)
                for kind in step.keys() - {"at"}:
                    self.act(kind, step[kind])
                self.settle()


def _moment(day, wall):
    return datetime.fromisoformat(f"{day}T{wall}:01").replace(tzinfo=ZONE)


def _appearance(sent):
    file = "" if sent.method == "sendMessage" else f"({sent.method} {sent.message_id}) "
    return file + sent.text + "".join(f" [{label}]" for label in sent.buttons)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    folder.mkdir()
    settings = {name: value for name, value in os.environ.items() if name.startswith("LLM_")}
    settings |= {"CALENDARS": str(folder / "calendar.ics"), "TIMEZONE": ZONE.key}
    defaults = dict.fromkeys(("QUIET_HOURS", "EMBEDDING_MODEL", "WHISPER_MODEL"), "")
    with running_influxd(folder) as url, FakeTelegram() as telegram:
        influx = GarminDatabase(url, ZONE.key)
        with DrivenBot(folder, telegram, **defaults, **settings, **influx.env) as bot:
            Week(bot, telegram, influx).live()
