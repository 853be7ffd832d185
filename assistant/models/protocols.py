"""The model behind an endpoint, in its provider's protocol."""

import openai
from agents.model_settings import ModelSettings
from agents.tracing import set_trace_provider, set_tracing_disabled
from agents.tracing.provider import DefaultTraceProvider

from assistant.models.chat_model import ChatModel
from assistant.models.provider_model import CONNECT_SECONDS, RETRIES, ProviderModel
from assistant.models.providers import Endpoint
from assistant.models.responses_model import ResponsesModel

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
        http_client=openai.DefaultAsyncHttpxClient(),
    )
    if endpoint.provider == "openai" or client.base_url.host == "api.openai.com":
        # OpenAI stores nothing for us, so reasoning has to travel with each request.
        return ResponsesModel(endpoint.model, client), ModelSettings(
            max_tokens=cap, store=False, response_include=["reasoning.encrypted_content"]
        )
    # A small model that thinks first takes minutes over a step that needs ten tokens.
    unthinking = NO_THINKING if endpoint.guided and endpoint.is_own_server else None
    return ChatModel(endpoint, client), ModelSettings(max_tokens=cap, extra_body=unthinking)
