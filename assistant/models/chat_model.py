"""Chat Completions, as Gemini, OpenRouter, DeepSeek, Mistral, Ollama and llama.cpp each speak it.

The agents library's own class takes a cut-off stream for a whole one, fails on Gemini's calls and Mistral's
thinking, and drops OpenRouter's reasoning.
"""

from collections.abc import AsyncGenerator
from typing import Any

import openai
from openai.types.responses import Response

from assistant.models.errors import BadReply, CutOff, Filtered, NoReply
from assistant.models.provider_model import Json, ProviderModel, as_messages, as_response, as_usage
from assistant.models.providers import Endpoint
from assistant.turn_model import ModelRequest, read_object

WHOLE = ("stop", "tool_calls", "eos", "eos_token", "stop_sequence")
# Gemini refuses a call in the current turn that it did not sign, unless it bears this documented mark.
UNSIGNED = "skip_thought_signature_validator"


class ChatModel(ProviderModel):
    def __init__(self, endpoint: Endpoint, client: openai.AsyncOpenAI) -> None:
        self._endpoint, self._client = endpoint, client

    async def reply(self, request: ModelRequest) -> AsyncGenerator[str | Response]:
        reply = _Reply()
        # Plain JSON both ways, with the fields that only some servers have.
        body = {"model": self._endpoint.model, "stream": True} | self._body(request)
        stream = await self._client.post(
            "/chat/completions",
            body=body,
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[Json],
            options={"security": {"bearer_auth": True}},  # Never an OPENAI_ADMIN_KEY from the environment.
        )
        async with stream:
            async for chunk in stream:
                if text := reply.add(chunk):
                    yield text
        reply.require_whole()
        yield as_response(request, reply.text, reply.calls, reply.reasoning(), reply.usage)

    def _body(self, request: ModelRequest) -> Json:
        provider, settings = self._endpoint.provider, request.settings
        body: Json = {
            "messages": self._messages(request),
            "max_tokens": settings.max_tokens,
            "temperature": settings.temperature,
            "stream_options": None if provider == "mistral" else {"include_usage": True},
        }
        if request.tools:
            functions = (
                {"name": tool.name, "description": tool.description, "parameters": tool.params_json_schema}
                for tool in request.tools
            )
            body["tools"] = [{"type": "function", "function": function} for function in functions]
        elif request.schema and provider == "deepseek":
            body["response_format"] = {"type": "json_object"}
        elif request.schema:  # Beside tools, an enforced schema is refused or leaves no way to call them.
            schema = {"name": "answer", "schema": request.schema.json_schema(), "strict": False}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        extra: Any = settings.extra_body or {}
        return {name: value for name, value in body.items() if value is not None} | dict(extra)

    def _messages(self, request: ModelRequest) -> list[Json]:
        provider = self._endpoint.provider
        messages = [{"role": "system", "content": request.instructions}] if request.instructions else []
        for message, reasoning in as_messages(request.items):
            if reasoning:
                message |= reasoning["message"]
                for call, fields in zip(message["tool_calls"], reasoning["calls"], strict=False):
                    call |= fields
            if message.get("tool_calls") and (provider == "gemini" or "gemini" in self._endpoint.model):
                _mark_if_unsigned(message, provider)
            if provider == "deepseek" and message["role"] == "assistant":
                message.setdefault("reasoning_content", " ")  # DeepSeek refuses a tool loop without any.
            after_tool = messages and "tool_call_id" in messages[-1]
            if provider == "mistral" and message["role"] == "user" and after_tool:
                messages.append({"role": "assistant", "content": "…"})  # Mistral refuses `user` after `tool`.
            messages.append(message)
        return messages


