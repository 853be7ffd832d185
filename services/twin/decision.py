"""Whether a message is skipped, drafted or answered. Hard rules come first, and the score can only demote."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from services.twin.reading import MessageReading
from services.twin.rules import Modifiers

MUCH_EVIDENCE = 3


@dataclass(frozen=True, kw_only=True)
class ReplySituation:
    """All but the reading comes from the channel and the owner's rules, never from a model."""

    reading: MessageReading
    is_group: bool
    cautious_sender: bool
    known_sender: bool
    has_history: bool
    in_owners_thread: bool
    mentions_owner: bool


class Ruling(NamedTuple):
    action: Literal["skip", "draft", "reply"]
    reason: str


def apply_hard_rules(situation: ReplySituation) -> Ruling:
    reading = situation.reading
    if situation.cautious_sender:
        return Ruling("draft", "This sender is on your cautious list.")
    if not situation.has_history:
        return Ruling("skip", "You have never written in this room.")
    if reading.about_deadline:
        return Ruling("draft", "It asks about a deadline.")
    if not (situation.in_owners_thread or situation.mentions_owner):
        if situation.is_group and reading.intent == "social":
            return Ruling("skip", "Social talk in a group.")
        if reading.intent == "fyi" and not reading.expects_reply:
            if reading.priority == "high":
                return Ruling("draft", "It is urgent news.")
            return Ruling("skip", "It expects no answer.")
    if situation.is_group:
        return Ruling("draft", "Replies in groups always wait for you.")
    return Ruling("reply", "No rule holds it back.")


def score(situation: ReplySituation, confidence: float, sources: int, modifiers: Modifiers) -> float:
    reading = situation.reading
    shifts = [
        modifiers.much_evidence * (sources >= MUCH_EVIDENCE),
        modifiers.social_dm * (reading.intent == "social" and not situation.is_group),
        modifiers.unknown_sender * (not situation.known_sender),
        modifiers.deadline * reading.about_deadline,
        modifiers.cautious_sender * situation.cautious_sender,
        modifiers.high_priority * (reading.priority == "high"),
        modifiers.low_priority * (reading.priority == "low"),
    ]
    return round(min(1, max(0, confidence + sum(shifts))), 4)
