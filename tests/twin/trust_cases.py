"""Its part in tests/assistant/test_trust_matrix.py."""

from services.twin.chat import Room, WorkMessage

SOURCES = [f"search_work_chat {about}" for about in ("messages", "room", "colleague")]


def arguments(planted):
    return {"search_work_chat": {"query": "pelican"}}


def plant(app, planted):
    now, room, ana = app.clock.now().timestamp(), "!room:example", "@pelican:example"
    app.work_chat.save_room(Room(room, "Pelican", {ana: "Ana"}, encrypted=False, joined=True))
    app.work_chat.add(WorkMessage(0, "$1", room, "", ana, "Ana", planted, now, False, "other", None))
