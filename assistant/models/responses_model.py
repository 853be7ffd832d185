"""OpenAI's Responses API, through the agents library's own model."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, cast

import openai
from agents.models.interface import ModelTracing
from agents.models.openai_responses import OpenAIResponsesModel
from openai.types.responses import Response

from assistant.models.errors import BadReply, CutOff, Filtered, NoReply
from assistant.models.provider_model import ProviderModel
from assistant.turn_model import ModelRequest


class ResponsesModel(ProviderModel):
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
