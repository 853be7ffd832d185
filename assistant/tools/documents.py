"""The files and pictures that the owner has sent."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from assistant.tool import Action, Effect, Outcome, Skill, Tool, TurnChannel
from assistant.transcript import mark_foreign
from assistant.turn import Turn
from assistant.vision import describe_picture
from services.core import Clock, Trust, literal
from services.documents.filing import Filing
from services.documents.store import PART_CHARACTERS, PICTURE, Attachments
from services.search.index import Index
from services.search.scope import Scope

LISTED = 30
MAX_PASSAGES = 6


@dataclass
class DocumentTools:
    attachments: Attachments
    index: Index
    clock: Clock
    filing: Filing

    async def read_document(
        self, ref: int | None = None, part: Annotated[int, Field(le=10**6)] = 1, find: str = ""
    ) -> Outcome:
        """Read one part of a document that the owner sent or, with `find`, its passages that best match those
        words. Without `ref`, list the files and pictures sent, newest first, 30 a part."""
        if ref is None:
            return self._list(LISTED * max(part - 1, 0))
        kept = self.attachments.get(ref)
        if not find:
            text = mark_foreign(f"file {ref}", await asyncio.to_thread(kept.part, part))
            return Outcome(f"Part {part} of {kept.parts}:\n{text}", Trust.FOREIGN)
        hits = [hit for hit in await self.index.find(find, 200, Scope(("document",))) if hit.key == str(ref)]
        whole = await asyncio.to_thread(kept.text)
        passages = (
            f"[In part {max(0, whole.find(hit.text)) // PART_CHARACTERS + 1}]\n{hit.text}"
            for hit in hits[:MAX_PASSAGES]
        )
        return Outcome(
            mark_foreign(f"file {ref}", "\n\n".join(passages) or "Nothing matches."), Trust.FOREIGN
        )

    async def look_at_picture(self, ref: int, question: str, *, turn: Turn, channel: TurnChannel) -> Outcome:
        """Get an answer about a picture from an earlier message, which you no longer see."""
        seen = await describe_picture(
            channel.runner, turn, self.attachments.get(ref).folder / PICTURE, question
        )
        return Outcome(mark_foreign(f"picture {ref}", seen), Trust.FOREIGN)

    async def file_attachment(self, ref: int, folder: str = "", *, action: Action) -> Outcome:
        """Save a picture or document that the owner sent into the vault, linked from the daily note. Give a
        folder only if the owner names one."""
        path = await asyncio.to_thread(self.filing.file, ref, folder, action.key)
        undo = {"ref": ref, "path": path, "key": action.key}
        return Outcome(
            "Filed.", Trust.FOREIGN, f"📎 Filed as {literal(path)}, linked from the daily note", undo
        )

    async def unfile(self, filed: dict[str, Any]) -> str:
        await asyncio.to_thread(self.filing.undo, **filed)
        return f"Removed {literal(filed['path'])} and its link."

    def _list(self, skip: int) -> Outcome:
        lines = [
            f"{self.clock.local(kept.at):%Y-%m-%d %H:%M} {kept.summary}: {kept.name}"
            for kept in self.attachments.newest(LISTED, skip)
        ]
        return Outcome("\n".join(lines), Trust.FOREIGN) if lines else Outcome("There are none.")

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.read_document,
                Effect.READ,
                "Reading the document",
                keywords="pdf file upload uploaded attachment page section chapter contract report"
                " attached forwarded paper invoice lease manual csv sent documents",
            ),
            Tool(
                self.look_at_picture,
                Effect.READ,
                "Looking",
                keywords="photo photograph pic image screenshot receipt see sent",
            ),
            Tool(
                self.file_attachment,
                Effect.ADD,
                "Filing it in the vault",
                keywords="photo image pdf keep store obsidian",
                undo=self.unfile,
                resumable=True,
            ),
        ]
        return Skill("documents", tools)
