"""Work chat, a document for each message."""

import json
from collections.abc import Collection, Iterator

from services.core import Clock, instant
from services.core.corpus import Corpus, Document
from services.twin.chat import WorkChat


def twin_corpus(work_chat: WorkChat, clock: Clock) -> Corpus:
    def documents(keys: Collection[str] | None) -> Iterator[Document]:
        wanted = (
            ("1",)
            if keys is None
            else ("event_id IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))
        )
        for said in work_chat.latest(-1, *wanted):
            names = () if said.by_owner else (said.sender_name,)
            day = clock.local(instant(said.at)).date()
            yield Document(said.event_id, said.text, day=day, names=names, audience=said.audience)

    return Corpus(kind="work_chat", documents=documents)
