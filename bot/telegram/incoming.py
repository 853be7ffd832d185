"""A message as the assistant gets it: labelled, and with what it replies to."""

from dataclasses import replace

import telegram

from bot.core import Core
from bot.telegram import content
from services.core import Trust, exact_date
from services.core.inbox import Incoming

# Apps split long text at a paragraph or word, which can be well short of the limit of 4,096.
NEAR_LIMIT = 3_000
MAX_QUOTE_CHARACTERS = 4_096
MEDIA = ("photo", "voice", "video_note", "video", "animation", "audio", "sticker", "document")


def read_incoming(app: Core, message: telegram.Message) -> Incoming:
    text = "\n\n".join(filter(None, [content.written(message), content.shared(message)]))
    near_limit = len((message.text or "").encode("utf-16-le")) // 2 >= NEAR_LIMIT
    may_continue = near_limit or bool(message.media_group_id)
    incoming = Incoming(text, content.foreign_source(message), may_continue=may_continue)
    if origin := message.forward_origin:
        when = exact_date(app.clock.local(origin.date))
        incoming = replace(incoming, origin=f"Forwarded from {content.author(origin)}, written {when}:")
    return _with_target(app, incoming, message)


def _with_target(app: Core, incoming: Incoming, message: telegram.Message) -> Incoming:
    """With what the message replies to: its words, whether they are foreign, and its file."""
    earlier = message.reply_to_message
    text = message.quote.text if message.quote else ""
    if not earlier:
        return replace(incoming, quote=text, quote_is_foreign=bool(text))
    heard = [each.message for each in app.channel.inbox.versions(earlier.message_id) if each.has_message]
    stored = heard[-1] if heard else Incoming("")
    text = text or stored.text or content.written(earlier) or content.shared(earlier)
    if earlier.from_user and earlier.from_user.id == message.chat_id:
        is_foreign = bool(text and content.foreign_source(earlier))
    else:
        ours = app.outbox.sent_as(earlier.message_id)
        is_foreign = not ours or ours.trust is Trust.FOREIGN
    # Its text stays out, as the owner may have deleted the file since.
    files = tuple(each._replace(text="") for each in stored.attachments if content.file_in(earlier))
    kind = next((name for name in MEDIA if getattr(earlier, name)), "").replace("_", " ")
    sent = f"sent {exact_date(app.clock.local(earlier.date))}"
    named = ", ".join([kind, *(each.summary for each in files), sent])
    quote = "\n".join(filter(None, [kind and f"({named})", stored.origin, text[:MAX_QUOTE_CHARACTERS]]))
    return replace(
        incoming, quote=quote, quote_is_foreign=is_foreign or bool(stored.origin), attachments=files
    )
