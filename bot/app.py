"""The features, in order. Each is given the services of earlier ones that it needs."""

import time
from collections.abc import Callable

from bot.core import Core
from bot.feature import Feature
from bot.features import (
    alerts,
    apple,
    archive,
    briefing,
    calendar,
    charts,
    chat,
    checkin,
    companion,
    context,
    dashboard,
    day,
    diaries,
    documents,
    experiments,
    factors,
    garden,
    health,
    importing,
    insights,
    intake,
    local_model,
    mcp,
    measurements,
    memory,
    mnemosyne,
    operations,
    paint,
    query,
    reminders,
    report,
    reviews,
    search,
    skills,
    speech,
    stickers,
    tasks,
    twin,
    vault,
    weather,
    web,
    welcome,
    work,
    workflows,
)
from config import Settings


def set_up_features(core: Core) -> list[Feature]:
    return [
        chat.setup(core),
        local_model.setup(core),
        files := vault.setup(core),
        imports := importing.setup(core),
        watch := health.setup(core, imports.import_folder),
        habits := factors.setup(core, watch.health),
        diaries.setup(core, habits.outcomes, watch.health, imports.imported_notes),
        checkin.setup(core, habits.outcomes, habits.diary),
        measurements.setup(core, watch.health, habits.outcomes.roles),
        charts.setup(core, watch.health, habits.outcomes),
        day.setup(core),
        agenda := calendar.setup(core),
        apple.setup(core),
        to_do := tasks.setup(core, files.vault_changes),
        reminders.setup(core, to_do.task_tools),
        meals := intake.setup(core),
        weather.setup(core, watch.health, habits.factors),
        findings := insights.setup(
            core,
            watch.health,
            habits.factors,
            habits.outcomes,
            meals.intake,
            agenda.calendars,
            agenda.calendar_patterns,
        ),
        reviews.setup(core, watch.health, habits.outcomes, findings.insights),
        experiments.setup(core, watch.health, habits.outcomes),
        notices := alerts.setup(core, watch.health, watch.health_sync),
        companion.setup(core, files.vault_changes, notices.alerts),
        facts := memory.setup(core),
        search.setup(core, facts.memory),
        context.setup(core),
        query.setup(core),
        report.setup(core, watch.health, habits.outcomes, meals.intake, facts.memory),
        briefing.setup(core),
        documents.setup(core),
        archive.setup(core),
        mnemosyne.setup(core, meals.intake),
        speech.setup(core),
        stickers.setup(core),
        garden.setup(core),
        paint.setup(core),
        web.setup(core),
        servers := mcp.setup(core),
        skills.setup(core, servers.mcp),
        flows := workflows.setup(core),
        work.setup(core, flows.workflows),
        twin.setup(core, flows.workflow_engine),
        operations.setup(core, watch.health),
        dashboard.setup(core),
        welcome.setup(core),
    ]


class App(Core):
    def __init__(
        self, settings: Settings, channel: str, time_source: Callable[[], float] = time.time
    ) -> None:
        super().__init__(settings, channel, time_source, set_up_features)
