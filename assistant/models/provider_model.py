"""What the models of all providers share: only a whole reply counts, and its text is free of markup."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, cast

from agents.items import TResponseInputItem
from agents.models.chatcmpl_converter import Converter
from agents.models.fake_id import FAKE_RESPONSES_ID
from openai.types.responses import Response, ResponseCompletedEvent, ResponseTextDeltaEvent

from assistant.models.errors import BadReply
from assistant.models.markup import is_bare_call, opens_json, without_markup
from assistant.transcript import new_call_id
from assistant.turn_model import Events, ModelRequest

type Json = dict[str, Any]

CONNECT_SECONDS = 10
RETRIES = 1


class ProviderModel(ABC):
    """Its only events are the text's deltas and the completed response."""

    _begins_thinking = False

    @abstractmethod
    def reply(self, request: ModelRequest) -> AsyncGenerator[str | Response]:
        """The pieces of its text, then the response. Raises instead if the reply is not whole."""

    async def stream(self, request: ModelRequest) -> Events:
        items, schema = request.items, request.schema
        sources = "".join(
            str(item.get("content") if item.get("role") == "user" else item.get("output")) for item in items
        )
        written, shown = "", ""
        async with aclosing(self.reply(request)) as pieces:
            async for piece in pieces:
                if isinstance(piece, str):
                    written += piece
                    cleaned = without_markup(written, sources, is_json=bool(schema), is_whole=False)
                    # Thinking without an opening tag, and a call without its tag, show only at their end.
                    may_be_thinking = self._begins_thinking and not cleaned.began_thinking
                    may_be_call = request.tools and opens_json(cleaned.text)
                    text = "" if may_be_thinking or may_be_call else cleaned.text
                else:
                    response = self._cleaned(piece, request, sources)
                    text = response.output_text
                if text != shown and text.startswith(shown):
                    yield _delta(text.removeprefix(shown))
                    shown = text
        yield completed(response)

    def _cleaned(self, response: Response, request: ModelRequest, sources: str) -> Response:
        has_calls = any(item.type == "function_call" for item in response.output)
        for part in (part for item in response.output if item.type == "message" for part in item.content):
            if part.type == "output_text":
                cleaned = without_markup(part.text, sources, is_json=bool(request.schema))
                names = [tool.name for tool in request.tools]
                if names and not has_calls and (cleaned.had_call or is_bare_call(cleaned.text, names)):
                    raise BadReply(
                        "it wrote a tool call as text, so nothing ran; set LLM_TOOL_CALLS to guided"
                    )
                part.text = cleaned.text
                self._begins_thinking |= cleaned.began_thinking
        return response


def completed(response: Response) -> ResponseCompletedEvent:
    # Validating would first build the schema of all that a response can hold, which is slow and large.
    return ResponseCompletedEvent.model_construct(
        type="response.completed", response=response, sequence_number=0
    )


def _delta(text: str) -> ResponseTextDeltaEvent:
    return ResponseTextDeltaEvent(
        type="response.output_text.delta",
        delta=text,
        item_id=FAKE_RESPONSES_ID,
        output_index=0,
        content_index=0,
        sequence_number=0,
        logprobs=[],
    )


def as_response(
    request: ModelRequest, text: str, calls: list[Json], reasoning: Any, usage: Json | None
) -> Response:
    """A reply in the library's form. `reasoning` is any JSON; `as_messages` gives it back with the calls."""
    output: list[Json] = []
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append({"type": "message", "role": "assistant", "status": "completed", "content": content})
    used = {item.get("call_id") for item in request.items}
    for call in calls:
        # Some servers give no id, or the same one each time.
        call_id = call["id"] if call["id"] and call["id"] not in used else new_call_id()
        used.add(call_id)
        name, arguments = call["name"], call["arguments"] or "{}"
        output.append({"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments})
    if calls and reasoning:
        kept = json.dumps([output[-1]["call_id"], reasoning], ensure_ascii=False)
        output.insert(0, {"type": "reasoning", "summary": [], "encrypted_content": kept})
    return Response.construct(
        id=FAKE_RESPONSES_ID,
        object="response",
        status="completed",
        output=[item | {"id": FAKE_RESPONSES_ID} for item in output],
        usage=usage,
    )


def as_usage(read: int, cached: int, written: int) -> Json:
    return {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": cached, "cache_write_tokens": 0},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + written,
    }


def as_messages(items: list[Json]) -> list[tuple[Json, Any]]:
    """Messages in the form of Chat Completions, each with the reasoning that came with it, or None."""
    kept = dict(json.loads(item["encrypted_content"]) for item in items if item.get("type") == "reasoning")
    plain = cast(list[TResponseInputItem], [item for item in items if item.get("type") != "reasoning"])
    messages: list[tuple[Json, Any]] = []
    for message in cast(list[Json], Converter.items_to_messages(plain)):
        calls = message.get("tool_calls", [])
        if calls and messages and messages[-1][0]["role"] == "assistant":
            # The history keeps a reply's text apart from its calls, and Gemini takes them only together.
            message["content"] = "\n\n".join(filter(None, [messages.pop()[0]["content"], message["content"]]))
        if calls or message.get("content") or message["role"] != "assistant":
            messages.append((message, kept.get(calls[-1]["id"]) if calls else None))
    return messages
