"""Replies that real providers gave, made ready for the stand-in to send.

They are sent byte for byte, but for these, which are converted into the route that Dayward uses:
- Gemini's native replies become those of its Chat Completions endpoint, shaped as in `gemini_openai/`.
- OpenAI's unstreamed replies become a stream of their text and their response.
- Mistral's call ids, which the recorder blanked, get nine letters and digits again.
- A reply that the recorder left empty becomes UNRECORDED.
"""

import json

from tests.support.fake_model import Reply
from tests.support.model_streams import chat_chunk, chat_delta, named_event, tool_call

UNRECORDED = "The recording ends here."
STREAM = "text/event-stream"


def read_recording(path):
    """Its exchanges, each with a `request`, `status` and `body`."""
    text = path.read_text()
    recording = json.loads(
        text.replace("call_REDACTED_", "redacted") if path.parent.name == "mistral" else text
    )
    return recording if isinstance(recording, list) else [recording]


def events_in(exchange):
    lines = (
        line.removeprefix("data:").strip() for line in exchange["body"].splitlines() if line[:5] == "data:"
    )
    return [json.loads(line) for line in lines if line != "[DONE]"]


def as_reply(folder, exchange):
    body, status = exchange["body"], exchange["status"]
    if status != 200:
        return Reply(status=status, raw=("application/json", f"[{body}]" if folder == "gemini" else body))
    if not body:
        return Reply(UNRECORDED)
    if folder == "gemini":
        return Reply(raw=(STREAM, "".join(_from_native_gemini(events_in(exchange)))))
    if not events_in(exchange):
        return Reply(raw=(STREAM, "".join(_as_stream(json.loads(body)))))
    return Reply(raw=(STREAM, body))


def _from_native_gemini(events):
    for event in events:
        [candidate], counts = event["candidates"], event["usageMetadata"]
        for number, part in enumerate(candidate["content"]["parts"]):
            if not (call := part.get("functionCall")):
                yield chat_delta(content=part["text"])
                continue
            signature = part.get("thoughtSignature")
            signed = {"extra_content": {"google": {"thought_signature": signature}}} if signature else {}
            yield chat_delta(
                tool_calls=[tool_call(f"call_{number}", call["name"], json.dumps(call["args"])) | signed]
            )
        if reason := candidate.get("finishReason"):
            usage = {
                "prompt_tokens": counts["promptTokenCount"],
                "completion_tokens": counts["candidatesTokenCount"],
                "total_tokens": counts["totalTokenCount"],
            }
            ending = {"STOP": "stop", "MAX_TOKENS": "length"}[reason]
            yield chat_chunk([{"index": 0, "delta": {}, "finish_reason": ending}], usage=usage)
    yield "data: [DONE]\n\n"


def _as_stream(response):
    yield named_event("response.created", response=response | {"status": "in_progress", "output": []})
    yield named_event("response.output_text.delta", delta=response["output"][-1]["content"][0]["text"])
    yield named_event("response.completed", response=response)
