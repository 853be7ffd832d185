"""A scripted language model that speaks Chat Completions and Anthropic's streamed Messages."""

import asyncio
import base64
import contextlib
import itertools
import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.loopback import LoopbackServer

ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # (tool name, arguments); a string is sent as it is
    finish: str | None = "stop"  # "length", or None for a stream that just closes
    status: int = 200
    delay: float = 0
    chunk_delay: float = 0
    hold: threading.Event | None = None
    usage: bool = True


@dataclass
class ModelRequest:
    path: str
    body: dict
    headers: dict  # names in lower case
    at: float = field(default_factory=time.perf_counter)
    answered_at: float | None = None  # just before the answer's last bytes were written
    status: int | None = None
    tokens: int = 0  # of the prompt, as the server reports them

    @property
    def is_anthropic(self):
        return self.path == "/v1/messages"

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        """In the shape of Chat Completions whatever the protocol, each `content` a string."""
        messages = self.body.get("messages", [])
        if self.is_anthropic:
            system = [{"role": "system", "content": self.body["system"]}] if self.body.get("system") else []
            messages = system + [part for message in messages for part in _from_anthropic(message)]
        return [message | {"content": _text(message.get("content"))} for message in messages]

    @property
    def last_user_text(self):
        return next((m["content"] for m in reversed(self.messages) if m["role"] == "user"), "")

    @property
    def tool_results(self):
        """The text of each result since the last user message."""
        turn = itertools.takewhile(lambda message: message["role"] != "user", reversed(self.messages))
        return [message["content"] for message in turn if message["role"] == "tool"][::-1]

    @property
    def pictures(self):
        """The bytes of each JPEG in the prompt."""
        contents = (message.get("content") for message in self.body["messages"])
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        if self.is_anthropic:
            sources = [block["source"] for block in blocks if block["type"] == "image"]
            urls = [f"data:{source['media_type']};{source['type']},{source['data']}" for source in sources]
        else:
            urls = [block["image_url"]["url"] for block in blocks if block["type"] == "image_url"]
        return [base64.b64decode(url.removeprefix("data:image/jpeg;base64,"), validate=True) for url in urls]

    @property
    def tool_names(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools") or []]


class FakeModel(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.requests = []
        self.respond = lambda request: Reply("Hello.")
        self.server, self.context = None, None
        self._script = deque()
        self._call_ids = itertools.count(1)

    @property
    def url(self):
        return f"{self.origin}/v1"

    def script(self, *replies):
        """Queue replies, which are used before `respond` is asked."""
        self._script.extend(replies)

    def act_as(self, server, context):
        """Be "llama.cpp", which refuses a prompt beyond its context, or "ollama", which cuts it silently."""
        self.server, self.context = server, context

    def describe(self):
        return f"The model was asked: {[(r.last_user_text, r.status) for r in self.requests]}."

    async def handle(self, http):
        if (self.server, http.path) == ("llama.cpp", "/props"):
            return web.json_response({"default_generation_settings": {"n_ctx": self.context}})
        if (self.server, http.path) == ("ollama", "/api/ps"):
            names = {request.model for request in self.requests}  # a model is loaded by its first request
            names = {name if ":" in name else f"{name}:latest" for name in names}
            loaded = [{"name": name, "model": name, "context_length": self.context} for name in names]
            return web.json_response({"models": loaded})
        if http.path not in ("/v1/chat/completions", "/v1/messages"):
            return _error(404, f"Unknown path {http.path}")
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = ModelRequest(http.path, await http.json(), headers)
        request.tokens = len(json.dumps(request.body)) // 4
        if self.server == "ollama":
            request.tokens = min(request.tokens, self.context)
        if self.server == "llama.cpp" and request.tokens >= self.context:
            sizes = f"({request.tokens} tokens) exceeds the available context size ({self.context} tokens)"
            reply = Reply(f"request {sizes}, try increasing it", status=400)
        elif fault := _fault_in(request):
            reply = Reply(fault, status=400)
        else:
            reply = self._script.popleft() if self._script else self.respond(request)
        request.status = reply.status
        self.requests.append(request)
        self.notify()
        if reply.hold:
            await _released(reply.hold)
        await asyncio.sleep(reply.delay)
        calls = [
            (f"call_{next(self._call_ids)}", name, args if isinstance(args, str) else json.dumps(args))
            for name, args in reply.calls
        ]
        if reply.status != 200:
            response = _error(reply.status, reply.text or f"Scripted failure {reply.status}")
        elif request.body.get("stream"):
            events = _anthropic_events if request.is_anthropic else _chat_events
            response = await _stream(http, list(events(request, reply, calls)), reply.chunk_delay)
        else:
            response = web.json_response(_chat_completion(request, reply, calls))
        request.answered_at = time.perf_counter()
        self.notify()
        return response


async def _released(hold):
    """A daemon thread waits, because a pool's thread would block exit on a hold that is never released."""
    loop, released = asyncio.get_running_loop(), asyncio.Event()

    def wait():
        hold.wait()
        with contextlib.suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(released.set)

    threading.Thread(target=wait, daemon=True).start()
    await released.wait()


async def _stream(http, events, chunk_delay):
    if not chunk_delay:
        return web.Response(text="".join(events), content_type="text/event-stream")
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(http)
    for event in events:
        await response.write(event.encode())
        await asyncio.sleep(chunk_delay)
    return response


def _error(status, message):
    error = {"type": ERROR_TYPES.get(status, "api_error"), "message": message}
    return web.json_response({"type": "error", "error": error}, status=status)


def _text(content):
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if block["type"] == "text")
    return content or ""


def _from_anthropic(message):
    blocks = message["content"]
    if isinstance(blocks, str):
        yield message
        return
    results = [block for block in blocks if block["type"] == "tool_result"]
    for result in results:
        yield {"role": "tool", "tool_call_id": result["tool_use_id"], "content": result.get("content")}
    calls = [
        _tool_call(b["id"], b["name"], json.dumps(b["input"])) for b in blocks if b["type"] == "tool_use"
    ]
    if not results or len(results) < len(blocks):
        yield message | ({"tool_calls": calls} if calls else {})


def _fault_in(request):
    if not request.body.get("messages"):
        return "messages: at least one message is required"
    if request.is_anthropic and not request.body.get("stream"):
        return "This stand-in only streams /v1/messages"
    if request.is_anthropic and not all(message["content"] for message in request.body["messages"]):
        return "messages: all messages must have non-empty content"
    unanswered = set()
    for message in request.messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                return f"The tool result {message['tool_call_id']} does not follow its tool call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            break
        elif message["role"] == "assistant" and not (message["content"] or message.get("tool_calls")):
            return "An assistant message needs content or tool calls"
        else:
            unanswered = {call["id"] for call in message.get("tool_calls") or []}
    return f"These tool calls have no result: {sorted(unanswered)}" if unanswered else None


def _pieces(text):
    size = max(1, min(24, len(text) // 2))
    return [text[start : start + size] for start in range(0, len(text), size)]


def _token_counts(request, reply):
    """Four characters to a token: enough to see that usage is counted, no measure of a prompt."""
    return request.tokens, len(reply.text) // 4 + 10 * len(reply.calls) + 1


def _tool_call(call_id, name, arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _chat_finish(reply):
    return "tool_calls" if reply.calls and reply.finish == "stop" else reply.finish


def _chat_usage(request, reply):
    read, written = _token_counts(request, reply)
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {"usage": usage} if reply.usage else {}


def _chat_object(request, kind, choices):
    return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": request.model, "choices": choices}


def _chat_completion(request, reply, calls):
    message = {"role": "assistant", "content": reply.text or None}
    if calls:
        message["tool_calls"] = [_tool_call(*call) for call in calls]
    choice = {"index": 0, "message": message, "finish_reason": _chat_finish(reply)}
    return _chat_object(request, "chat.completion", [choice]) | _chat_usage(request, reply)


def _chat_events(request, reply, calls):
    def event(choices, **fields):
        return f"data: {json.dumps(_chat_object(request, 'chat.completion.chunk', choices) | fields)}\n\n"

    def delta(finish_reason=None, **fields):
        return event([{"index": 0, "delta": fields, "finish_reason": finish_reason}])

    yield delta(role="assistant")
    for piece in _pieces(reply.text):
        yield delta(content=piece)
    for index, (call_id, name, arguments) in enumerate(calls):
        yield delta(tool_calls=[{"index": index, **_tool_call(call_id, name, "")}])
        for piece in _pieces(arguments):
            yield delta(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    if reply.finish:
        yield delta(_chat_finish(reply))
        if reply.usage and (request.body.get("stream_options") or {}).get("include_usage"):
            yield event([], **_chat_usage(request, reply))
        yield "data: [DONE]\n\n"


def _anthropic_events(request, reply, calls):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    read, written = _token_counts(request, reply) if reply.usage else (0, 0)
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.model, "content": []}
    yield event("message_start", message=message | {"usage": {"input_tokens": read, "output_tokens": 0}})
    blocks = [({"type": "text", "text": ""}, "text_delta", "text", reply.text)] if reply.text else []
    for call_id, name, arguments in calls:
        block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        blocks.append((block, "input_json_delta", "partial_json", arguments))
    for index, (block, kind, key, content) in enumerate(blocks):
        yield event("content_block_start", index=index, content_block=block)
        for piece in _pieces(content):
            yield event("content_block_delta", index=index, delta={"type": kind, key: piece})
        yield event("content_block_stop", index=index)
    if reply.finish:
        reason = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens"}[_chat_finish(reply)]
        ending = {"stop_reason": reason, "stop_sequence": None}
        yield event("message_delta", delta=ending, usage={"output_tokens": written})
        yield event("message_stop")
