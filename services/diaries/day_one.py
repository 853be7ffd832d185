"""Day One's JSON: a file for each journal. Pictures and recordings lie beside it, and are not imported."""

import re
from datetime import UTC, datetime

from services.core import Clock, counted
from services.diaries.export import DiaryApp, DiaryFile
from services.importing.dates import named_zone
from services.importing.format import ImportRun
from services.importing.json_stream import json_items, opening
from services.importing.notes import DiaryEntry
from services.importing.upload import Member, parsing

MAX_BYTES, MAX_ENTRY_BYTES = 10**9, 20 * 10**6
_ENTRIES = re.compile(rb'"entries"\s*:\s*\[')
_MARKS = re.compile(
    rb'"creation(?:Date|Device)"\s*:|"richText"\s*:|"metadata"\s*:\s*\{\s*"version"\s*:\s*"1\.0"\s*\}'
)
_ATTACHMENT = re.compile(r"!\[[^\]\n]*\]\(dayone-moment:[^)\n]*\)\n{0,2}")
_ESCAPE = re.compile(
    r"""(?P<needed> ^[ ]*\d+\\[.)](?=[ ]) | ^[ ]*\\[-+>](?=[ ]) | ^\\\#(?=[ \\])  # no list or heading
                  | \\[*`<] | (?<!\w)\\_ | \\_(?!\w) | \\\\(?=[^\w\s]) )
    | \\(?P<plain>[!-/:-@\[-`{-~])""",
    re.VERBOSE | re.MULTILINE,
)


def recognises(member: Member) -> bool:
    return opening(head := member.head) == b"{" and bool(_ENTRIES.search(head) and _MARKS.search(head))


def day_one(clock: Clock) -> DiaryApp:
    def read(members: list[Member], run: ImportRun) -> list[DiaryFile]:
        found, attachments, blank = DiaryFile(), 0, 0
        for member in members:
            with member.open(MAX_BYTES) as file, parsing(member.name):
                for entry in json_items(file, "entries.item", "An entry", MAX_ENTRY_BYTES):
                    text, count = _ATTACHMENT.subn("", entry.get("text") or "")
                    attachments, blank = attachments + count, blank + (not text.strip())
                    at = datetime.fromisoformat(entry["creationDate"])
                    at = at.replace(tzinfo=at.tzinfo or UTC)
                    at = at.astimezone(named_zone(entry.get("timeZone") or "") or clock.zone(at))
                    # Day One escapes every full stop. Only escapes that change how the text is shown stay.
                    text = _ESCAPE.sub(lambda escape: escape["needed"] or escape["plain"], text)
                    found.entries.append(DiaryEntry(at, text, [*map(str, entry.get("tags") or ())]))
        if attachments:
            run.pass_over(counted(attachments, "picture or recording", "pictures and recordings"))
        if blank:
            run.pass_over(f"{counted(blank, 'entry', 'entries')} without text")
        return [found]

    return DiaryApp("Day One", recognises, read)
