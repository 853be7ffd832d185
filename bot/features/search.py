"""Searching everything."""

import asyncio
from functools import partial
from pathlib import PurePosixPath

from assistant.tools.search import search_skill
from bot.checks import Check, NotDownloaded
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.search import SearchJobs
from services.core import DaywardError, Trust, literal, short_hash
from services.core.corpus import Hit
from services.core.outbox import Button, Buttons, File, Message
from services.memory.store import Memory
from services.search.chat_corpus import chat_corpus
from services.search.index import MAX_HITS
from services.search.model import uses_model
from services.search.scope import Scope
from services.vault.links import obsidian_link
from services.vault.note import parse_note

SHOWN_NOTES = 5
MAX_NOTE_CHARACTERS = 8000
WAYS = {"all": "Every line", "newest": "Newest", "oldest": "Oldest"}


async def _try_model(core: Core) -> str:
    model, name = core.index.model, core.settings.embedding_model
    if not (model and model.files.prepared):
        raise NotDownloaded(name)
    await core.index.load_model()
    texts = {"far": "The invoice is due on Monday.", "near": "I lay awake for most of the night."}
    if [key for key, _ in await model.closest("bad sleep", texts, timeout=60)][:1] != ["near"]:
        raise DaywardError(f"{name} loads, but did not find a sentence by its meaning.")
    return f"{name} found a sentence by its meaning"


def setup(core: Core, memory: Memory) -> Feature:
    async def search_obsidian(call: Invocation) -> Message | str:
        if not call.text.strip():
            return (
                "Say what to find: `/search_obsidian dentist last March`. `#tag` or `folder:Name` narrows it,"
                " and `show:all`, `show:newest` or `show:oldest` lists the lines that hold the words."
            )
        in_vault = tuple(kind for kind, corpus in core.index.corpora.items() if corpus.in_vault)
        best: dict[str, Hit] = {}
        # The passages of one long note can fill the first search.
        for limit in (8 * SHOWN_NOTES, MAX_HITS):
            results = await core.index.look_up(call.text, limit, Scope(in_vault))
            if results.show == "all" and results.lines:
                return results.for_owner()
            for hit in results.hits:
                if hit.path and len(best) < SHOWN_NOTES:
                    best.setdefault(hit.path, hit)
            if len(best) == SHOWN_NOTES or len(results.hits) < limit:
                break
        # Telegram lets only web addresses be tapped, so the link is shown as code, which a tap copies.
        parts = [
            f"**{number}. {literal(hit.path.removesuffix('.md'))}**\n{literal(' '.join(hit.text.split()))}"
            f"\n`{obsidian_link(core.vault.root.name, hit.path)}`"
            for number, hit in enumerate(best.values(), 1)
        ] or ["Nothing was found."]
        more = results.more_than(list(best.values()))
        if more:
            parts.append(f"_{literal(results.count())} Not shown here: {more:,}._")
        if core.index.model and best and not core.index.by_meaning:
            parts.append("_Found by words alone, as the search model is not loaded yet._")
        elif waiting := await core.index.unembedded():
            parts.append(f"_Passages found by their words alone so far: {waiting:,}._")
        buttons: Buttons = tuple(
            (Button(f"{number}. {PurePosixPath(path).stem[:50]}", "show_note", short_hash(path)),)
            for number, path in enumerate(best, 1)
        )
        if more:
            ways = (Button(label, "search_again", f"show:{way} {call.text}") for way, label in WAYS.items())
            buttons += (tuple(ways),)
        return Message("\n\n".join(parts), buttons, Trust.FOREIGN)

    async def show_note(call: Invocation) -> Message:
        paths = await core.index.paths()

        def read() -> tuple[str, str]:
            for path in paths:
                if (
                    short_hash(path) == call.text
                    and not core.vault.is_private(path)
                    and (text := core.vault.read_text(path)) is not None
                ):
                    return path, text
            raise DaywardError("That note has been moved or deleted. Search again.")

        path, text = await asyncio.to_thread(read)
        title = f"**{literal(path)}**"
        if len(text) > MAX_NOTE_CHARACTERS:
            return Message(title, trust=Trust.FOREIGN, file=File(PurePosixPath(path).name, text.encode()))
        note = parse_note(text)
        shown = f"```yaml\n{note.yaml}```\n\n{note.body}" if note.yaml else note.body
        return Message(f"{title}\n\n{shown}", trust=Trust.FOREIGN)

    return Feature(
        purpose=Purpose.NOTES,
        skills=[search_skill(core.index, memory)],
        commands=[
            Command("search_obsidian", "Search your notes", search_obsidian, takes_text=True, in_menu=True),
            Tap("search_again", search_obsidian),
            Tap("show_note", show_note),
        ],
        jobs=SearchJobs(core.index, core.vault, core.outbox, core.each(lambda it: it.vault_watchers)).jobs(),
        corpora=[chat_corpus(core.history, core.clock)],
        checks=[
            Check("Search", core.index.check),
            Check("Search model", None, live=partial(_try_model, core), when=uses_model),
        ],
    )
