"""Finding tools, the owner's own skills, and drafts of new ones."""

from dataclasses import dataclass
from difflib import get_close_matches

from assistant.skills import Skills
from assistant.tools.skills.dev import DevTools
from assistant.tools.skills.own import OwnSkills
from assistant.tools.skills.search import tool_search_skill
from bot.checks import Check
from bot.command import Command, Invocation, Tap
from bot.core import Core
from bot.feature import Feature
from config import Settings
from scheduled_tasks.skills import skill_jobs
from services.core import literal
from services.core.persona import Personas
from services.mcp.servers import McpServers
from services.skills.drafts import SkillDrafts


@dataclass
class SkillCommands:
    skills: Skills
    own_skills: OwnSkills
    personas: Personas
    settings: Settings

    async def list_skills(self, _: Invocation) -> str:
        await self.own_skills.refresh()
        present = {tool.skill for tool in self.skills.tools.values()}
        known = present | self.skills.built_in.keys()
        on, always = self.skills.are_on(present), self.skills.with_default("always")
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
        for name in sorted(self.personas.current().skills.keys() - known - self.own_skills.problems.keys()):
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
            problems.append(f"The persona names {name}, which is not a skill.{hint}")
        lines += [f"⚠️ {literal(self.settings.redact(problem))}" for problem in problems]
        how = (
            f"To switch one, write it in {literal(str(self.personas.path))}:\n```\nskills:\n  garden: on\n```"
        )
        return "\n\n".join([*lines, how])

    def commands(self) -> list[Command | Tap]:
        return [Command("skills", "Which skills are on", self.list_skills)]


@dataclass(frozen=True, kw_only=True)
class SkillsFeature(Feature):
    own_skills: OwnSkills
    skill_drafts: SkillDrafts


def setup(core: Core, mcp: McpServers) -> SkillsFeature:
    folder = core.settings.dayward_home / "skills"
    own_skills = OwnSkills(
        folder,
        core.skills,
        lambda: [core.channel, core, *core.features],
        core.settings,
        core.db,
        core.outages,
    )
    skill_drafts = SkillDrafts(folder, core.settings.lock_path("skill-drafts"))
    return SkillsFeature(
        own_skills=own_skills,
        skill_drafts=skill_drafts,
        skills=[
            DevTools(own_skills, core.personas, core.clock, skill_drafts).skill(),
            tool_search_skill(mcp, own_skills, core.index),
        ],
        commands=SkillCommands(core.skills, own_skills, core.personas, core.settings).commands(),
        jobs=skill_jobs(own_skills, core.channel.gate, core.skills, core.channel.runner, core.db),
        checks=[Check("Your skills", own_skills.check, when=lambda _: own_skills.files())],
        recovery=[own_skills.refresh],
    )
