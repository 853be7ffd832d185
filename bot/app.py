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
    companion,
    context,
    dashboard,
    documents,
    experiments,
    factors,
    garden,
    health,
    insights,
    intake,
    local_model,
    mcp,
    memory,
    mnemosyne,
    operations,
    paint,
    reminders,
    search,
    skills,
    speech,
    stickers,
    twin,
    vault,
    web,
    work,
    workflows,
)
from config import Settings


def set_up_features(core: Core) -> list[Feature]:
    return [
        chat.setup(core),
        local_model.setup(core),
        files := vault.VaultFeature(core),
        watch := health.HealthFeature(core),
        charts.setup(core, watch.health),
        agenda := calendar.CalendarFeature(core),
        apple.AppleFeature(core, agenda.calendars),
        reminders.RemindersFeature(core),
        meals := intake.IntakeFeature(core),
        habits := factors.FactorsFeature(core, watch.health),
        insights.InsightsFeature(
            core, watch.health, habits.factors, agenda.calendars, agenda.calendar_patterns
        ),
        experiments.ExperimentsFeature(core, watch.health),
        notices := alerts.AlertsFeature(core, watch.health, watch.health_sync),
        companion.CompanionFeature(core, files.vault_changes, notices.alerts),
        facts := memory.MemoryFeature(core),
        search.setup(core, facts.memory),
        context.setup(core),
        briefing.setup(core),
        documents.DocumentsFeature(core),
        archive.ArchiveFeature(core),
        mnemosyne.setup(core, meals.intake),
        speech.SpeechFeature(core),
        stickers.StickersFeature(core),
        garden.GardenFeature(core),
        paint.setup(core),
        web.WebFeature(core),
        servers := mcp.McpFeature(core),
        skills.SkillsFeature(core, servers.mcp),
        flows := workflows.WorkflowsFeature(core),
        work.WorkFeature(core, flows.workflows),
        twin.setup(core, flows.workflows),
        operations.OperationsFeature(core, watch.health),
        dashboard.setup(core),
    ]


class App(Core):
    def __init__(
        self, settings: Settings, channel: str, time_source: Callable[[], float] = time.time
    ) -> None:
        super().__init__(settings, channel, time_source, set_up_features)
