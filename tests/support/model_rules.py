"""What each provider refuses, by its documentation, its recorded errors and its users' reports."""

import itertools
import json
import re

GEMINI_FIELDS = {"model", "messages", "stream", "stream_options", "tools", "tool_choice", "response_format"}
GEMINI_FIELDS |= {"max_tokens", "max_completion_tokens", "temperature", "top_p", "reasoning_effort", "stop"}


def fault_in(request, server):
    """The status and message with which the server refuses the request, or None."""
    by_protocol = _anthropic if request.is_anthropic else _responses if request.is_responses else _chat
    by_dialect = _BY_DIALECT.get(server.dialect, lambda request, server: ())
    faults = itertools.chain(_any(request), by_protocol(request, server), by_dialect(request, server))
    fault = next(faults, None)
    return (400, fault) if isinstance(fault, str) else fault


def _steps(request, server):
    """Each message with calls since the user's last, and the server's answer that it came from, if any."""
    sent = request.body["messages"] if "chat" in request.path else request.messages
    turn = itertools.takewhile(lambda message: message["role"] != "user", reversed(sent))
    return [(m, server.answers.get(m["tool_calls"][0]["id"])) for m in turn if m.get("tool_calls")]


def _any(request):
    if not (request.body.get("messages") or request.body.get("input")):
        yield "messages: at least one message is required"
    unanswered = set()
    for message in request.messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                yield f"The tool result {message['tool_call_id']} does not follow its tool call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            break
        elif message["role"] == "assistant" and not (message["content"] or message.get("tool_calls")):
            yield "An assistant message needs content or tool calls"
        else:
            unanswered = {call["id"] for call in message.get("tool_calls") or []}
    if unanswered:
        yield f"These tool calls have no result: {sorted(unanswered)}"


def _chat(request, server):
    if server.dialect == "openai" and request.tool_names and request.body.get("reasoning_effort") != "none":
        yield "Function tools with reasoning_effort are not supported in /v1/chat/completions"
    for call in (call for message in request.messages for call in message.get("tool_calls") or ()):
        try:
            json.loads(call["function"]["arguments"])
        except ValueError:
            yield "Failed to parse tool call arguments as JSON"


def _responses(request, server):
    items = request.body["input"]
    for item, following in itertools.zip_longest(items, items[1:], fillvalue={}):
        if unknown := item.keys() & {"provider_data", "pictures"}:
            yield f"Unknown parameter: {unknown}"
        if item.get("type") != "reasoning":
            continue
        if (
            request.body.get("store") is False
            and not item.get("encrypted_content")
            and not item.get("content")
        ):
            yield (
                404,
                f"Item with id '{item['id']}' not found. Items are not persisted when `store` is false.",
            )
        if not following.get("id"):
            yield f"Item '{item['id']}' of type 'reasoning' was provided without its required following item."
    for _, answer in _steps(request, server):
        if answer and answer.thought and answer.reasoning_item not in items:
            yield "An item of type 'function_call' was provided without its required 'reasoning' item."
    schemas = [tool["parameters"] for tool in request.body.get("tools", ()) if tool.get("strict", True)]
    form = request.body.get("text", {}).get("format", {})
    for schema in schemas + [form.get("schema")] * bool(form.get("strict")):
        is_closed = schema.get("additionalProperties") is False
        if not is_closed or set(schema.get("required", ())) != set(schema.get("properties", ())):
            yield "A strict schema needs every property required, and additionalProperties false."


def _anthropic(request, server):
    body, thinking = request.body, request.body.get("thinking", {})
    contents = [message["content"] for message in body["messages"]]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    if not body.get("stream"):
        yield "This stand-in only streams /v1/messages"
    if not body.get("max_tokens"):
        yield "max_tokens: Field required"
    if not all(contents) or not all(block["text"].strip() for block in blocks if block["type"] == "text"):
        yield "messages: all messages must have non-empty content"
    if thinking.get("type") in ("disabled", "enabled") or body.keys() & {"temperature", "top_p", "top_k"}:
        yield "This model takes adaptive thinking only, and no sampling parameters"
    if body["messages"][-1]["role"] != "user" or body.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "This model takes neither a prefill nor a forced tool"
    if "block_binding" in thinking and "thinking-binding-controls" not in request.headers.get(
        "anthropic-beta", ""
    ):
        yield "thinking.block_binding: Extra inputs are not permitted"
    if sum("cache_control" in block for block in blocks) > 3:
        yield "A maximum of 4 blocks with cache_control may be provided"
    may_drop = thinking.get("block_binding", {}).get("prefix_mismatch_behavior") == "drop_block"
    for message, answer in _steps(request, server):
        if not answer or not answer.thought:
            continue
        call_id, earlier = message["tool_calls"][0]["id"], answer.request
        [content] = [
            each for each in contents if isinstance(each, list) and any(b.get("id") == call_id for b in each)
        ]
        if content[:2] != answer.thinking_blocks:
            yield "`thinking` or `redacted_thinking` blocks cannot be modified"
        same_start = request.messages[: len(earlier.messages)] == earlier.messages
        if not may_drop and not (same_start and body.get("tools") == earlier.body.get("tools")):
            yield "Invalid `signature` in `thinking` block: it is bound to a different conversation"


def _gemini(request, server):
    if unknown := request.body.keys() - GEMINI_FIELDS:
        yield f"Invalid JSON payload received. Unknown name {unknown}: Cannot find field."
    for before, message in itertools.pairwise(request.messages):
        if message.get("tool_calls") and before["role"] not in ("user", "tool"):
            yield "A function call turn must come right after a user turn or a function response turn."
    for message, answer in _steps(request, server):
        signature = (
            message["tool_calls"][0].get("extra_content", {}).get("google", {}).get("thought_signature")
        )
        if not signature or (answer and signature != answer.signature):
            yield "Function call is missing a thought_signature in functionCall parts."


def _openrouter(request, server):
    for message, answer in _steps(request, server):
        details = message.get("reasoning_details", [])
        sent = [(detail.get("text"), detail.get("signature")) for detail in details]
        if (answer and sent != [(answer.thought, answer.signature)]) or (
            "gemini" in request.model and not sent
        ):
            yield "The model requires its reasoning details to be preserved in each request."


def _deepseek(request, server):
    if request.body.get("response_format", {}).get("type") == "json_schema":
        yield "This response_format type is unavailable now"
    spoken = [message for message in request.messages if message["role"] == "assistant"]
    is_missing = request.tool_names and not all(message.get("reasoning_content") for message in spoken)
    if is_missing or any(a and m.get("reasoning_content") != a.thought for m, a in _steps(request, server)):
        yield "The `reasoning_content` in the thinking mode must be passed back to the API."


def _mistral(request, server):
    if unknown := request.body.keys() & {"store", "stream_options"}:
        yield 422, f"Extra inputs are not permitted: {unknown}"
    for before, message in itertools.pairwise(request.messages):
        if (before["role"], message["role"]) == ("tool", "user"):
            yield "Unexpected role 'user' after role 'tool'"
        if message["role"] == "tool" and not re.fullmatch(r"[A-Za-z0-9]{9}", message["tool_call_id"]):
            yield "Tool call id must be a-z, A-Z, 0-9, with a length of 9."


def _llama_cpp(request, server):
    if request.tokens >= server.context:
        sizes = f"({request.tokens} tokens) exceeds the available context size ({server.context} tokens)"
        yield f"request {sizes}, try increasing it"


_BY_DIALECT = {
    "gemini": _gemini,
    "openrouter": _openrouter,
    "deepseek": _deepseek,
    "mistral": _mistral,
    "llama.cpp": _llama_cpp,
}
