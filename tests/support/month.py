"""An owner's days against the real process, with faults, judged by what reaches the chat and the vault."""

import random
import re
import resource
import sqlite3
import time
from collections import Counter
from contextlib import closing, contextmanager
from datetime import date, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import psutil

from tests.support.damage import zero_page
from tests.support.driven_bot import DrivenBot
from tests.support.fake_model import FakeModel, Reply
from tests.support.fake_telegram import FakeTelegram
from tests.support.in_process import saves_each_message, says_the_least
from tests.support.two_clones import Clones, git, write

HOME, AWAY = ZoneInfo("Europe/Warsaw"), ZoneInfo("Asia/Tokyo")
CLOCK_CHANGE = date(2027, 3, 28)
TIMEOUT = 90
SPOKEN = "capital letter"
FAULTS = ("model_down", "model_429", "telegram_down", "telegram_429", "disk_full", "killed")
STORAGE_FAULTS = ("damaged_page", "restored", "vault_unmounted", "clock_ahead")


class Life:
    def __init__(self, bot, telegram, model, influx, recording, seed):
        self.bot, self.telegram, self.model, self.influx = bot, telegram, model, influx
        self.recording, self.chance = recording, random.Random(seed)
        self.clones = Clones(bot.folder, SimpleNamespace(vault=bot.vault))
        write(self.clones.laptop, {".git/info/attributes": "*.md merge=union\n"})
        self.clones.on_laptop({"Ideas.md": "# Ideas\n"})
        self.zone, self.model_status = HOME, None
        self.written, self.spoken, self.nights, self.faults, self.samples = {}, [], {}, Counter(), []
        self.arrived = {}
        model.respond = self._respond
        telegram.on_call = self._note_arrival

    def _respond(self, request):
        if self.model_status:
            return Reply(status=self.model_status)
        if "log_daily_note" in request.tool_names:
            return saves_each_message(request)
        return says_the_least(request)

    def _note_arrival(self, method, params):
        if method == "sendMessage":
            self.arrived[self.telegram.sent[-1].message_id] = self.bot.now().astimezone(self.zone)

    def at(self, day, wall):
        moment = datetime.fromisoformat(f"{day}T{wall}").replace(tzinfo=self.zone)
        self.bot.go_to(max(moment, self.bot.now()))

    def say(self, text):
        self.telegram.say(text, date=self.bot.now())

    def ask(self, text, answer):
        return self.telegram.ask(text, answer, TIMEOUT, date=self.bot.now())

    def expect(self, text):
        self.telegram.wait_for(text, TIMEOUT)

    def entry(self, day):
        self.written[text := f"Entry {len(self.written):04}."] = day
        return text

    def settle(self):
        """Until no job is due."""
        with closing(sqlite3.connect(self.bot.home / "dayward.db")) as db:

            def is_idle():
                return (
                    db.execute("SELECT min(due_at) FROM jobs").fetchone()[0] or 0
                ) > self.bot.now().timestamp()

            self.telegram.wait_until(is_idle, TIMEOUT, "the jobs")

    def morning(self, day, wears_watch):
        self.nights[day] = self.chance.randrange(50, 60) if wears_watch else None
        if wears_watch:
            self.influx.zone = self.zone.key
            self.influx.write_night(day, hrv=self.nights[day])
        for wall in ("03:55", "07:00:01", "09:01"):
            self.at(day, wall)
            self.settle()
        self.expect(f"Morning briefing, {day:%A} {day.day} {day:%B}")

    def speak(self, day):
        after = len(self.telegram.sent)
        self.spoken.append(day)
        self.telegram.send_media("voice", self.recording, date=self.bot.now())
        self.telegram.wait_for("Noted", 500, after)

    def on_laptop(self, day):
        path = self.clones.laptop / f"{day}.md"
        self.clones.on_laptop(
            {path.name: f"{path.read_text() if path.exists() else ''}\n{self.entry(day)}\n"}
        )

    def midday(self, day, fault):
        self.at(day, "12:10")
        self.faults[fault] += 1
        with getattr(self, fault)(day):
            self.say(text := self.entry(day))
        self.telegram.wait_until(lambda: text in self.bot.notes(), TIMEOUT, text)
        self.ask(text := self.entry(day), text)

    @contextmanager
    def nothing(self, day):
        yield

    @contextmanager
    def model_down(self, day, status=503):
        self.model_status, after = status, len(self.telegram.sent)
        yield
        self.telegram.wait_for("/retry", TIMEOUT, after)
        for wall in ("13:10", "14:10"):
            self.at(day, wall)
            self.settle()
        self.model_status = None

    def model_429(self, day):
        return self.model_down(day, 429)

    @contextmanager
    def telegram_down(self, day):
        self.telegram.stop()
        yield
        self.at(day, "15:10")
        time.sleep(1.5)
        self.telegram.start()

    @contextmanager
    def telegram_429(self, day):
        self.telegram.fail("sendMessage", 429, "Too Many Requests", times=2, retry_after=1)
        yield

    @contextmanager
    def disk_full(self, day):
        """Every write fails as it does on a full disk, though with EFBIG."""
        after, pid, no_limit = len(self.telegram.sent), self.bot.process.pid, resource.RLIM_INFINITY
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, no_limit))
        yield
        self.telegram.wait_for("disk is full", TIMEOUT, after)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (no_limit, no_limit))

    @contextmanager
    def killed(self, day):
        yield
        time.sleep(self.chance.uniform(0, 0.04))
        self.bot.kill()
        self.at(day, "13:10")
        self.bot.start()

    @contextmanager
    def damaged_page(self, day):
        after = len(self.telegram.sent)
        self.bot.kill()
        zero_page(self.bot.home / "dayward.db", "history")
        self.bot.start()
        notice = self.telegram.wait_for("database is damaged", TIMEOUT, after)
        yield
        self.telegram.wait_for("Kept.", TIMEOUT, after)
        self.telegram.tap(notice, "Repair")
        self.telegram.wait_for("is repaired. ", TIMEOUT, after)

    @contextmanager
    def restored(self, day):
        after = len(self.telegram.sent)
        yield
        self.telegram.wait_for("Noted", TIMEOUT, after)
        self.bot.run("restore", self.bot.home / "backups" / f"nightly-{day}.zip")
        self.telegram.wait_for("that you restored", TIMEOUT, after)

    @contextmanager
    def vault_unmounted(self, day):
        after, disk = len(self.telegram.sent), self.bot.vault.rename(self.bot.folder / "disk")
        self.bot.vault.mkdir()
        yield
        self.telegram.wait_for("Kept for", TIMEOUT, after)
        self.bot.vault.rmdir()  # fails if anything was written into the mount point
        disk.rename(self.bot.vault)
        self.at(day, "13:10")

    @contextmanager
    def clock_ahead(self, day):
        """By a year, for a few seconds."""
        self.settle()
        after, right = len(self.telegram.sent), self.bot.now()
        self.bot.go_to(right + timedelta(days=365))
        self.telegram.wait_for("Evening pill", TIMEOUT, after)
        time.sleep(3)
        self.bot.go_to(right)
        self.telegram.wait_for("365 days ahead", TIMEOUT, after)
        yield

    def evening(self, day):
        self.at(day, "21:00:01")
        self.telegram.wait_until(lambda: self._pills()[day], TIMEOUT, "the reminder")
        self.at(day, "23:59:20")
        self.ask(text := self.entry(day), text)
        self.settle()
        process = psutil.Process(self.bot.process.pid)
        self.samples.append((process.pid, process.memory_info().rss / 2**20, process.num_fds()))

    def travel(self, zone):
        self.ask(f"/timezone {zone.key}", zone.key)
        self.zone = zone

    def _first_sends(self, words):
        return [sent for sent in self.telegram.sent if words in sent.text and not sent.text.startswith("↻")]

    def _pills(self):
        due = [sent for sent in self._first_sends("Evening pill") if "Done" in sent.buttons]
        return Counter(self.arrived[sent.message_id].date() for sent in due)

    def verdict(self):
        """Each count should be zero."""
        self.clones.on_laptop({})
        self.bot.run("jobs", "vault_sync")
        git(self.clones.laptop, "pull", "--no-rebase", "origin", "main")
        notes = {path.stem: path.read_text() for path in self.clones.laptop.glob("????-??-??.md")}
        whole, pills = "".join(notes.values()), self._pills()
        briefings = {
            day: [sent.text for sent in self._first_sends(f"briefing, {day:%A} {day.day} {day:%B}")]
            for day in self.nights
        }

        def shows_its_night(day):
            text, hrv = briefings[day][0], self.nights[day]
            return f"HRV {hrv} ms" in text and "not arrived" not in text if hrv else "not arrived" in text

        spoken = {name: text.count(SPOKEN) for name, text in notes.items() if SPOKEN in text}
        warnings = Counter(
            (self.arrived[sent.message_id].date(), sent.text) for sent in self._first_sends("⚠️")
        )
        return {
            "entries lost": sum(text not in whole for text in self.written),
            "entries doubled": sum(whole.count(text) > 1 for text in self.written),
            "entries misdated": sum(
                text not in notes.get(str(day), "") for text, day in self.written.items()
            ),
            "voice notes wrong": len(spoken.items() ^ {(str(day), 1) for day in self.spoken}),
            "conflict markers": len(re.findall("(?m)^(<<<<<<<|>>>>>>>)", whole)),
            "days without exactly one briefing": sum(len(texts) != 1 for texts in briefings.values()),
            "briefings with a wrong night": sum(not shows_its_night(day) for day in self.nights),
            "days without their reminder": sum(not pills[day] for day in self.nights),
            "reminders doubled": sum(count - 1 for count in pills.values()),
            "warnings repeated": sum(count - 1 for count in warnings.values()),
            "full disks not told once": abs(
                len(self._first_sends("disk is full")) - self.faults["disk_full"]
            ),
        }


