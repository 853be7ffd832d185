"""Anthropic's own API. It has a module to itself because importing it costs time and memory."""

from collections.abc import AsyncIterator
from typing import Any

from agents.extensions.models.any_llm_model import AnyLLMModel
from any_llm.providers.anthropic import AnthropicProvider
from any_llm.types.completion import CompletionParams
from openai.types.chat import ChatCompletionChunk

from assistant.models import only_whole
from assistant.providers import Endpoint


def _marked(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    *earlier, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [*earlier, last | {"cache_control": {"type": "ephemeral"}}]


class _CachingProvider(AnthropicProvider):
    """Anthropic caches a prompt only up to a mark, and charges extra for storing it."""

    @staticmethod
    def _convert_completion_params(params: CompletionParams, **kwargs: Any) -> dict[str, Any]:
        body = AnthropicProvider._convert_completion_params(params, **kwargs)
        body["system"], messages = _marked(body["system"]), body["messages"]
        results = [
            isinstance(each["content"], list) and "tool_use_id" in each["content"][0] for each in messages
        ]
        asked = max(n for n, each in enumerate(messages) if each["role"] == "user" and not results[n])
        # The next turn shares all before the owner's message, which holds recall. The next round shares all.
        for message in messages[:asked][-1:] + messages[-1:] * results[-1]:
            message["content"] = _marked(message["content"])
        return body


class AnthropicModel(AnyLLMModel):
    def __init__(self, endpoint: Endpoint, silence_seconds: float) -> None:
        super().__init__(f"anthropic/{endpoint.model}", api="chat_completions")
        self._provider = _CachingProvider(
            api_key=endpoint.key.get_secret_value(),
            api_base=endpoint.base_url,
            timeout=silence_seconds,
            max_retries=1,
        )

    def _get_provider(self) -> Any:
        return self._provider

    def _normalize_chat_stream(self, stream: Any, **options: Any) -> AsyncIterator[ChatCompletionChunk]:
        return only_whole(super()._normalize_chat_stream(stream, **options))
