"""Drafting skills and persona changes. Each waits for the owner's tap on its diff."""

import ast
import asyncio
import re
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from assistant.actions import HIDDEN
from assistant.gate import Gate
from assistant.tool import Effect, Outcome, Plan, Skill, Tool, TurnChannel
from assistant.tools.arguments import given
from assistant.tools.skills.own import OwnSkills, describe_fault
from assistant.transcript import mark_foreign
from assistant.turn import Turn, read_prompt
from services.core import Clock, DaywardError, Trust, literal
from services.core.persona import Personas
from services.skills.drafts import SkillDraft, SkillDrafts, branch_of, content_of

DRAFTING = ("draft_change",)
MAX_DRAFT_CHARACTERS, MAX_LINE_CHARACTERS = 12_000, 500
LESSONS, LESSON_CHARACTERS = "lessons.md", 4000
CARD_LIFETIME = timedelta(days=7)


def is_waiting(gate: Gate) -> bool:
    return any(state == "waiting" for _, state in gate.actions.latest(DRAFTING, 10))


def _text_of(path: Path) -> str:
    return (content_of(path) or b"").decode("utf-8-sig", "replace")


def _one_line(text: str) -> str:
    return " ".join(text.split())[:MAX_LINE_CHARACTERS]


def _showable(text: str) -> str:
    """What the owner reads in the diff must be all that there is."""
    text = text.replace("\r\n", "\n").rstrip() + "\n"
    if len(text) > MAX_DRAFT_CHARACTERS:
        raise DaywardError(
            f"The owner has to read it, so keep it within {MAX_DRAFT_CHARACTERS:,} characters."
        )
    if HIDDEN.search(text) or len(text.splitlines()) != text.count("\n"):
        raise DaywardError("It holds invisible or control characters. Write them as escapes.")
    return text


def _installed(draft: SkillDraft, line: str) -> Outcome:
    before = None if draft.before is None else draft.before.hex()
    undo = {"file": draft.path.name, "before": before, "after": draft.after.hex()}
    return Outcome(line, Trust.FOREIGN, receipt=f"🛠 {literal(line)}", undo=undo)


@dataclass
class DevTools:
    own_skills: OwnSkills
    personas: Personas
    clock: Clock
    drafts: SkillDrafts

    async def read_own_skills(self, name: str | None = None, *, channel: TurnChannel) -> Outcome:
        """How to write a skill, your own skills, how your drafts ended, and your lessons. With a skill's
        name, or "persona", that file."""
        await self.own_skills.refresh()
        files = {path.stem: path for path in self.own_skills.files()} | {"persona": self.personas.path}
        if name:
            path = files.get(name.removesuffix(".py"))
            return Outcome(
                (path and _text_of(path)) or f"There is no such file yet. Yours: {', '.join(files)}."
            )
        drafts = (
            f"{call['file']}, {state}: {call['reason']}"
            for call, state in channel.gate.actions.latest(DRAFTING, 10)
        )
        notes = [
            *self.own_skills.problems.values(),
            "Drafts, newest first:",
            *drafts,
            "Lessons:",
            _text_of(self.own_skills.folder / LESSONS)[-LESSON_CHARACTERS:],
        ]
        overview = [
            read_prompt("skill_guide"),
            "A persona is YAML with name, user_name, prompt, traits, relationship, voice_notes and skills.",
            f"Your files: {', '.join(files)}.",
            mark_foreign("your notes", "\n".join(notes)),
        ]
        return Outcome("\n\n".join(overview), Trust.FOREIGN)

    async def note_lesson(self, lesson: str) -> Outcome:
        """Keep one sentence that will help you the next time you draft a skill."""
        self.own_skills.folder.mkdir(exist_ok=True)
        with (self.own_skills.folder / LESSONS).open("a", encoding="utf-8") as file:
            file.write(f"- {self.clock.today()}: {literal(_one_line(lesson))}\n")
        return Outcome("Noted.")

    async def plan_draft(
        self,
        kind: Literal["skill", "persona"],
        source: str,
        reason: str,
        name: str | None = None,
        *,
        turn: Turn,
        channel: TurnChannel,
    ) -> Plan:
        source = _showable(source)
        if kind == "persona":
            self.personas.parse(source)
            return await self._propose(
                self.personas.path, source, reason, "**Change my persona?**", channel.gate, turn
            )
        await self.own_skills.refresh()
        self.own_skills.check_name(name := given(name, "name").removesuffix(".py"))
        try:
            compile(tree := ast.parse(source), name, "exec", dont_inherit=True)  # which runs nothing
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise DaywardError(describe_fault(error, name)) from None
        if not any(isinstance(node, ast.Name) and node.id == "Tool" for node in ast.walk(tree)):
            raise DaywardError("It declares no Tool. read_own_skills shows how.")
        heading = (
            "**Install this skill?** It will run as you, with your files and keys. It has not been tested."
        )
        path = self.own_skills.folder / f"{name}.py"
        return await self._propose(path, source, reason, heading, channel.gate, turn)

    async def draft_change(self, file: str, digest: str, reason: str) -> Outcome:
        """Offer the owner a new or changed skill of your own (a Python file, with its `name`), or a changed
        persona. `source` is the whole file. Call read_own_skills first."""
        if not file.endswith(".py"):
            draft = await asyncio.to_thread(self.drafts.install, self.personas.path, digest)
            return _installed(draft, "The persona is changed.")
        draft = await asyncio.to_thread(self.drafts.install, self.own_skills.folder / file, digest)
        await self.own_skills.refresh()
        return _installed(
            draft, self.own_skills.problems.get(draft.path.stem, f"The skill {file} is installed.")
        )

    async def uninstall(self, kept: dict[str, Any]) -> str:
        folder = self.own_skills.folder if kept["file"].endswith(".py") else self.personas.path.parent
        path = folder / kept["file"]
        before = None if kept["before"] is None else bytes.fromhex(kept["before"])
        await asyncio.to_thread(self.drafts.take_back, path, before, bytes.fromhex(kept["after"]))
        await self.own_skills.refresh()
        return f"{literal(path.name)} is as it was before."

    async def _propose(
        self, path: Path, text: str, reason: str, heading: str, gate: Gate, turn: Turn
    ) -> Plan:
        if not turn.by_owner and is_waiting(gate):
            raise DaywardError("A draft is already waiting for the owner. Draft nothing more.")
        draft, reason = SkillDraft(path, content_of(path), text.encode()), _one_line(HIDDEN.sub("", reason))
        if not (diff := draft.diff):
            raise DaywardError(f"{path.name} already says that.")
        await asyncio.to_thread(self.drafts.commit, draft, reason)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", diff))])
        card = (
            f"{heading}\n\n{literal(path.name)}, on the branch `{branch_of(draft.hash)}`\n"
            f"_The model's reason:_ {literal(reason)}\n\n{fence}diff\n{diff}\n{fence}"
        )
        return Plan(
            {"file": path.name, "digest": draft.hash, "reason": reason}, card=card, can_wait=CARD_LIFETIME
        )

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.read_own_skills,
                Effect.READ,
                "Reading my skills",
                keywords="code source drafts lessons learnt",
            ),
            Tool(self.note_lesson, Effect.ADD, "Noting a lesson", silent=True, keywords="dev"),
            Tool(
                self.draft_change,
                Effect.OUTWARD,
                "Drafting a change",
                prepare=self.plan_draft,
                undo=self.uninstall,
                keywords="write program code build tool plugin ability yourself"
                " personality character tone traits style behave",
            ),
        ]
        return Skill("dev", tools, when=lambda settings: settings.dev_ticks)
