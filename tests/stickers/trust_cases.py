"""Its part in tests/assistant/test_trust_matrix.py."""

from services.stickers.packs import Pack, Sticker

SOURCES = ["preview_sticker"]


def arguments(planted):
    return {}


def plant(app, planted):
    app.stickers.save("pack", Pack(stickers=[Sticker(file_id="1", description=planted)]))
