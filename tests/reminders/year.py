"""A year of reminders through the real application, judged by a calendar that shares no code with it."""

import random
import re
from calendar import monthrange
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from tests.support.driven_time import DrivenTime
from tests.support.in_process import Owner, shown

HOME, FIRST_DAY, DAYS = ZoneInfo("Europe/Warsaw"), date(2027, 1, 1), 365
ROUTINES = {
    "every day at 07:15": (time(7, 15), lambda day: True),
    "every day at 02:30": (time(2, 30), lambda day: True),
    "every day at 21:00": (time(21), lambda day: True),
    "every weekday 23:45": (time(23, 45), lambda day: day.weekday() < 5),
    "every Sunday at 00:15": (time(0, 15), lambda day: day.weekday() == 6),
    "monthly on the 31st at 10:00": (time(10), lambda day: day.day == monthrange(day.year, day.month)[1]),
}


def at(day, wall, zone):
    return datetime.combine(day, wall, zone).astimezone(UTC)


class Year:
    def __init__(self, folder, seed, singles):
        self.chance = chance = random.Random(seed)
        self.start = at(FIRST_DAY, time(0), HOME)
        self.end = self.start + timedelta(days=DAYS)
        self.owner = Owner(folder, DrivenTime(self.start))
        self.moves = []
        for zone, earliest in (("Asia/Tokyo", 100), ("America/Los_Angeles", 190)):
            leaving = self.moment(earliest, earliest + 60)
            self.moves += [(leaving, ZoneInfo(zone)), (leaving + timedelta(chance.uniform(3, 20)), HOME)]
        self.single_times = sorted(self.moment(1, DAYS - 10) for _ in range(singles))
        downs = (self.moment(1, DAYS - 10) for _ in range(40))
        spans = [(down, down + timedelta(hours=chance.choice((0.1, 1, 7, 30, 80)))) for down in downs]
        acts = [moment for moment, _ in self.moves] + self.single_times
        self.downtimes = [(down, up) for down, up in spans if not any(down <= act <= up for act in acts)]
        self.expected = {name: list(self.routine(*rule)) for name, rule in ROUTINES.items()}
        self.received = {}

    def moment(self, first_day, last_day):
        return self.start + timedelta(minutes=self.chance.randrange(first_day * 1440, last_day * 1440))

    def routine(self, wall, falls_on):
        """On each day, the first moment at which the owner's clock shows that time or a later one."""
        stays = [(self.start, HOME), *self.moves]
        ends = [since for since, _ in self.moves] + [self.end]
        for day in filter(falls_on, (FIRST_DAY + timedelta(offset) for offset in range(DAYS))):
            moments = (max(since, at(day, wall, zone)) for since, zone in stays)
            yield next(moment for moment, end in zip(moments, ends, strict=True) if moment < end)

    def when_up(self, moment):
        while ups := [up for down, up in self.downtimes if down <= moment < up]:
            moment = max(ups)
        return moment

    async def set_single(self, number, now):
        zone = [HOME, *(zone for since, zone in self.moves if since <= now)][-1]
        if number % 2:
            hours = self.chance.randint(1, 200)
            when, due = f"in {hours} hours", now + timedelta(hours=hours)
        else:
            day = now.astimezone(zone).date() + timedelta(self.chance.randint(1, 120))
            wall = time(self.chance.randint(4, 23), self.chance.randrange(60))
            when, due = f"{day.day} {day:%B} at {wall:%H:%M}", at(day, wall, zone)
        self.expected[f"single {number}"] = [due] * (due < self.end)
        await self.owner.command(f"/remind {when}: single {number}")

    async def live(self):
        for name in ROUTINES:
            await self.owner.command(f"/remind {name}: {name}")
        moves, singles = dict(self.moves), {moment: n for n, moment in enumerate(self.single_times)}
        restarts = {self.when_up(down) for down, _ in self.downtimes}
        # It looks a second before every moment that matters too, so that an early message would show.
        moments = {*moves, *singles, *restarts, *(due for dues in self.expected.values() for due in dues)}
        while moments:
            moments.remove(now := min(moments))
            if self.when_up(now) != now:
                continue
            if now in restarts:
                self.owner.restart()
            else:
                await self.look(now - timedelta(seconds=1))
            self.owner.time.set(now)
            if now in moves:
                await self.owner.command(f"/timezone {moves[now].key}")
            if now in singles:
                await self.set_single(singles[now], now)
                moments.update(self.expected[f"single {singles[now]}"])
            await self.look(now)

    async def look(self, now):
        self.owner.time.set(now)
        while await self.owner.app.reminder_delivery.send_next():
            pass
        for message in self.owner.delivered():
            name, _, remark = shown(message).removeprefix("⏰ ").partition("\n")
            earlier = re.search(r"stands for (\d+|an) earlier", remark)
            count = 1 + (int(earlier[1].replace("an", "1")) if earlier else 0)
            self.received.setdefault(name, []).append((now, count, " late" in remark))

    def verdict(self):
        counts = Counter(missed=0, doubled=0, mistimed=0, wrongly_marked=0)
        for name, dues in self.expected.items():
            messages = self.received.get(name, [])
            arrivals = [now for now, count, _ in messages for _ in range(count)]
            counts["occurrences"] += len(dues)
            counts["missed"] += max(0, len(dues) - len(arrivals))
            counts["doubled"] += max(0, len(arrivals) - len(dues))
            counts["mistimed"] += sum(
                self.when_up(due) != now for due, now in zip(dues, arrivals, strict=False)
            )
            counts["in_downtime"] += sum(self.when_up(due) != due for due in dues)
            for now, _, marked in messages:
                latest = max((due for due in dues if due <= now), default=now)
                # Flying east can carry the owner past a routine's time, which also makes it late.
                if latest not in dict(self.moves):
                    counts["wrongly_marked"] += marked != (now - latest > timedelta(minutes=1))
        return counts


async def simulate(folder, seed, singles=100):
    year = Year(folder, seed, singles)
    await year.live()
    return year.verdict()
