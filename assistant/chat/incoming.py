"""How the owner's messages are worded for the model, and which message an entry was made from."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from assistant.own_words import holds, shared_words
from assistant.transcript import mark_foreign
from services.core import Clock, describe_span, exact_date
from services.core.inbox import DELAYED_AFTER, Received

MESSAGE_LIMIT = 4096


def rejoin_parts(turn: list[Received]) -> list[Received]:
    """Put long messages that the sender's app split back together."""
    whole = turn[:1]
    for before, received in pairwise(turn):
        if not received.continues(before):
            whole.append(received)
            continue
        cut_mid_word = len(before.message.text.encode("utf-16-le", "replace")) >= 2 * MESSAGE_LIMIT
        first, more = whole[-1].message, received.message
        text = ("" if cut_mid_word else "\n").join(filter(None, [first.text, more.text]))
        joined = replace(first, text=text, attachments=first.attachments + more.attachments)
        whole[-1] = replace(whole[-1], message=joined)
    return whole


def word_message(received: Received, clock: Clock, *, owner_part_only: bool = False) -> str:
    message, waited = received.message, clock.now() - received.sent_at
    hints = [exact_date(clock.local(received.sent_at))]
    if waited > 10 * DELAYED_AFTER:
        hints.append(f"sent {describe_span(waited)} ago")
    if message.spoken:
        hints.append("transcribed speech, so words may be misheard")
    if message.unseen_attachment:
        hints.append("the caption of an attachment that you cannot see")
    hints += [f"with {attached.summary}" for attached in message.attachments]
    lines = [f"[{'; '.join(hints)}]"]
    if message.quote and not owner_part_only:
        quote = mark_foreign("quote", message.quote) if message.quote_is_foreign else message.quote
        lines.append(f"[In reply to this:\n{quote}]")
    if not message.foreign_source:
        lines.append(message.text)
    elif (message.text or message.origin) and not owner_part_only:
        lines.append(mark_foreign(message.foreign_source, f"{message.origin}\n{message.text}".strip()))
    if not owner_part_only:
        lines += [mark_foreign(f"file {each.ref}", each.text) for each in message.attachments if each.text]
    return "\n".join(lines)


def foreign_parts(inputs: list[str]) -> list[str]:
    """The forwards, quotes, files and pages among a turn's inputs."""
    return re.findall(r'(?s)<foreign source="[^\n]*">\n(.*?)\n</foreign>', "\n".join(inputs))


def forwards_behind(entry: str, turn: list[Received], earlier: list[Received]) -> list[Received]:
    """The messages that a foreign entry may be made of. "Save that" means a forward of an earlier turn."""

    def is_at_hand(forward: Received) -> bool:
        return forward in turn or any(forward.message.origin in each.message.quote for each in turn)

    def fit(forward: Received) -> tuple[bool, int, bool, int]:
        text = forward.message.text
        return holds(text, entry), shared_words(entry, text), is_at_hand(forward), forward.id

    forwards = [each for each in [*earlier, *turn] if each.message.origin]
    known = [each for each in forwards if is_at_hand(each) or each.conversation == turn[0].conversation]
    best = max(known, key=fit, default=None)
    # One shared word may be coincidence.
    if not best or fit(best)[:2] < (False, 2):
        return turn
    return [each for each in turn if each.message.origin] if best in turn else [best]


def sources_of(entry: str, messages: list[Received]) -> list[Received]:
    """Of a turn's messages, those that the entry is most like."""
    words = re.findall(r"\w+", entry.casefold())

    def likeness(received: Received) -> float:
        origin, text = received.message.origin, received.message.text
        said = f"{origin}\n{text}" if entry.startswith(origin) else text
        return SequenceMatcher(None, words, re.findall(r"\w+", said.casefold())).ratio()

    scores = [likeness(received) for received in messages]
    return [received for received, score in zip(messages, scores, strict=True) if score == max(scores)]


def with_origin(entry: str, messages: list[Received]) -> str:
    """An entry made of a forward says who wrote it and when, whether or not the model kept that."""
    origins = dict.fromkeys(received.message.origin for received in sources_of(entry, messages))
    return entry if any(origin in entry for origin in origins) else "\n".join([*origins, entry])
