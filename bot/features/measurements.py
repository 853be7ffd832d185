"""Measurements with units, such as a blood pressure or a lab result."""

import re

from assistant.tools.measurements import MeasurementTools
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from services.core import short_date
from services.core.days import Look, day_phrase, read_day
from services.core.outbox import Button, Message
from services.factors.roles import RoleStore
from services.health.history import HealthHistory
from services.measurements.log import MeasurementLog

MAX_LISTED = 30
HOW = (
    "Add one with `/measure blood pressure 120/80`, or several with"
    " `/measure yesterday: weight 80 kg; ferritin 45 ng/mL`. You can also send a lab report."
)


def _split_off_day(text: str) -> tuple[str, str]:
    """The day stands before a colon at the start, or at the end."""
    head, colon, rest = text.partition(":")
    if colon and day_phrase(head.strip()):
        return rest, head.strip()
    for space in list(re.finditer(r"\s+", text))[-5:]:
        head, rest = text[: space.start()], text[space.end() :]
        if re.search(r"[\s:=]-?\d", head) and re.search(r"[^\W\d]{3}|\d{4}-", rest) and day_phrase(rest):
            return head, rest
    return text, ""


def setup(core: Core, health: HealthHistory, roles: RoleStore) -> Feature:
    log = MeasurementLog(health, roles, core.db, core.clock)

    def measure(call: Invocation) -> Message | str:
        if not call.text:
            latest = [
                f"- {it.describe()}, {short_date(day, weekday=False, year=True)}" for day, it in log.latest()
            ]
            return "\n".join([*latest[:MAX_LISTED], "", HOW]).strip()
        text, when = _split_off_day(call.text)
        today = core.clock.local(call.sent_at).date()
        day = read_day(when, today, Look.BACK) if when else today
        texts = [part for part in re.split(r"[;\n]|, ", text) if part.strip()]
        receipt = log.add(call.key, day, log.resolve(texts, day))
        return Message(receipt, ((Button("Undo", "unmeasure", call.key),),), label="log entry")

    def undo(call: Invocation) -> Message:
        return Message(f"↩️ {log.remove(call.text)}", label="undo")

    return Feature(
        purpose=Purpose.LOGGING,
        skills=[MeasurementTools(log, core.clock).skill()],
        commands=[
            Command("measure", "Log a weight, blood pressure or lab result", measure, takes_text=True),
            Tap("unmeasure", undo, once=True),
        ],
        day=[log.day_source()],
        factor_sources=[log.factor_source()],
    )
