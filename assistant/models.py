"""Model clients that treat a cut-off reply as a failure, and their errors in the owner's words."""

from collections.abc import AsyncIterator
from typing import Any, cast

import openai
from agents.model_settings import ModelSettings
from agents.models.interface import Model
from agents.models.openai_chatcompletions import OpenAIChatCompletionsModel
from agents.tracing import set_trace_processors, set_tracing_disabled
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from assistant.providers import Endpoint

CONNECT_SECONDS = 10

# By default the library uploads every prompt to OpenAI as a trace. Ours are in the event log.
set_tracing_disabled(True)
set_trace_processors([])


class CutOff(Exception):
    def __init__(self) -> None:
        super().__init__("its reply was cut off")


async def only_whole(chunks: Any) -> AsyncIterator[ChatCompletionChunk]:
    """The library takes a truncated stream for a finished one, and would run its half-written tool calls."""
    finish_reason = None
    try:
        async for chunk in chunks:
            finish_reason = (chunk.choices and chunk.choices[0].finish_reason) or finish_reason
            yield chunk
    finally:
        await (getattr(chunks, "aclose", None) or chunks.close)()
    if finish_reason in (None, "length", "content_filter"):
        raise CutOff


class _Client(openai.AsyncOpenAI):
    """Posts the body as it is: `chat.completions.create` spends a millisecond on every past message."""

    @property
    def chat(self) -> Any:
        return self

    @property
    def completions(self) -> Any:
        return self

    async def create(self, *, extra_headers: Any, extra_query: Any, extra_body: Any, **body: Any) -> Any:
        for tool in body.get("tools") or ():
            tool["function"].pop("strict", None)  # always false, which is the default, and it costs tokens
        chunks = await self.post(
            "/chat/completions",
            body={name: value for name, value in body.items() if not isinstance(value, openai.Omit)},
            options={"headers": extra_headers},
            cast_to=ChatCompletion,
            stream=True,
            stream_cls=openai.AsyncStream[ChatCompletionChunk],
        )
        return only_whole(chunks)


def connect(endpoint: Endpoint, silence_seconds: float) -> tuple[Model, ModelSettings]:
    key = endpoint.key.get_secret_value()
    if endpoint.speaks_anthropic:
        from assistant.anthropic_model import AnthropicModel

        # Without "auto" the client switches thinking off, which some models refuse.
        return AnthropicModel(endpoint, silence_seconds), ModelSettings(
            max_tokens=8192, extra_args={"reasoning_effort": "auto"}
        )
    timeout = openai.Timeout(silence_seconds, connect=CONNECT_SECONDS)
    client = _Client(base_url=endpoint.base_url, api_key=key, timeout=timeout, max_retries=1)
    model = OpenAIChatCompletionsModel(endpoint.model, client, buffer_streamed_tool_calls=True)
    # Only OpenAI stores requests by default, and other servers may refuse the field.
    store = False if endpoint.key_name == "OPENAI_API_KEY" else None
    return model, ModelSettings(include_usage=True, store=store)


def _original(error: Exception) -> Exception:
    return cast(Exception, getattr(error, "original_exception", None) or error)


def refuses_key(error: Exception) -> bool:
    return getattr(_original(error), "status_code", None) in (401, 403)


def context_overflow(error: Exception) -> bool:
    return "exceeds the available context size" in str(error)


def describe_failure(endpoint: Endpoint, error: Exception) -> str:
    error = _original(error)
    status, kind = getattr(error, "status_code", None), type(error).__name__
    if refuses_key(error):
        cause = f"its server refused the key; check {endpoint.key_name}"
    elif status == 404:
        cause = "its server does not know that model or address"
    elif status == 429:
        cause = "its rate limit or quota is reached"
    elif status and status >= 500:
        cause = f"its server has a fault (HTTP {status})"
    elif "Timeout" in kind:
        cause = "it did not answer in time"
    elif "Connect" in kind or kind in ("ReadError", "RemoteProtocolError"):
        cause = "its server cannot be reached"
    else:
        cause = " ".join(str(error).split())[:300].rstrip(".") or kind
    return f"The model {endpoint.setting} failed: {cause}."
