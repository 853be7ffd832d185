"""The latest findings. They rest on the whole history, so the period only narrows the days listed."""

from services.core import Period
from services.core.section import ContextSource, Section
from services.insights.service import Insights
from services.insights.wording import sentence


def insights_context(insights: Insights) -> ContextSource:
    async def load(period: Period, open_foreign: bool) -> Section:
        stored = await insights.recent()
        if stored is None or not stored.report.findings:
            return Section(data={"findings": []}, render=lambda budget: "None so far.")
        findings = stored.report.findings

        def render(budget: int) -> str:
            lines = [f"Associations over {stored.report.days} days to {stored.day}, not proven causes:"]
            for place, finding in enumerate(findings):
                line = f"- {sentence(finding).replace('**', '')}{'' if finding.firm else ' An early sign.'}"
                if sum(map(len, lines)) + len(line) > budget:
                    lines.append(f"({len(findings) - place} more left out for length.)")
                    break
                lines.append(line)
            return "\n".join(lines)

        listed = [
            finding.model_dump(exclude={"days", "outcome"})
            | {"days": [str(day) for day in finding.days if period.first <= day <= period.last]}
            for finding in findings
        ]
        return Section(data={"as_of": str(stored.day), "findings": listed}, render=render)

    return ContextSource(name="findings", title="Findings", load=load)
