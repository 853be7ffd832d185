from difflib import get_close_matches

import assistant.tools
from assistant.gate import Gate
from assistant.skills import ESSENTIAL, Skills
from assistant.tool import Tool
from assistant.tools.skills.own import OwnSkills
from bot.command import Command
from config import Settings
from services.companion.persona import Personas
from services.core import literal
from services.plugins import declarations


async def list_skills(
    _: str, *, gate: Gate, skills: Skills, own_skills: OwnSkills, personas: Personas, settings: Settings
) -> str:
    await own_skills.refresh()
    present = {str(tool.skill) for tool in gate.tools.values()}
    known = present | {str(tool.skill) for tool in declarations(assistant.tools, Tool)}
    on = skills.are_on(present)
    groups = {
        "On": on - ESSENTIAL,
        "Off": present - on,
        "Always on": ESSENTIAL,
        "Not set up": known - present,
        "Your own": set(own_skills.tools),
    }
    lines = [f"**{title}:** {literal(', '.join(sorted(names)))}" for title, names in groups.items() if names]
    problems = list(own_skills.problems.values())
    for name in sorted(personas.current().skills.keys() - known - own_skills.problems.keys()):
        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
        problems.append(f"The persona names {name}, which is not a skill.{hint}")
    lines += [f"⚠️ {literal(settings.redact(problem))}" for problem in problems]
    how = f"To switch one, write it in {literal(str(personas.path))}:\n```\nskills:\n  garden: on\n```"
    return "\n\n".join([*lines, how])


SKILLS = Command(name="skills", description="Which skills are on", run=list_skills)
