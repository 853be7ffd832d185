"""Takes a model's own markup out of its reply, for servers that pass it on as text.

Thinking and tool calls go with their tags; other control tokens go alone. A tag that is being quoted stays.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

_THOUGHT = r"think|thinking|thought|seed:think"
_CALL = r"tool_calls?|function_calls?"
_MARKUP = re.compile(
    rf"(?P<thought><(?:{_THOUGHT})>|\[THINK\]|<\|channel>|<\|channel\|>analysis)"
    rf"|(?P<thought_end></(?:{_THOUGHT})>|\[/THINK\]|<channel\|>)"
    rf"|(?P<call><\|?(?:{_CALL})\|?>|<function=[\w.-]+>|\[TOOL_CALLS\]|<\|python_tag\|>|<｜tool▁calls▁begin｜>"
    r"|<\|channel\|>commentary to=)"
    r"|(?P<token><\|(?:start|channel|im_start)\|>\w*|<\|\w+\|>|<｜[\w▁]+｜>|<end_of_turn>"
    rf"|</(?:{_CALL})>|</?response>)"
)
_ENDS = {
    "thought": re.compile(rf"</(?:{_THOUGHT})>|\[/THINK\]|<channel\|>|<\|end\|>"),
    "call": re.compile(
        rf"</(?:{_CALL})>|<tool_call\|>|</function>|<\|(?:call|eom_id)\|>|<｜tool▁calls▁end｜>"
    ),
}
_UNFINISHED_TAG = re.compile(r"(?:<[^\s<>]{0,80}|\[/?[A-Z_]{0,10}|<\|channel\|>commentary t?o?)\Z")
_MID_SENTENCE = re.compile(r"(?:\w,? |(?:^|\s)[\"'“‘„(])\Z")
_OPENS_JSON = re.compile(r"(?:```(?:json)?\s*)?(?:\[\s*)?\{")


class CleanedText(NamedTuple):
    text: str
    had_call: bool = False
    began_thinking: bool = False
    """It began with thinking that had no opening tag, as that was in the server's template."""


def without_markup(
    text: str, sources: str = "", *, is_json: bool = False, is_whole: bool = True
) -> CleanedText:
    """`sources` is what the model may be quoting. If more is to come, a half-written tag is held back."""
    if not is_whole:
        text = _UNFINISHED_TAG.sub("", text)
    kept, position, had_call, began_thinking, has_opened = "", 0, False, False, False
    while tag := _MARKUP.search(text, position):
        before, kind = kept + text[position : tag.start()], tag.lastgroup or ""
        if is_json and before.lstrip().startswith("{"):
            break
        end = _ENDS[kind].search(text, tag.end()) if kind in _ENDS else None
        opens_reply = kind == "thought" and not before.strip() and (end or not is_whole)
        kept, position = before, tag.end()
        if not opens_reply and (
            _is_quoted(tag[0], before, text[tag.end() :], sources) or (kind == "thought_end" and has_opened)
        ):
            kept += tag[0]
            has_opened |= kind == "thought"
        elif kind in _ENDS:
            position, had_call = end.end() if end else len(text), had_call or kind == "call"
        elif kind == "thought_end" and len(before) == tag.start():
            kept, began_thinking = "", True
    return CleanedText((kept + text[position:]).lstrip(), had_call, began_thinking)


def opens_json(text: str) -> bool:
    return bool(_OPENS_JSON.match(text))


def is_bare_call(text: str, tools: Collection[str]) -> bool:
    """What is left of a call when the server drops its tag without reading it, as with Granite 3.3."""
    named = re.findall(r'"name":\s*"([\w.-]+)"', text) if opens_json(text) else []
    return any(name in tools for name in named) and bool(re.search(r'"(arguments|parameters)":', text))


def _is_quoted(tag: str, before: str, after: str, sources: str) -> bool:
    in_code = before.count("```") % 2 or before.rpartition("\n")[2].replace("```", "").count("`") % 2
    # Thinking may end in the middle of a sentence too, but then a new one follows its tag.
    ends_thinking = tag.startswith("</") and re.match(r"\s*\n|\w| [A-Z]", after)
    return tag in sources or bool(in_code or (_MID_SENTENCE.search(before[-3:]) and not ends_thinking))
