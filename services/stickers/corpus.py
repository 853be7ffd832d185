"""Each sticker's mood, in words."""

from collections.abc import Collection

from services.core.corpus import Corpus, Document
from services.stickers.packs import KIND, Stickers


def documents(keys: Collection[str] | None, *, stickers: Stickers) -> list[Document]:
    return [Document(file_id, sticker.words) for file_id, (sticker, _) in stickers.all().items()]


STICKERS = Corpus(kind=KIND, documents=documents, apart=True)
