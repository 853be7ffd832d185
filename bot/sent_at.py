from datetime import datetime

from services.core.inbox import Inbox


def sent_at(update_key: str, inbox: Inbox) -> datetime:
    """When the owner sent the command, which after downtime is not now."""
    received = inbox.get(int(update_key.removeprefix("update:")))
    assert received
    return received.sent_at
