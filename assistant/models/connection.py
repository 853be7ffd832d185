"""One model, and what holds for every call to it: the daily limit, its context, a deadline and a cap."""

import asyncio
import math
import time
from contextlib import aclosing
from datetime import timedelta

from openai.types.responses import ResponseUsage

from assistant.models.context_size import context_tokens
from assistant.models.errors import BadReply, CutOff, context_overflow, describe_failure, refuses_key
from assistant.models.fitting import DoesNotFit, fit, prompt_text, prompt_tokens
from assistant.models.protocols import connect
from assistant.models.providers import Endpoint
from assistant.turn import KeyRefused, Turn
from assistant.turn_model import Events, ModelRequest
from config import Settings
from services.core import Unavailable
from services.core.events import EventLog
from services.core.outages import Outages
from services.core.usage import TokenUsage, Usage, estimate_tokens

DEADLINE_IN_TIMEOUTS = 3
MAX_REPLY_CHARACTERS = 100_000
REPLY_TOKENS = 1024
"""The part of the context that a prompt leaves free."""
MAX_SHORTENINGS = 3
CONTEXT_FRESH_SECONDS = 120
MIN_PLAUSIBLE_TOKENS = 1000
LARGER_CONTEXT = "Give it a larger one: OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp."


class ModelConnection:
    def __init__(
        self, endpoint: Endpoint, settings: Settings, usage: Usage, events: EventLog, outages: Outages
    ) -> None:
        self.endpoint = endpoint
        self._model, self.model_settings = connect(endpoint, settings.llm_timeout_seconds)
        self._settings, self._usage, self._events, self._outages = settings, usage, events, outages
        self._context: int | None = None
        """In tokens, as far as it is known."""
        self._asked_at = -math.inf
        self._cut_at = 0
        """Where the server last cut a prompt short."""

    async def stream(self, purpose: str, turn: Turn, request: ModelRequest) -> Events:
        """Raises Unavailable if this model fails."""
        await self._learn_context()
        for shortenings in range(MAX_SHORTENINGS + 1):
            self._usage.require_allowance()
            try:
                if context := self._context:
                    request = fit(request, context - min(REPLY_TOKENS, context // 8), turn.owner_messages)
                async with aclosing(self._call(purpose, turn, request)) as events:
                    async for event in events:
                        yield event
                return
            except Exception as error:
                if not context_overflow(error) or shortenings == MAX_SHORTENINGS:
                    raise self._failure(error) from None
                self._context = prompt_tokens(request) * 3 // 4

    async def _learn_context(self) -> None:
        """Ask for the context size now and then, as the server may have restarted with another."""
        if time.monotonic() - self._asked_at > CONTEXT_FRESH_SECONDS:
            self._asked_at = time.monotonic()
            is_meant = self.endpoint.is_own_server or self.endpoint.setting == self._settings.llm_model
            given = self._settings.llm_context_tokens if is_meant else None
            self._context = given or await context_tokens(self.endpoint)

    async def _call(self, purpose: str, turn: Turn, request: ModelRequest) -> Events:
        events = self._model.stream(request)
        started, seconds = time.monotonic(), DEADLINE_IN_TIMEOUTS * self._settings.llm_timeout_seconds
        written, usage, was_refused = "", None, False
        try:
            async with aclosing(events):
                while True:
                    # Keep-alives reset the client's own timeout, so they could go on for ever.
                    async with asyncio.timeout(started + seconds - time.monotonic()):
                        event = await anext(events, None)
                    if event is None:
                        break
                    written += getattr(event, "delta", "")
                    if len(written) > MAX_REPLY_CHARACTERS:
                        raise BadReply("its reply did not end")
                    if event.type == "response.completed":
                        usage = event.response.usage
                    yield event
        except Exception as error:
            was_refused = not written and not isinstance(error, CutOff | TimeoutError)
            raise
        finally:
            if not was_refused:
                self._count(purpose, turn, request, written, usage, time.monotonic() - started)

    def _count(
        self,
        purpose: str,
        turn: Turn,
        request: ModelRequest,
        written: str,
        usage: ResponseUsage | None,
        seconds: float,
    ) -> None:
        """A call whose server reports no usage is estimated, so that it still counts toward the limit."""
        sent, model = estimate_tokens(prompt_text(request)), self.endpoint.setting
        if usage and usage.input_tokens:
            tokens = (usage.input_tokens, usage.input_tokens_details.cached_tokens or 0, usage.output_tokens)
        else:
            tokens = (sent, 0, estimate_tokens(written))
        spent = TokenUsage(purpose, 1, *tokens)
        self._usage.record(model, spent)
        details = {"tokens": spent.tokens, "seconds": round(seconds, 3), "output": written}
        self._events.record("model", turn=turn.key, model=model, purpose=purpose, **details)
        if self.endpoint.is_own_server:
            self._watch_for_cuts(sent, spent.input_tokens)

    def _watch_for_cuts(self, sent: int, read: int) -> None:
        """Ollama drops the start of a prompt that is too long, and only its count of tokens shows it."""
        name = f"context:{self.endpoint.setting}"
        if MIN_PLAUSIBLE_TOKENS <= read < sent * 0.6:
            self._context = self._cut_at = read
            cause = (
                f"The model {self.endpoint.setting} read only {read:,} of about {sent:,} tokens, so its"
                f" context is too small and its answer may be wrong. {LARGER_CONTEXT}"
            )
            self._outages.report(name, cause, tell_after=timedelta(0))
        elif read > self._cut_at:
            self._outages.clear(name)

    def _failure(self, error: Exception) -> Unavailable:
        if isinstance(error, DoesNotFit):
            advice = f" {LARGER_CONTEXT}" * self.endpoint.is_own_server
            return Unavailable(
                f"This is too long for the context of the model {self.endpoint.setting}.{advice}"
            )
        failure = KeyRefused if refuses_key(error) else Unavailable
        return failure(self._settings.redact(describe_failure(self.endpoint, error)))
