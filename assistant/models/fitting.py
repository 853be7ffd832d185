"""Making a prompt fit the model's context, so that no server has to refuse it or cut it unseen."""

import json
from dataclasses import replace

from assistant.turn_model import ModelRequest
from services.core.history import Item
from services.core.usage import estimate_tokens_high

PICTURE_TOKENS, ITEM_TOKENS = 800, 7
MIN_TEXT_TOKENS = 100


class DoesNotFit(Exception):
    pass


def prompt_text(request: ModelRequest) -> str:
    return "\n".join([_fixed_text(request), *map(_text, request.items)])


def prompt_tokens(request: ModelRequest) -> int:
    return estimate_tokens_high(_fixed_text(request)) + sum(map(_cost, request.items))


def fit(request: ModelRequest, tokens: int, owner_messages: tuple[str, ...]) -> ModelRequest:
    """Old turns go first, then the ends of this turn's results, then the end of material in its message."""
    excess = prompt_tokens(request) - tokens
    if excess <= 0:
        return request
    items = list(request.items)
    starts = [position for position, item in enumerate(items) if item.get("role") == "user"]
    first = starts[0]
    for start in starts[1:]:
        if excess > 0:
            excess -= sum(map(_cost, items[first:start]))
            first = start
    items = items[first:]

    results = [position for position, item in enumerate(items) if "output" in item]
    room = sum(_cost(items[position]) for position in results) - excess
    for left, position in enumerate(sorted(results, key=lambda at: -_cost(items[at]))[::-1]):
        before, share = _cost(items[position]), max(room // (len(results) - left), MIN_TEXT_TOKENS)
        items[position] = items[position] | {"output": _cut(items[position]["output"], share)}
        room -= _cost(items[position])
        excess -= before - _cost(items[position])

    if excess > 0:
        # Never cut the owner's words or a text to extract from: a model would save only the part left.
        whole, room = items[0]["content"], _cost(items[0]) - excess
        if not isinstance(whole, str) or request.schema or room < MIN_TEXT_TOKENS:
            raise DoesNotFit
        items[0] = items[0] | {"content": (kept := _cut(whole, room))}
        if any(message in whole and message not in kept for message in owner_messages):
            raise DoesNotFit
    return replace(request, items=items)


def _cut(text: str, tokens: int) -> str:
    if estimate_tokens_high(text) + ITEM_TOKENS <= tokens:
        return text
    end = len(text)
    while end and estimate_tokens_high(text[:end]) > tokens - 40:
        end = end * 9 // 10
    return f"{text[:end]}\n[{len(text) - end} more characters are left out, as they do not fit. Say so.]"


def _fixed_text(request: ModelRequest) -> str:
    # Without quotes, as a tokenizer joins them with the marks around them.
    tools = [[tool.name, tool.description, tool.params_json_schema] for tool in request.tools]
    return request.instructions + json.dumps(tools, ensure_ascii=False).replace('"', "")


def _text(item: Item) -> str:
    content = item.get("content") or item.get("arguments") or item.get("output") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _cost(item: Item) -> int:
    parts = item["content"] if isinstance(item.get("content"), list) else []
    pictures = sum(part.get("type") == "input_image" for part in parts)
    return ITEM_TOKENS + estimate_tokens_high(_text(item)) + pictures * PICTURE_TOKENS
