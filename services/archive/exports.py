"""Reading the JSON that ChatGPT and Claude export, one conversation at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO

from services.archive.store import ArchivedChat, ArchivedMessage
from services.core import instant
from services.importing.json_stream import Json, json_items, opening

MAX_CONVERSATION_BYTES = 100 * 10**6
_CHATGPT, _CHATGPT_TOO = re.compile(rb'"mapping"\s*:\s*\{'), re.compile(rb'"(create_time|current_node)"\s*:')
_CLAUDE = re.compile(rb'"chat_messages"\s*:\s*\[')
_MANIFEST = re.compile(rb'"data_files"\s*:\s*\[.*"export_url"', re.DOTALL)
_FILE_NAME = re.compile(rb'"filename"\s*:\s*"([^"]{1,80})"')
_WIDGET = re.compile("\ue200([^\ue200\ue201]*)\ue201|[\ue203\ue204\ue206]")


def is_export(head: bytes) -> bool:
    return opening(head) in (b"[", b"{") and bool(
        _CLAUDE.search(head) or (_CHATGPT.search(head) and _CHATGPT_TOO.search(head))
    )


def listed_downloads(head: bytes) -> list[str]:
    """The files that a manifest of Claude's names. Its export may start as no more than that."""
    if opening(head) != b"{" or not _MANIFEST.search(head) or is_export(head):
        return []
    return [name.decode(errors="replace") for name in _FILE_NAME.findall(head)] or ["its files"]


def read_export(file: IO[bytes], head: bytes) -> Iterator[ArchivedChat]:
    """Raises ValueError or the like for a damaged file."""
    prefix = "item" if opening(head) == b"[" else ""
    for item in json_items(file, prefix, "A conversation", MAX_CONVERSATION_BYTES):
        yield _claude(item) if "chat_messages" in item else _chatgpt(item)


def _shown_words(widget: re.Match[str]) -> str:
    """ChatGPT wraps names, links and citations in private characters. A citation shows no words."""
    kind, _, rest = (widget[1] or "").partition("\ue202")
    first = rest.partition("\ue202")[0]
    if kind.endswith("entity"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            entity = json.loads(first)
            return str(entity["name"] if isinstance(entity, dict) else entity[min(1, len(entity) - 1)])
    elif kind not in ("url", "link", "link_title", "video", "navlist"):
        return ""
    return first


def _branch(nodes: dict[str, Json], parent: str, last: str | None) -> list[Json]:
    """From the first message to that one, without what was edited away or answered again."""
    trail = []
    while last and (node := nodes.pop(last, None)):
        trail.append(node)
        last = node.get(parent)
    return trail[::-1]


def _chatgpt(item: Json) -> ArchivedChat:
    nodes, last, messages = item["mapping"] or {}, item.get("current_node"), []
    if last not in nodes:
        leaves = nodes.keys() - {node.get("parent") for node in nodes.values()}
        times = {key: (nodes[key].get("message") or {}).get("create_time") or 0 for key in sorted(leaves)}
        last = max(times, key=times.__getitem__, default=None)
    for message in filter(None, (node.get("message") for node in _branch(nodes, "parent", last))):
        role, content = message["author"]["role"], message.get("content") or {}
        if (
            role in ("user", "assistant")
            and content.get("content_type") in ("text", "multimodal_text")
            and message.get("recipient") in (None, "all")
            and not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        ):
            # A part that is an object is a picture, or the words of something spoken.
            parts = (
                part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or ()
            )
            if text := _WIDGET.sub(_shown_words, "\n\n".join(filter(None, parts))).strip():
                seconds = message.get("create_time") or item.get("create_time")
                at = _moment(float(seconds)) if seconds else None
                messages.append(ArchivedMessage(role == "user", text, at))
    key = item.get("id") or item.get("conversation_id") or f"{item['title']} {item['create_time']}"
    return ArchivedChat(f"chatgpt:{key}", "ChatGPT", item.get("title") or "", messages)


def _moment(number: float) -> datetime:
    """Some messages are stamped in milliseconds."""
    return instant(number / 1000 if number > 1e11 else number)


def _claude(item: Json) -> ArchivedChat:
    listed, messages = item["chat_messages"] or [], []
    nodes = {message.get("uuid"): message for message in listed}
    if any(message.get("parent_message_uuid") in nodes for message in listed):
        parents = {message.get("parent_message_uuid") for message in listed}
        leaves = [message for message in reversed(listed) if message["uuid"] not in parents]
        newest = max(leaves, key=lambda message: message.get("created_at") or "")
        listed = _branch(nodes, "parent_message_uuid", newest["uuid"])
    for message in listed:
        blocks = message.get("content") or [{"type": "text", "text": message.get("text")}]
        parts = [block.get("text") for block in blocks if block.get("type") == "text"]
        parts += [
            f"Attached {attached.get('file_name') or 'text'}:\n{attached['extracted_content']}"
            for attached in message.get("attachments") or ()
            if attached.get("extracted_content")
        ]
        if text := "\n\n".join(filter(None, parts)).strip():
            written = message.get("created_at") or item.get("created_at")
            at = datetime.fromisoformat(written) if written else None
            messages.append(ArchivedMessage(message["sender"] == "human", text, at))
    return ArchivedChat(f"claude:{item['uuid']}", "Claude", item.get("name") or "", messages)
