"""The model behind an endpoint, in its provider's protocol."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, cast

import openai
from agents.model_settings import ModelSettings
from agents.models.interface import ModelTracing
from agents.models.openai_responses import OpenAIResponsesModel
from agents.tracing import set_trace_provider, set_tracing_disabled
from agents.tracing.provider import DefaultTraceProvider
from openai.types.responses import Response

from assistant.models.chat_model import ChatModel
from assistant.models.errors import BadReply, CutOff, Filtered, NoReply
from assistant.models.provider_model import CONNECT_SECONDS, RETRIES, ProviderModel
from assistant.models.providers import Endpoint
from assistant.turn_model import ModelRequest
from services.core.http import certificates

# Thinking tokens count toward these limits.
MAX_HOSTED_OUTPUT_TOKENS = 16_000
MAX_OWN_OUTPUT_TOKENS = 4096
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}

# By default the library uploads every prompt to OpenAI as a trace. Ours are in the event log.
set_trace_provider(DefaultTraceProvider())  # One with no exporter.
set_tracing_disabled(True)


def connect(endpoint: Endpoint, silence_seconds: float) -> tuple[ProviderModel, ModelSettings]:
    cap = MAX_OWN_OUTPUT_TOKENS if endpoint.is_own_server else MAX_HOSTED_OUTPUT_TOKENS
    if endpoint.provider == "anthropic":
        from assistant.models.anthropic_model import AnthropicModel

        return AnthropicModel(endpoint, silence_seconds), ModelSettings(max_tokens=cap)
    client = openai.AsyncOpenAI(
        base_url=endpoint.base_url,
        api_key=endpoint.key.get_secret_value(),
        timeout=openai.Timeout(silence_seconds, connect=CONNECT_SECONDS),
        max_retries=RETRIES,
        # The built-in one closes itself in whichever event loop runs when it is collected, and fails there.
        http_client=openai.DefaultAsyncHttpxClient(verify=certificates()),
    )
    if endpoint.provider == "openai" or client.base_url.host == "api.openai.com":
        # OpenAI stores nothing for us, so reasoning has to travel with each request.
        return ResponsesModel(endpoint.model, client), ModelSettings(
            max_tokens=cap, store=False, response_include=["reasoning.encrypted_content"]
        )
    # A small model that thinks first takes minutes over a step that needs ten tokens.
    unthinking = NO_THINKING if endpoint.guided and endpoint.is_own_server else None
    return ChatModel(endpoint, client), ModelSettings(max_tokens=cap, extra_body=unthinking)


class ResponsesModel(ProviderModel):
    """OpenAI's Responses API, through the agents library's own model."""

    def __init__(self, name: str, client: openai.AsyncOpenAI) -> None:
        self._model = OpenAIResponsesModel(name, client)

    async def reply(self, request: ModelRequest) -> AsyncGenerator[str | Response]:
        events = self._model.stream_response(
            request.instructions,
            cast(Any, request.items),
            request.settings,
            list(request.tools),
            request.schema,
            [],
            ModelTracing.DISABLED,
        )
        failure: type[CutOff | NoReply] = NoReply
        whole = None
        async with aclosing(cast(AsyncGenerator[Any], events)):
            async for event in events:
                failure = CutOff
                if event.type == "response.output_text.delta":
                    yield event.delta
                elif event.type == "response.refusal.delta":
                    raise Filtered
                elif event.type == "response.incomplete":
                    details = event.response.incomplete_details
                    raise Filtered if details and details.reason == "content_filter" else CutOff
                elif event.type == "response.failed" and event.response.error:
                    raise BadReply(f"{event.response.error.message} ({event.response.error.code})")
                elif event.type == "error":
                    raise BadReply(f"{event.message} ({event.code})")
                elif event.type == "response.completed":
                    whole = event.response
        if not whole:
            raise failure
        yield whole
