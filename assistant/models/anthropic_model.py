"""Anthropic's own API. It has a module to itself because importing it costs time and memory."""

import json
from collections.abc import AsyncGenerator

import anthropic
from openai.types.responses import Response

from assistant.models.errors import BadReply, CutOff, Filtered, NoReply
from assistant.models.provider_model import (
    CONNECT_SECONDS,
    RETRIES,
    Json,
    ProviderModel,
    as_messages,
    as_response,
    as_usage,
)
from assistant.models.providers import Endpoint
from assistant.turn_model import ModelRequest

CACHED = {"cache_control": {"type": "ephemeral"}}
THINKING_BLOCKS = ("thinking", "redacted_thinking")
# Thinking is bound to the prompt that it was made for. Once a tool has been loaded, Anthropic refuses the
# request, unless it is allowed to pass over the thinking that no longer fits.
LOOSE_BINDING = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
BINDING_BETA = {"anthropic-beta": "thinking-binding-controls-2026-08-01"}


class AnthropicModel(ProviderModel):
    """An output schema is not sent: Anthropic enforces only strict ones."""

    def __init__(self, endpoint: Endpoint, silence_seconds: float) -> None:
        self._name = endpoint.model
        self._messages = anthropic.AsyncAnthropic(
            api_key=endpoint.key.get_secret_value(),
            base_url=endpoint.base_url,
            timeout=anthropic.Timeout(silence_seconds, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
            http_client=anthropic.DefaultAsyncHttpxClient(),
        ).messages

    async def reply(self, request: ModelRequest) -> AsyncGenerator[str | Response]:
        body = _body(request)
        stream = await self._messages.create(
            model=self._name,
            max_tokens=request.settings.max_tokens or 0,
            messages=[],
            stream=True,
            extra_body=body,
            extra_headers=BINDING_BETA if "thinking" in body else None,
        )
        blocks: dict[int, Json] = {}
        usage: Json = {}
        ending = None
        async with stream:
            async for event in stream:
                if event.type == "message_start":
                    usage = event.message.usage.to_dict()
                elif event.type == "content_block_start":
                    blocks[event.index] = event.content_block.to_dict()
                elif event.type == "content_block_delta":
                    block = blocks[event.index]
                    for name in ("text", "thinking", "signature", "partial_json"):
                        if piece := getattr(event.delta, name, None):
                            block[name] = block.get(name, "") + piece
                    if event.delta.type == "text_delta":
                        yield event.delta.text
                elif event.type == "message_delta":
                    ending = event.delta.stop_reason
                    usage |= event.usage.to_dict(exclude_none=True)
        if not usage:
            raise NoReply
        _require_whole(ending)
        yield _response(request, list(blocks.values()), usage)


def _require_whole(ending: str | None) -> None:
    if ending in (None, "max_tokens"):
        raise CutOff
    if ending == "refusal":
        raise Filtered
    if ending not in ("end_turn", "tool_use", "stop_sequence"):
        raise BadReply(f"its server broke off the reply ({ending})")


def _response(request: ModelRequest, blocks: list[Json], usage: Json) -> Response:
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    calls = [
        {"id": block["id"], "name": block["name"], "arguments": block.get("partial_json")}
        for block in blocks
        if block["type"] == "tool_use"
    ]
    # Thinking may stand between the other blocks, so their order is kept with it. None stands for a call.
    order = [None if block["type"] == "tool_use" else block for block in blocks]
    has_thought = any(block["type"] in THINKING_BLOCKS for block in blocks)
    cached = usage.get("cache_read_input_tokens") or 0
    read = usage["input_tokens"] + cached + (usage.get("cache_creation_input_tokens") or 0)
    tokens = as_usage(read, cached, usage["output_tokens"])
    return as_response(request, text, calls, order if has_thought else None, tokens)


def _body(request: ModelRequest) -> Json:
    body: Json = {}
    messages: list[Json] = []
    for message, reasoning in as_messages(request.items):
        role = "assistant" if message["role"] == "assistant" else "user"
        blocks = [block for block in _blocks(message, reasoning) if block.get("text", "-").strip()]
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": blocks})
        if reasoning:
            body["thinking"] = LOOSE_BINDING
    _mark_for_caching(messages)
    if request.instructions:
        body["system"] = [{"type": "text", "text": request.instructions} | CACHED]
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.params_json_schema}
            for tool in request.tools
        ]
    return body | {"messages": messages}


def _blocks(message: Json, order: list[Json | None] | None) -> list[Json]:
    content = message.get("content") or ""
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}]
    calls = (
        {
            "type": "tool_use",
            "id": call["id"],
            "name": call["function"]["name"],
            "input": json.loads(call["function"]["arguments"]),
        }
        for call in message.get("tool_calls", ())
    )
    if order:
        return [block or next(calls) for block in order]
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [*(_picture(part) if part["type"] == "image_url" else part for part in parts), *calls]


def _picture(part: Json) -> Json:
    media_type, _, data = part["image_url"]["url"].removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _mark_for_caching(messages: list[Json]) -> None:
    """Anthropic caches a prompt only up to a mark, and charges extra for storing it."""
    results = [each["content"][-1]["type"] == "tool_result" for each in messages]
    asked = max(
        (n for n, each in enumerate(messages) if each["role"] == "user" and not results[n]), default=0
    )
    # The next turn shares all before the owner's message, which holds recall. The next round shares all.
    for message in messages[:asked][-1:] + messages[-1:] * any(results[-1:]):
        message["content"][-1] = message["content"][-1] | CACHED
