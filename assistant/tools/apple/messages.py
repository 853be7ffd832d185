"""Writing to other people. Code finds the recipient, so nothing from Contacts reaches the model."""

from typing import Literal

from assistant.tool import MAX_CHOICES, Effect, Outcome, Plan, Skill, Tool
from assistant.turn import Turn
from services.apple.contacts import Recipient, called, named_in, resolve, words
from services.apple.mac import Mac
from services.apple.osascript import on_a_mac
from services.core import DaywardError, is_blank, literal


def _plan(kind: str, found: list[Recipient], content: dict[str, str], effect: Effect | None = None) -> Plan:
    if all(map(is_blank, content.values())):
        raise DaywardError("There is no text to send.")
    quoted = "\n\n".join(f"> {literal(text)}" for text in content.values() if text)
    if len(found) == 1:
        return Plan(content | found[0]._asdict(), effect, f"**{kind} to {literal(str(found[0]))}**\n{quoted}")
    if len(found) > MAX_CHOICES:
        raise DaywardError(
            f"That name fits {len(found)} addresses in Contacts. Ask the owner for the full one."
        )
    # Listed on the card too, as a phone cuts long buttons short.
    choices = {f"{number}. {each}": each._asdict() for number, each in enumerate(found, start=1)}
    listed = "\n".join(map(literal, choices))
    return Plan(
        content, Effect.OUTWARD, card=f"**{kind} to which of these?**\n{listed}\n\n{quoted}", choices=choices
    )


def messages_skill(mac: Mac) -> Skill:
    async def address_message(
        to: str, text: str, by: Literal["message", "email"] | None = None, subject: str = "", *, turn: Turn
    ) -> Plan:
        book = await mac.contacts()
        if by == "email" or (subject and not by):
            return _plan(
                "E-mail", resolve(to, book, by_mail=True), {"subject": subject, "text": text}, Effect.OUTWARD
            )
        found, contacts = resolve(to, book), called(words(to), book)
        familiar = [recipient for recipient in found if mac.has_messaged(recipient)]
        if len(contacts) != 1 or len(familiar) != 1:
            return _plan("Message", found, {"text": text}, Effect.OUTWARD)
        named = named_in(turn.owner_messages, contacts[0], book)
        return _plan("Message", familiar, {"text": text}, None if named else Effect.OUTWARD)

    async def send_message(name: str, address: str, text: str, subject: str | None = None) -> Outcome:
        """to: the name as said. Word the text if they did not."""
        recipient = Recipient(name, address)
        if subject is not None:
            await mac.send_mail(address, subject, text)
            return Outcome(
                "Sent.", receipt=f"✉️ Handed to Mail for {literal(str(recipient))}\n> {literal(subject)}"
            )
        await mac.send_message(recipient, text)
        # The name is not foreign here: the owner has approved it on a card, now or earlier.
        return Outcome(
            "Sent.", receipt=f"💬 Handed to Messages for {literal(str(recipient))}\n> {literal(text)}"
        )

    tool = Tool(
        send_message,
        Effect.MESSAGE,
        "Writing a message",
        prepare=address_message,
        always_loaded=True,
        keywords="mail letter message text sms tell write contact friend someone",
    )
    return Skill("mac_messages", [tool], when=on_a_mac)
