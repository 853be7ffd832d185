"""Reading the JSON that ChatGPT and Claude export, one conversation at a time."""

import codecs
import re
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any

from services.archive.store import ArchivedChat, ArchivedMessage
from services.core import DaywardError, instant

MAX_CONVERSATION_BYTES = 100 * 10**6
_CHATGPT, _CHATGPT_TOO = re.compile(rb'"mapping"\s*:\s*\{'), re.compile(rb'"(create_time|current_node)"\s*:')
_CLAUDE = re.compile(rb'"chat_messages"\s*:\s*\[')
_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)
_MANY_DIGITS = re.compile(rb"([0-9]{999})([0-9])")
_PAIR_START = re.compile(rb"\\[^\\]{0,11}\Z")
_CITATION = re.compile("\ue200[^\ue201]{0,500}\ue201")

type Json = dict[str, Any]


def is_export(head: bytes) -> bool:
    return _opening(head) in (b"[", b"{") and bool(
        _CLAUDE.search(head) or (_CHATGPT.search(head) and _CHATGPT_TOO.search(head))
    )


def _opening(head: bytes) -> bytes:
    return head.removeprefix(codecs.BOM_UTF8).lstrip()[:1]


class _Mended:
    """The bytes without what the parser refuses: a byte order mark, and halves of characters."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.unparsed = file, 0

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        while _PAIR_START.search(data[-12:]) and len(data) < 64 * size and (more := self._file.read(12)):
            data += more
        if not self.unparsed:
            data = data.removeprefix(codecs.BOM_UTF8)
        self.unparsed += len(data)
        if self.unparsed > MAX_CONVERSATION_BYTES:
            raise DaywardError(
                f"A conversation is over {MAX_CONVERSATION_BYTES // 10**6} MB, the limit for one."
            )
        # A number of thousands of digits crashes the parser. An escape makes it an error, and keeps a string.
        data = _MANY_DIGITS.sub(rb"\1\\u003\2", data)
        return _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)


def read_export(file: IO[bytes], head: bytes) -> Iterator[ArchivedChat]:
    """Raises ValueError or the like for a damaged file."""
    import ijson

    stream = _Mended(file)
    try:
        # The parser reads an unfinished string again with each piece, so small pieces make a long one slow.
        for item in ijson.items(stream, "item" if _opening(head) == b"[" else "", buf_size=2**20):
            stream.unparsed = 1
            yield _claude(item) if "chat_messages" in item else _chatgpt(item)
    except ijson.JSONError as error:
        raise ValueError from error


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
            if text := _CITATION.sub("", "\n\n".join(filter(None, parts))).strip():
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
