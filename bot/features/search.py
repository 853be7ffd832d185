import asyncio
import hashlib
from pathlib import PurePosixPath

from bot.command import Command, Tap
from services.core import DaywardError, Trust, literal
from services.core.corpus import Hit
from services.core.outbox import Button, File, Message
from services.search.index import MOST_HITS, Index
from services.search.scope import Scope
from services.vault.files import Vault
from services.vault.note import parse_note

SHOWN_NOTES = 5
LONGEST_SHOWN_NOTE = 8000


def _handle(path: str) -> str:
    """A button holds only 64 bytes."""
    return hashlib.sha256(path.encode()).hexdigest()[:24]


async def search_obsidian(query: str, *, index: Index) -> Message | str:
    if not query.strip():
        return "Say what to find: `/search_obsidian dentist last March`. `#tag` or `folder:Name` narrows it."
    in_vault = tuple(kind for kind, corpus in index.corpora.items() if corpus.in_vault)
    best: dict[str, Hit] = {}
    # The passages of one long note can fill the first search.
    for limit in (8 * SHOWN_NOTES, MOST_HITS):
        hits = await index.find(query, limit, Scope(in_vault))
        for hit in hits:
            if hit.path and len(best) < SHOWN_NOTES:
                best.setdefault(hit.path, hit)
        if len(best) == SHOWN_NOTES or len(hits) < limit:
            break
    parts = [
        f"**{number}. {literal(hit.path.removesuffix('.md'))}**\n{literal(' '.join(hit.text.split()))}"
        for number, hit in enumerate(best.values(), 1)
    ] or ["Nothing was found."]
    if index.model and best and not index.by_meaning:
        parts.append("_Found by words alone, as the search model is not loaded yet._")
    elif waiting := await index.unembedded():
        parts.append(f"_Passages found by their words alone so far: {waiting:,}._")
    buttons = tuple(
        (Button(f"{number}. {PurePosixPath(path).stem[:50]}", "show_note", _handle(path)),)
        for number, path in enumerate(best, 1)
    )
    return Message("\n\n".join(parts), buttons, Trust.FOREIGN)


async def show_note(handle: str, *, index: Index, vault: Vault) -> Message:
    paths = await index.paths()

    def read() -> tuple[str, str]:
        for path in paths:
            if (
                _handle(path) == handle
                and not vault.is_private(path)
                and (text := vault.read_text(path)) is not None
            ):
                return path, text
        raise DaywardError("That note has been moved or deleted. Search again.")

    path, text = await asyncio.to_thread(read)
    title = f"**{literal(path)}**"
    if len(text) > LONGEST_SHOWN_NOTE:
        return Message(title, trust=Trust.FOREIGN, file=File(PurePosixPath(path).name, text.encode()))
    note = parse_note(text)
    shown = f"```yaml\n{note.yaml}```\n\n{note.body}" if note.yaml else note.body
    return Message(f"{title}\n\n{shown}", trust=Trust.FOREIGN)


SEARCH_OBSIDIAN = Command(name="search_obsidian", description="Search your notes", run=search_obsidian)
SHOW_NOTE = Tap(action="show_note", run=show_note)