@contextmanager
def live(folder, influx, recording, days, seed, faults=FAULTS + STORAGE_FAULTS):
    """The clock changes in the middle of the days, and a journey and a night without the watch follow."""
    first = CLOCK_CHANGE - timedelta(days=days // 2 - 1)
    away, back = days // 2 - 1, days // 2 + days // 6
    with (
        FakeTelegram() as telegram,
        FakeModel() as model,
        DrivenBot(folder, telegram, model, QUIET_HOURS="22:00-07:00", **influx.env) as bot,
    ):
        life = Life(bot, telegram, model, influx, recording, seed)
        # The faults that restart the process come first, so that its memory can be watched for weeks.
        rest = life.chance.choices([*FAULTS[:4], "nothing"], k=days)
        faults = [*life.chance.sample(faults, len(faults)), "killed", "killed", *rest]
        bot.go_to(datetime.fromisoformat(f"{first - timedelta(days=1)}T22:30").replace(tzinfo=HOME))
        bot.start()
        life.ask("/remind every day at 21:00: Evening pill", "21:00")
        life.settle()
        for number in range(days):
            day = first + timedelta(days=number)
            life.morning(day, wears_watch=number != away + 1)
            life.on_laptop(day)
            if number % 5 == 0:
                life.speak(day)
            life.midday(day, faults[number])
            life.evening(day)
            if number in (away, back):
                life.travel(AWAY if number == away else HOME)
        yield life
