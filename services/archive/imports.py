"""Conversations held elsewhere: the exports of ChatGPT and Claude, and transcripts."""

from collections.abc import Iterator

from services.archive.exports import is_export, listed_downloads, read_export
from services.archive.search import KIND
from services.archive.store import Archive, ArchivedChat
from services.archive.transcripts import is_transcript, read_transcript
from services.core import DaywardError
from services.importing.format import Format, ImportRun
from services.importing.importer import MAX_NAMED_FILES
from services.importing.upload import MAX_BYTES, Member, open_upload, parsing
from services.search.index import Index

MAX_TRANSCRIPT_BYTES = 20 * 10**6
_TRANSCRIPT_HEAD = 200_000  # The first message may be a pasted document.


def _is_part(member: Member, head: bytes) -> bool:
    """A large export comes as zips within a zip."""
    return head.startswith(b"PK\x03\x04") and (
        "conversations" in member.name.lower() or b"conversations" in head[:200]
    )


def holds_export(member: Member) -> bool:
    head = member.head
    return is_export(head) or _is_part(member, head) or bool(listed_downloads(head))


def _exported(members: list[Member]) -> Iterator[ArchivedChat]:
    for member in members:
        if _is_part(member, head := member.head):
            with member.on_disk(MAX_BYTES) as path, open_upload(path) as inner:
                yield from _exported([each for each in inner if is_export(each.head)])
        else:
            with member.open(MAX_BYTES) as file, parsing(member.name):
                yield from read_export(file, head)


def holds_transcript(member: Member) -> bool:
    if not member.name.lower().endswith((".md", ".markdown", ".txt")):
        return False
    with member.open(MAX_BYTES) as file:
        return is_transcript(file.read(_TRANSCRIPT_HEAD).decode("utf-8-sig", errors="replace"))


def _transcript(member: Member) -> ArchivedChat:
    with member.open(MAX_TRANSCRIPT_BYTES) as file:
        try:
            return read_transcript(member.name, file.read().decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise DaywardError(
                f"{member.name} is not UTF-8 text. Save it as UTF-8, and import it again."
            ) from None


def archive_formats(archive: Archive, index: Index) -> list[Format]:
    def import_export(members: list[Member], run: ImportRun) -> str:
        listed = {member: listed_downloads(member.head) for member in members}
        if all(listed.values()):
            names = listed[members[0]]
            raise DaywardError(
                f"{members[0].name} only lists the files of your Claude export. Download them from the links"
                f" in it ({', '.join(names[:MAX_NAMED_FILES])}{', …' * (len(names) > MAX_NAMED_FILES)}),"
                " and import those."
            )
        chats = _exported([member for member in members if not listed[member]])
        return f"Read a chat export. {archive.add(chats, run)}"

    def import_transcripts(members: list[Member], run: ImportRun) -> str:
        return f"Read chat transcripts. {archive.add(map(_transcript, members), run)}"

    return [
        Format(
            title="a ChatGPT or Claude export",
            recognises=holds_export,
            run=import_export,
            stores=[archive],
            after_undo=lambda: index.changed(KIND),
        ),
        Format(
            title="chat transcripts in Markdown",
            recognises=holds_transcript,
            run=import_transcripts,
            stores=[archive],
        ),
    ]
