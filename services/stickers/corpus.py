"""Each sticker's mood, in words."""

from collections.abc import Collection

from services.core.corpus import Corpus, Document
from services.stickers.packs import KIND, Stickers


def stickers_corpus(stickers: Stickers) -> Corpus:
    def documents(keys: Collection[str] | None) -> list[Document]:
        return [Document(file_id, sticker.words) for file_id, (sticker, _) in stickers.all().items()]

    return Corpus(kind=KIND, documents=documents, apart=True)
