"""A scripted reply on each provider's wire. The shapes follow recordings of the real services."""

import json
from dataclasses import dataclass

ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


@dataclass
class Answer:
    dialect: str | None
    request: object
    reply: object
    calls: list  # (id, name, arguments as text)
    cached: int

    @property
    def thought(self):
        """A dialect thinks before its calls, and wants that back."""
        return f"I should call {self.calls[0][1]}." if self.dialect and self.calls else ""

    @property
    def signature(self):
        return f"signature-of-{self.calls[0][0]}"

    @property
    def tokens(self):
        return self.request.tokens, len(self.reply.text) // 4 + 10 * len(self.calls) + 1

    @property
    def finish(self):
        has_calls = self.calls and self.reply.finish == "stop" and self.dialect != "gemini"
        return "tool_calls" if has_calls else self.reply.finish

    @property
    def thinking_blocks(self):
        thinking = {"type": "thinking", "thinking": self.thought, "signature": self.signature}
        return [thinking, {"type": "redacted_thinking", "data": self.signature}]

    @property
    def reasoning_item(self):
        item_id = f"rs_{self.calls[0][0]}"
        return {"type": "reasoning", "id": item_id, "summary": [], "encrypted_content": self.signature}


def error_body(dialect, status, message):
    if dialect == "gemini":
        return [{"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}]
    if dialect in ("openrouter", "llama.cpp"):
        return {"error": {"code": status, "message": message}}
    if dialect == "mistral":
        return {"object": "error", "message": message}
    return {"type": "error", "error": {"type": ERROR_TYPES.get(status, "api_error"), "message": message}}


def tool_call(call_id, name, arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _pieces(text):
    size = max(1, min(24, len(text) // 2))
    return [text[start : start + size] for start in range(0, len(text), size)]


def named_event(kind, /, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def chat_chunk(choices, **fields):
    chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "stand-in"}
    return f"data: {json.dumps(chunk | {'choices': choices} | fields)}\n\n"


def chat_delta(finish_reason=None, **fields):
    return chat_chunk([{"index": 0, "delta": fields, "finish_reason": finish_reason}])


def _chat_usage(answer):
    read, written = answer.tokens
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return (
        {"usage": usage | {"prompt_tokens_details": {"cached_tokens": answer.cached}}}
        if answer.reply.usage
        else {}
    )


def chat_completion(answer):
    message = {"role": "assistant", "content": answer.reply.text or None}
    if answer.calls:
        message["tool_calls"] = [tool_call(*call) for call in answer.calls]
    choices = [{"index": 0, "message": message, "finish_reason": answer.finish}]
    completion = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": answer.request.model,
    }
    return completion | {"choices": choices} | _chat_usage(answer)


def chat_events(answer):
    dialect = answer.dialect
    yield chat_delta(role="assistant")
    yield from _chat_thinking(answer)
    for piece in _pieces(answer.reply.text):
        yield chat_delta(content=piece)
    for index, (call_id, name, arguments) in enumerate(answer.calls):
        if dialect == "gemini":
            signed = {} if index else {"extra_content": {"google": {"thought_signature": answer.signature}}}
            yield chat_delta(tool_calls=[tool_call(call_id, name, arguments) | signed])
        elif dialect in ("mistral", "ollama"):
            yield chat_delta(tool_calls=[{"index": index, **tool_call(call_id, name, arguments)}])
        else:
            yield chat_delta(tool_calls=[{"index": index, **tool_call(call_id, name, "")}])
            for piece in _pieces(arguments):
                yield chat_delta(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    if answer.finish:
        yield chat_delta(answer.finish)
        asked = (answer.request.body.get("stream_options") or {}).get("include_usage")
        if answer.reply.usage and (asked or dialect == "mistral"):
            yield chat_chunk([], **_chat_usage(answer))
        yield "data: [DONE]\n\n"


def _chat_thinking(answer):
    detail = {"type": "reasoning.text", "index": 0}
    for piece in _pieces(answer.thought):
        yield chat_delta(
            **{
                "openrouter": {"reasoning": piece, "reasoning_details": [detail | {"text": piece}]},
                "deepseek": {"reasoning_content": piece},
                "llama.cpp": {"reasoning_content": piece},
                "ollama": {"content": "", "reasoning": piece},
                "mistral": {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": piece}]}]},
            }.get(answer.dialect, {})
        )
    if answer.thought and answer.dialect == "openrouter":
        yield chat_delta(reasoning_details=[detail | {"signature": answer.signature}])


def anthropic_events(answer):
    read, written = answer.tokens if answer.reply.usage else (0, 0)
    usage = {"input_tokens": read, "cache_read_input_tokens": answer.cached, "output_tokens": 0}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": answer.request.model}
    yield named_event("message_start", message=message | {"content": [], "usage": usage})
    blocks = []
    if answer.thought:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in _pieces(answer.thought)]
        deltas.append({"type": "signature_delta", "signature": answer.signature})
        blocks += [({"type": "thinking", "thinking": "", "signature": ""}, deltas)]
        blocks += [(answer.thinking_blocks[1], [])]
    if answer.reply.text:
        deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(answer.reply.text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for call_id, name, arguments in answer.calls:
        pieces = [""] if arguments == "{}" else _pieces(arguments)
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield named_event("content_block_start", index=index, content_block=block)
        for delta in deltas:
            yield named_event("content_block_delta", index=index, delta=delta)
        yield named_event("content_block_stop", index=index)
    if answer.finish == "error":
        yield named_event("error", error={"type": "overloaded_error", "message": "Overloaded"})
    elif answer.finish:
        reasons = {
            "stop": "end_turn",
            "tool_calls": "tool_use",
            "length": "max_tokens",
            "content_filter": "refusal",
        }
        ending = {"stop_reason": reasons[answer.finish], "stop_sequence": None}
        yield named_event("message_delta", delta=ending, usage={"output_tokens": written})
        yield named_event("message_stop")


def responses_events(answer):
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": answer.request.model}
    yield named_event("response.created", response=response | {"status": "in_progress", "output": []})
    output = [answer.reasoning_item] if answer.thought else []
    if answer.thought and "reasoning.encrypted_content" not in answer.request.body.get("include", ()):
        del output[0]["encrypted_content"]
    if text := answer.reply.text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        message = {"type": "message", "id": f"msg_{id(answer)}", "role": "assistant", "status": "completed"}
        output.append(
            message | {"content": content, "phase": "commentary" if answer.calls else "final_answer"}
        )
    for call_id, name, arguments in answer.calls:
        call = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "status": "completed"}
        output.append(call | {"name": name, "arguments": arguments})
    for index, item in enumerate(output):
        yield named_event("response.output_item.added", output_index=index, item=item)
        place = {"item_id": item["id"], "output_index": index, "content_index": 0}
        for piece in _pieces(text) if item["type"] == "message" else ():
            yield named_event("response.output_text.delta", delta=piece, **place)
        yield named_event("response.output_item.done", output_index=index, item=item)
    read, written = answer.tokens
    usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    usage |= {"input_tokens_details": {"cached_tokens": answer.cached}}
    usage |= {"output_tokens_details": {"reasoning_tokens": 0}}
    response |= {"output": output, "usage": usage if answer.reply.usage else None}
    if answer.finish == "error":
        error = {"code": "server_error", "message": "The model failed to generate a response."}
        yield named_event("response.failed", response=response | {"status": "failed", "error": error})
    elif answer.finish in ("length", "content_filter"):
        details = {"reason": "max_output_tokens" if answer.finish == "length" else answer.finish}
        response |= {"status": "incomplete", "incomplete_details": details}
        yield named_event("response.incomplete", response=response)
    elif answer.finish:
        yield named_event("response.completed", response=response | {"status": "completed"})
