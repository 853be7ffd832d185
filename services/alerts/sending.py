"""How an alert looks and leaves, and what is remembered of each rule and trigger."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from services.alerts.rules import Priority
from services.core import Clock, Database, Trust, literal
from services.core.history import Exchange, History
from services.core.outbox import Button, Message, Outbox
from services.core.scheduler import Occurrence
from services.vault.ai_log import AiLog

USEFUL_FOR = timedelta(hours=12)
ICONS = {Priority.LOW: "🔵", Priority.MEDIUM: "🟠", Priority.HIGH: "🔴"}


@dataclass(frozen=True)
class Alert:
    name: str
    """Of its rule or trigger."""
    title: str
    priority: Priority
    text: str
    """Markdown."""


class Alerts:
    def __init__(self, db: Database, clock: Clock, outbox: Outbox, history: History, ai_log: AiLog) -> None:
        self._db, self._clock = db, clock
        self._outbox, self._history, self._ai_log = outbox, history, ai_log

    def must_keep_quiet(self, occurrence: Occurrence) -> bool:
        """No checks run while quiet, so that an alert sent afterwards is not out of date."""
        return self._outbox.holds_notices and not occurrence.by_hand

    async def send(
        self,
        alerts: Sequence[Alert],
        occurrence: Occurrence,
        remember: Callable[[], None],
        trust: Trust = Trust.OWNER,
        useful_for: timedelta = USEFUL_FOR,
    ) -> None:
        """As one message, if there are any. `remember` shares its transaction, so a kill repeats none."""
        now, message = self._clock.now(), None
        if alerts:
            text = "\n\n".join(map(_worded, alerts))
            key = f"alert:{alerts[0].name}:{occurrence.at.isoformat()}"
            await asyncio.to_thread(self._ai_log.append, key, "Alert", text, now, trust)
            buttons = tuple(
                (Button("Mute" if len(alerts) == 1 else f"Mute: {alert.title}", "mute", alert.name),)
                for alert in alerts
            )
            message = Message(text, buttons, trust, "alert", occurrence.urgency, expires_at=now + useful_for)
        with self._db.transaction():
            remember()
            if message:
                self._outbox.put(message)

    def sent_today(self) -> list[Exchange]:
        """What reached the owner without their asking, the briefing included."""
        since = self._clock.start_of(self._clock.today()).timestamp()
        unasked = "SELECT id FROM history WHERE at >= ? AND turn IS NULL AND summary_from IS NULL ORDER BY id"
        rows = self._db.all(unasked, since)
        return [exchange for row in rows if (exchange := self._history.exchange(row["id"]))]

    def is_muted(self, name: str) -> bool:
        return bool(self._get(name, "muted"))

    def set_muted(self, name: str, muted: bool) -> None:
        self._set(name, "muted", muted)

    def last_seen(self, rule: str) -> date | None:
        day = self._get(rule, "last_seen")
        return date.fromisoformat(day) if day else None

    def set_last_seen(self, rule: str, day: date) -> None:
        self._set(rule, "last_seen", day.isoformat())

    def looked_at(self, trigger: str) -> set[str]:
        return set(json.loads(self._get(trigger, "looked_at") or "[]"))

    def set_looked_at(self, trigger: str, digests: set[str]) -> None:
        self._set(trigger, "looked_at", json.dumps(sorted(digests)))

    def _get(self, name: str, column: str) -> Any:
        return self._db.value(f"SELECT {column} FROM alerts WHERE name = ?", name)

    def _set(self, name: str, column: str, value: object) -> None:
        self._db.execute(
            f"INSERT INTO alerts (name, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2",
            name,
            value,
        )


def _worded(alert: Alert) -> str:
    return f"{ICONS[alert.priority]} **{literal(alert.title)}** · {alert.priority} priority\n{alert.text}"
