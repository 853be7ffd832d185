import asyncio
import zlib

from bot.command import Command, Tap
from services.charts.drawing import try_to_draw
from services.core import Clock
from services.core.factor_source import spoken
from services.core.outbox import Button, Message
from services.health.figures import describe_day
from services.health.metrics import METRICS
from services.insights.results import Finding, Nightly
from services.insights.service import Insights
from services.insights.wording import CAUTION, days_behind, entry, report_text

MOST_BUTTONS = 12


def _key(finding: Finding) -> str:
    """Short enough for a button, however long the factor's name."""
    return f"{zlib.crc32(finding.factor.encode()):x} {finding.metric} {finding.lag}"


def _list(nightly: Nightly, clock: Clock) -> Message:
    rows = [
        (Button(f"{spoken(one.factor).capitalize()} · {METRICS[one.metric].label}", "finding", _key(one)),)
        for one in nightly.report.findings[:MOST_BUTTONS]
    ]
    text = f"**Insights** ({describe_day(nightly.day, clock.today())})\n\n{report_text(nightly.report)}"
    return Message(text, (*rows, (Button("Analyse again", "analyse"),)), label="insights")


async def show_insights(_: str, *, insights: Insights, clock: Clock) -> Message:
    stored = insights.latest()
    current = stored and (stored.report.tests or stored.day == clock.today())
    return _list(stored if stored and current else await insights.refresh(), clock)


async def analyse_again(_: str, *, insights: Insights, clock: Clock) -> Message:
    return _list(await insights.refresh(), clock)


async def show_finding(key: str, *, insights: Insights) -> Message | str:
    stored = insights.latest()
    for finding in stored.report.findings if stored else ():
        if _key(finding) == key:
            chart = await try_to_draw(await asyncio.to_thread(insights.chart, finding))
            return Message("\n\n".join([entry(finding), days_behind(finding), CAUTION]), file=chart)
    return "That is no longer a finding. /insights shows the current ones."


INSIGHTS = Command(name="insights", description="What your habits go with", run=show_insights)
ANALYSE_AGAIN = Tap(action="analyse", run=analyse_again)
SHOW_FINDING = Tap(action="finding", run=show_finding)
