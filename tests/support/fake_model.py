"""A scripted language model, which speaks and refuses as the provider that it is told to be.

Without a dialect it is a plain server that answers on all three protocols and does not think.
"""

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

from tests.support import model_streams
from tests.support.loopback import LoopbackServer
from tests.support.model_rules import fault_in
from tests.support.model_streams import Answer, tool_call

HOSTED = ("openai", "anthropic", "gemini", "openrouter", "deepseek", "mistral")
DIALECTS = (*HOSTED, "ollama", "llama.cpp")
STREAMS = {
    "/v1/chat/completions": model_streams.chat_events,
    "/v1/messages": model_streams.anthropic_events,
    "/v1/responses": model_streams.responses_events,
}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # (tool name, arguments); a string is sent as it is
    finish: str | None = "stop"  # "length", "content_filter", "error", or None for a stream that closes
    status: int = 200
    delay: float = 0
    chunk_delay: float = 0
    hold: threading.Event | None = None
    usage: bool = True
    raw: tuple[str, str] | None = None  # a content type and a body, sent as they are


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
    def is_responses(self):
        return self.path == "/v1/responses"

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
        elif self.is_responses:
            messages = _from_responses(self.body)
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
        contents = (message.get("content") for message in self.body.get("messages") or self.body["input"])
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        if self.is_anthropic:
            sources = [block["source"] for block in blocks if block["type"] == "image"]
            urls = [f"data:{source['media_type']};{source['type']},{source['data']}" for source in sources]
        elif self.is_responses:
            urls = [block["image_url"] for block in blocks if block["type"] == "input_image"]
        else:
            urls = [block["image_url"]["url"] for block in blocks if block["type"] == "image_url"]
        return [base64.b64decode(url.removeprefix("data:image/jpeg;base64,"), validate=True) for url in urls]

    @property
    def tool_names(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools") or []]


class FakeModel(LoopbackServer):
    def __init__(self, dialect=None):
        super().__init__()
        self.dialect = dialect
        self.requests, self._loaded = [], set()
        self.respond = lambda request: Reply("Hello.")
        self.context = 32768
        self.cached_tokens = 0
        self.answers = {}  # those with calls, by the first call's id
        self._script = deque()
        self._call_ids = itertools.count(1)

    @property
    def url(self):
        return f"{self.origin}/v1"

    @property
    def settings(self):
        """What makes the application use it, in its dialect."""
        if self.dialect not in HOSTED:
            return {"LLM_MODEL": "stand-in", "LLM_BASE_URL": self.url}
        return {
            "LLM_MODEL": self.named("stand-in"),
            f"{self.dialect.upper()}_API_KEY": "key-for-the-stand-in",
            f"{self.dialect.upper()}_BASE_URL": self.origin if self.dialect == "anthropic" else self.url,
        }

    def named(self, model):
        """The value for a setting such as LLM_FALLBACK_MODEL."""
        return f"{self.dialect}/{model}" if self.dialect in HOSTED else model

    def script(self, *replies):
        """Queue replies, which are used before `respond` is asked."""
        self._script.extend(replies)

    def act_as(self, server, context):
        """Be "llama.cpp", which refuses a prompt beyond its context, or "ollama", which cuts it silently."""
        self.dialect, self.context = server, context

    def describe(self):
        return f"The model was asked: {[(r.last_user_text, r.status) for r in self.requests]}."

    async def handle(self, http):
        if (self.dialect, http.path) == ("ollama", "/api/generate"):  # with no prompt, it loads the model
            self._loaded.add(name := (await http.json())["model"])
            return web.json_response({"model": name, "response": "", "done": True, "done_reason": "load"})
        if http.path not in STREAMS:
            return self._about_itself(http.path)
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = ModelRequest(http.path, await http.json(), headers)
        # Four characters to a token: enough to see that usage is counted, no measure of a prompt.
        request.tokens = len(json.dumps(request.body)) // 4
        if self.dialect == "ollama":
            request.tokens = min(request.tokens, self.context)
        if fault := fault_in(request, self):
            reply = Reply(fault[1], status=fault[0])
        else:
            reply = self._script.popleft() if self._script else self.respond(request)
        request.status = reply.status
        self.requests.append(request)
        self.notify()
        if reply.hold:
            await _released(reply.hold)
        await asyncio.sleep(reply.delay)
        if reply.raw:
            response = web.Response(text=reply.raw[1], content_type=reply.raw[0], status=reply.status)
        elif reply.status != 200:
            response = self._error(reply.status, reply.text or f"Scripted failure {reply.status}")
        elif request.body.get("stream"):
            events = STREAMS[http.path](self._answer(request, reply))
            response = await _stream(http, list(events), reply.chunk_delay)
        else:
            response = web.json_response(model_streams.chat_completion(self._answer(request, reply)))
        request.answered_at = time.perf_counter()
        self.notify()
        return response

    def _answer(self, request, reply):
        form = "m{:08}" if self.dialect == "mistral" else "call_{}"
        calls = [
            (form.format(next(self._call_ids)), name, args if isinstance(args, str) else json.dumps(args))
            for name, args in reply.calls
        ]
        answer = Answer(self.dialect, request, reply, calls, self.cached_tokens)
        if calls:
            self.answers[calls[0][0]] = answer
        return answer

    def _about_itself(self, path):
        if (self.dialect, path) == ("llama.cpp", "/props"):
            return web.json_response({"default_generation_settings": {"n_ctx": self.context}})
        if (self.dialect, path) == ("ollama", "/api/ps"):
            names = self._loaded | {request.model for request in self.requests}
            names = {name if ":" in name else f"{name}:latest" for name in names}
            loaded = [{"name": name, "model": name, "context_length": self.context} for name in names]
            return web.json_response({"models": loaded})
        return self._error(404, f"Unknown path {path}")

    def _error(self, status, message):
        body = model_streams.error_body(self.dialect, status, message)
        # The clients take this as the time to wait before they try again.
        return web.json_response(body, status=status, headers={"retry-after-ms": "1"})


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


def _text(content):
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if block["type"].endswith("text"))
    return content or ""


def _from_anthropic(message):
    blocks = message["content"]
    if isinstance(blocks, str):
        yield message
        return
    results = [block for block in blocks if block["type"] == "tool_result"]
    for result in results:
        yield {"role": "tool", "tool_call_id": result["tool_use_id"], "content": result.get("content")}
    calls = [tool_call(b["id"], b["name"], json.dumps(b["input"])) for b in blocks if b["type"] == "tool_use"]
    if not results or len(results) < len(blocks):
        yield message | ({"tool_calls": calls} if calls else {})


def _from_responses(body):
    messages = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
    for item in body.get("input", []):
        if item.get("type") == "function_call":
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant"})
            call = tool_call(item["call_id"], item["name"], item["arguments"])
            messages[-1].setdefault("tool_calls", []).append(call)
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
        elif "role" in item:
            messages.append({"role": item["role"], "content": item["content"]})
    return messages