def _mark_if_unsigned(message: Json, provider: str | None) -> None:
    first = message["tool_calls"][0]
    if provider == "openrouter":
        mark = {"type": "reasoning.encrypted", "data": UNSIGNED, "format": "google-gemini-v1"}
        message.setdefault("reasoning_details", [mark | {"id": first["id"], "index": 0}])
    else:
        first.setdefault("extra_content", {"google": {"thought_signature": UNSIGNED}})


def _begins_another(call: Json, call_id: str | None, arguments: str | None) -> bool:
    """Gemini gives its calls no index, and some servers give them all the same index and id."""
    has_new_id = call_id and call_id != call["id"]
    return bool(has_new_id or (arguments and read_object(call["arguments"]) is not None))


class _Reply:
    """Puts the chunks of a stream together."""

    def __init__(self) -> None:
        self.text = ""
        self.calls: list[Json] = []
        self.usage: Json | None = None
        self._fields: Json = {}
        self._thinking = ""
        self._endings: list[str] = []
        self._has_begun = False

    def add(self, chunk: Json) -> str:
        """Returns the text that the chunk adds."""
        self._has_begun = True
        if usage := chunk.get("usage"):
            read, cached = usage.get("prompt_tokens") or 0, usage.get("prompt_tokens_details") or {}
            # Gemini counts its thinking only in the total.
            written = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read)
            self.usage = as_usage(read, cached.get("cached_tokens") or 0, written)
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        if ending := "refusal" if delta.get("refusal") else choice.get("finish_reason"):
            self._endings.append(ending)
        for name in ("reasoning", "reasoning_content"):
            if delta.get(name):
                self._fields[name] = self._fields.get(name, "") + delta[name]
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        for call in delta.get("tool_calls") or ():
            self._add_call(call)
        text = delta.get("content") or ""
        if isinstance(text, list):  # Mistral
            thoughts = (thought for part in text for thought in part.get("thinking", ()))
            self._thinking += "".join(thought.get("text", "") for thought in thoughts)
            text = "".join(part.get("text", "") for part in text)
        self.text += text
        return text

    def _add_detail(self, piece: Json) -> None:
        """OpenRouter streams a text or summary in pieces, and an encrypted part whole."""
        details = self._fields.setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        if "data" in piece or any(piece.get(name) != last.get(name) for name in ("type", "index")):
            details.append(piece)
            return
        for name, value in piece.items():
            if value:
                last[name] = (last.get(name) or "") + value if name in ("text", "summary") else value

    def _add_call(self, piece: Json) -> None:
        function, index, call_id = piece.get("function") or {}, piece.get("index"), piece.get("id")
        call = next((call for call in reversed(self.calls) if call["index"] == index), None)
        if not call or (function.get("name") and _begins_another(call, call_id, function.get("arguments"))):
            call = {"index": index, "id": call_id, "name": "", "arguments": "", "fields": {}}
            self.calls.append(call)
        call["name"] = call["name"] or function.get("name") or ""
        call["arguments"] += function.get("arguments") or ""
        if piece.get("extra_content"):
            call["fields"]["extra_content"] = piece["extra_content"]

    def require_whole(self) -> None:
        if not self._has_begun:
            raise NoReply
        for ending in self._endings or ["length"]:
            if ending in ("length", "model_length"):
                raise CutOff
            if ending.startswith(("content_filter", "refusal")):
                raise Filtered
            if ending not in WHOLE:
                raise BadReply(f"its server broke off the reply ({ending})")

    def reasoning(self) -> Json | None:
        """The fields to send back on the message, and on each of its calls."""
        message, calls = dict(self._fields), [call["fields"] for call in self.calls]
        if "reasoning_details" in message:
            message.pop("reasoning", None)  # the same text again
        if self._thinking:
            thinking = {"type": "thinking", "thinking": [{"type": "text", "text": self._thinking}]}
            message["content"] = [thinking, *[{"type": "text", "text": self.text}] * bool(self.text)]
        elif "</think>" in self.text:
            message["content"] = self.text
        return {"message": message, "calls": calls} if message or any(calls) else None
