"""Finding tools, the owner's own skills, and drafts of new ones."""

from difflib import get_close_matches

from assistant.tools.skills.dev import DevTools
from assistant.tools.skills.own import OwnSkills
from assistant.tools.skills.search import tool_search_skill
from bot.checks import Check
from bot.command import Command, Invocation, Purpose
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.skills import skill_jobs
from services.core import literal
from services.mcp.servers import McpServers
from services.skills.drafts import SkillDrafts


class SkillsFeature(Feature):
    def __init__(self, core: Core, mcp: McpServers) -> None:
        self._core = core
        folder = core.settings.dayward_home / "skills"
        self.own_skills = OwnSkills(
            folder,
            core.skills,
            lambda: [core.channel, core, *core.features],
            core.settings,
            core.db,
            core.outages,
        )
        self.skill_drafts = SkillDrafts(folder, core.settings.lock_path("skill-drafts"))
        super().__init__(
            purpose=Purpose.AUTOMATION,
            skills=[
                DevTools(self.own_skills, core.personas, core.clock, self.skill_drafts).skill(),
                tool_search_skill(mcp, self.own_skills, core.index),
            ],
            commands=[Command("skills", "Which skills are on", self.list_skills)],
            jobs=skill_jobs(self.own_skills, core.channel.gate, core.skills, core.channel.runner, core.db),
            checks=[Check("Your skills", self.own_skills.check, when=lambda _: self.own_skills.files())],
            recovery=[self.own_skills.refresh],
        )

    async def list_skills(self, _: Invocation) -> str:
        await self.own_skills.refresh()
        skills, personas = self._core.skills, self._core.personas
        present = {tool.skill for tool in skills.tools.values()}
        known = present | skills.built_in.keys()
        on, always = skills.are_on(present), skills.with_default("always")
        groups = {
            "On": on - always,
            "Off": present - on,
            "Always on": always,
            "Not set up": known - present,
            "Your own": set(self.own_skills.tools),
        }
        lines = [
            f"**{title}:** {literal(', '.join(sorted(names)))}" for title, names in groups.items() if names
        ]
        problems = list(self.own_skills.problems.values())
        for name in sorted(skills.switches().keys() - known - self.own_skills.problems.keys()):
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
            problems.append(f"The persona names {name}, which is not a skill.{hint}")
        lines += [f"⚠️ {literal(self._core.settings.redact(problem))}" for problem in problems]
        example = min(self._core.skills.with_default("off"))
        how = f"To switch one, write it in {literal(str(personas.path))}:\n```\nskills:\n  {example}: on\n```"
        return "\n\n".join([*lines, how])


setup = SkillsFeature
