"""Anthropic's own API. It has a module to itself because importing it costs time and memory."""

from collections.abc import AsyncIterator
from typing import Any

from agents.extensions.models.any_llm_model import AnyLLMModel
from any_llm import AnyLLM
from openai.types.chat import ChatCompletionChunk

from assistant.models import only_whole
from assistant.providers import Endpoint


class AnthropicModel(AnyLLMModel):
    def __init__(self, endpoint: Endpoint, silence_seconds: float) -> None:
        super().__init__(f"anthropic/{endpoint.model}", api="chat_completions")
        self._provider = AnyLLM.create(
            "anthropic",
            api_key=endpoint.key.get_secret_value(),
            api_base=endpoint.base_url,
            timeout=silence_seconds,
            max_retries=1,
        )

    def _get_provider(self) -> Any:
        return self._provider

    def _normalize_chat_stream(self, stream: Any, **options: Any) -> AsyncIterator[ChatCompletionChunk]:
        return only_whole(super()._normalize_chat_stream(stream, **options))
