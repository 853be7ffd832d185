"""What a message of any kind says, as Markdown."""

import re
from collections.abc import Sequence
from textwrap import indent
from typing import Any

import telegram

type Attachment = (
    telegram.Voice | telegram.Audio | telegram.VideoNote | telegram.Document | telegram.PhotoSize
)

MARKS = {
    "bold": ("**", "**"),
    "italic": ("*", "*"),
    "strikethrough": ("~~", "~~"),
    "underline": ("<u>", "</u>"),
    "marked": ("==", "=="),
}
QUOTES = ("blockquote", "expandable_blockquote", "pullquote")
RICH_WORDS = (
    "summary",
    "text",
    "expression",
    "alternative_text",
    "blocks",
    "items",
    "cells",
    "caption",
    "credit",
)
RICH_MEDIA = ("photo", "video", "animation", "audio", "voice_note", "document", "map")


def recording_in(message: telegram.Message) -> Attachment | None:
    document = message.document
    audio_file = document if document and (document.mime_type or "").startswith("audio/") else None
    return message.voice or message.video_note or message.audio or audio_file


def file_in(message: telegram.Message) -> Attachment | None:
    """A photo comes in several sizes, the largest last. A GIF comes with a document too."""
    if message.animation or recording_in(message):
        return None
    return message.photo[-1] if message.photo else message.document


def foreign_source(message: telegram.Message) -> str | None:
    if message.forward_origin:
        return "forwarded message"
    if message.via_bot:
        return "message written by another bot"
    if message.contact or message.venue:
        return "contact card" if message.contact else "shared place"
    return "audio file" if message.audio or (message.document and recording_in(message)) else None


def author(origin: telegram.MessageOrigin) -> str:
    if isinstance(origin, telegram.MessageOriginUser):
        return origin.sender_user.full_name
    chat = getattr(origin, "sender_chat", None) or getattr(origin, "chat", None)
    names = [getattr(origin, "sender_user_name", None), getattr(origin, "author_signature", None)]
    return ", ".join(filter(None, [*names, chat and chat.effective_name])) or "someone"


def plain_text(message: telegram.Message) -> str:
    """Without its formatting, as commands and forms need it."""
    return (
        message.text or message.caption or _rich(message.api_kwargs.get("rich_message"), plain=True).strip()
    )


def written(message: telegram.Message) -> str:
    """The text or caption."""
    if text := message.text or message.caption:
        entities = sorted(
            message.entities or message.caption_entities,
            key=lambda entity: (
                entity.offset,
                -entity.length,
                entity.type not in QUOTES,
                entity.type == "code",
            ),
        )
        units = text.encode("utf-16-le")
        return _with_entities(units, 0, len(units) // 2, entities).strip("\n")
    return _rich(message.api_kwargs.get("rich_message")).strip()


def shared(message: telegram.Message) -> str:
    """Words for what is neither text nor a file."""
    if venue := message.venue:
        return (
            f"Place: {venue.title}, {venue.address} ({venue.location.latitude}, {venue.location.longitude})"
        )
    if location := message.location:
        return f"Location: {location.latitude}, {location.longitude}"
    if contact := message.contact:
        return (
            f"Contact: {contact.first_name} {contact.last_name or ''}".strip() + f", {contact.phone_number}"
        )
    if poll := message.poll:
        return "\n".join([f"Poll: {poll.question}", *(f"- {option.text}" for option in poll.options)])
    if checklist := message.checklist:
        tasks = (f"- [{'x' if task.completed_by_user else ' '}] {task.text}" for task in checklist.tasks)
        return "\n".join([checklist.title, *tasks])
    if dice := message.dice:
        return f"{dice.emoji} {dice.value}"
    return (message.sticker and message.sticker.emoji) or ""


def has_unseen_media(message: telegram.Message) -> bool:
    def holds_media(node: Any) -> bool:
        if isinstance(node, dict):
            return node.get("type") in RICH_MEDIA or holds_media(list(node.values()))
        return isinstance(node, list) and any(map(holds_media, node))

    if message.effective_attachment:
        return not shared(message)
    return holds_media(message.api_kwargs.get("rich_message"))


def _formatted(kind: str, text: str, url: str | None = None, language: str | None = None) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    if kind == "pre" or (kind == "code" and "\n" in text):
        fence = max(ticks, "```", key=len)
        return f"{fence}{language or ''}\n{text.strip('\n')}\n{fence}"
    if kind in QUOTES:
        return indent(text.strip("\n"), "> ", lambda line: True)
    if kind == "code":
        opening, closing = (ticks, ticks) if ticks == "`" else (f"{ticks} ", f" {ticks}")
    else:
        opening, closing = ("[", f"]({url})") if url else MARKS.get(kind, ("", ""))
    # A mark works only within a line, and not beside a space.
    return re.sub(r"\S(?:.*\S)?", lambda line: opening + line[0] + closing, text)


def _with_entities(units: bytes, start: int, end: int, entities: Sequence[telegram.MessageEntity]) -> str:
    """Entities count UTF-16 units, and may lie within one another."""

    def between(first: int, last: int) -> str:
        return units[2 * first : 2 * last].decode("utf-16-le", "replace")

    text = ""
    for position, entity in enumerate(entities):
        first, last = max(entity.offset, start), min(entity.offset + entity.length, end)
        if first >= last:
            continue
        within = () if entity.type in ("code", "pre") else entities[position + 1 :]
        inner = _formatted(
            entity.type, _with_entities(units, first, last, within), entity.url, entity.language
        )
        text += between(start, first)
        if entity.type in (*QUOTES, "pre") or inner.startswith("```"):
            # A block needs lines of its own, and a quote would take in the line after it.
            gap = "\n\n" if entity.type in QUOTES else "\n"
            following = re.match("\n*", between(last, end))
            inner = (
                "\n" * bool(text and text[-1] != "\n") + inner + gap[len(following[0]) if following else 0 :]
            )
        text, start = text + inner, last
    return text + between(start, end)


def _rich(node: Any, plain: bool = False) -> str:
    """A rich message's blocks and texts. One of an unknown type still gives its words."""
    if isinstance(node, list):
        return "".join(_rich(each, plain) for each in node)
    if not isinstance(node, dict):
        return node if isinstance(node, str) else ""
    kind, parts = node.get("type", ""), []
    for name in filter(node.__contains__, RICH_WORDS):
        if name == "cells":
            rows = [f"| {' | '.join(_rich(cell, plain) for cell in row)} |" for row in node[name]]
            parts.append(
                "\n".join([*rows[:1], *("| --- " * len(row) + "|" for row in node[name][:1]), *rows[1:]])
            )
        elif name in ("blocks", "items"):
            each = filter(None, (_rich(block, plain) for block in node[name]))
            parts.append(("\n" if name == "items" else "\n\n").join(each))
        else:
            parts.append(_rich(node[name], plain))
    text = "\n\n".join(filter(None, parts))
    if plain:
        return text
    if "label" in node:
        marker = f"{node['value']}. " if "value" in node else "- "
        box = f"[{'x' if node.get('is_checked') else ' '}] " if node.get("has_checkbox") else ""
        return marker + box + indent(text, " " * len(marker)).lstrip()
    # A heading would end the entry's section of the daily note.
    return _formatted("bold" if kind == "heading" else kind, text, node.get("url"), node.get("language"))
