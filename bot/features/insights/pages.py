"""The findings under the charts, and the days behind each."""

import asyncio
from pathlib import Path
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Response

from bot.dashboard.site import Here
from bot.dashboard_part import DashboardPart, Insert
from services.core import Unavailable
from services.core.factor_source import spoken
from services.health.summary import describe_value
from services.insights import wording
from services.insights.service import Insights


def finding_pages(insights: Insights) -> DashboardPart:
    routes = APIRouter()

    @routes.get("/finding")
    def show(site: Here, factor: str, metric: str, lag: int, is_update: bool = False) -> Response:
        nightly = asyncio.run(insights.current())
        found = nightly.report.findings if nightly else ()
        finding = next((it for it in found if (it.factor, it.metric, it.lag) == (factor, metric, lag)), None)
        if not finding and not is_update:
            raise HTTPException(404, "That is no longer a finding. The Health page has the current ones")
        return site.page(
            "finding",
            finding=finding,
            address=f"/finding?{urlencode({'factor': factor, 'metric': metric, 'lag': lag, 'is_update': 1})}",
            habit=spoken(factor),
            pairs=insights.paired_days(finding)[::-1] if finding else [],
            amount=lambda value: describe_value(factor, round(value, 2)),
            wording=wording,
        )

    def findings() -> dict[str, object]:
        try:
            return {"nightly": asyncio.run(insights.current()), "wording": wording}
        except Unavailable as error:  # The charts above need no vault.
            return {"nightly": None, "trouble": str(error)}

    return DashboardPart(Path(__file__).parent, [routes], inserts=[Insert("health", "findings", findings)])
