"""The export.xml of Apple Health, read as a stream."""

from xml.parsers import expat

from services.core import Clock
from services.health.apple import AppleRecords
from services.health.history import HealthHistory, Origin
from services.health.imports.storing import HEALTH_TABLES, HealthImport
from services.importing.format import Format, ImportRun
from services.importing.upload import Member, parsing

TITLE = "an Apple Health export"
MAX_BYTES = 10 * 10**9
_CHUNK_BYTES = 4 * 10**6
_CHUNKS_A_REPORT = 25
_ROOT = b"<HealthData"
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
"""XML forbids them, but apps put them in names, and Apple passes them on."""


def recognises(member: Member) -> bool:
    return member.head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") and (
        _ROOT in member.head or b"<!DOCTYPE HealthData" in member.head
    )


def apple_health_format(health: HealthHistory, clock: Clock) -> Format:
    def read(members: list[Member], run: ImportRun) -> str:
        result = HealthImport(TITLE, Origin.APPLE, health)
        for member in members:
            records, parser = AppleRecords(clock), expat.ParserCreate()
            parser.StartElementHandler = records.add
            with member.open(MAX_BYTES) as file, parsing(member.name):
                # Some versions of iOS write a faulty DTD. Without one, no entity can be declared either.
                chunk = file.read(_CHUNK_BYTES)
                chunk, count = chunk[chunk.index(_ROOT) :], 0
                while chunk:
                    parser.Parse(chunk.translate(None, _CONTROLS))
                    if file.tell() - parser.CurrentByteIndex > 3 * _CHUNK_BYTES:
                        raise ValueError("an element without an end")
                    result.store(records.take_samples())
                    chunk, count = file.read(_CHUNK_BYTES), count + 1
                    if count % _CHUNKS_A_REPORT == 0:
                        run.progress(f"Reading {member.name}: {file.tell() / member.size:.0%}")
                parser.Parse(b"", True)
                result.store(records.finish())
        return result.report()

    return Format(title=TITLE, recognises=recognises, run=read, tables=HEALTH_TABLES)
