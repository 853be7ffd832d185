"""Sets a report on at most two pages, with Typst. It runs in a child process."""

import io
import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from services.report.content import Printed, ReportContent

MAX_PAGES, MAX_ROWS = 2, 160
TEMPLATE = Path(__file__).with_name("report.typ")


def print_report(content: ReportContent) -> Printed:
    import typst
    from pypdf import PdfReader

    fonts = typst.Fonts()
    compiler = typst.Compiler(TEMPLATE, font_paths=fonts)
    places = sorted(
        ((row + 1) / table.claim, number)
        for number, table in enumerate(content.tables)
        for row in range(len(table.rows))
    )[:MAX_ROWS]

    @cache
    def with_rows(count: int) -> tuple[Printed, str]:
        kept = Counter(number for _, number in places[:count])
        tables = [replace(table, rows=table.rows[: kept[at]]) for at, table in enumerate(content.tables)]
        left_out = "; ".join(
            f"{table.title.lower()}, {len(table.rows) - kept[at]:,} of {len(table.rows):,}"
            for at, table in enumerate(content.tables)
            if kept[at] < len(table.rows)
        )
        shown = replace(content, tables=[table for table in tables if table.rows])
        data = json.dumps(asdict(shown) | {"left_out": left_out}, ensure_ascii=False)
        pdf = compiler.compile(sys_inputs={"report": data}, format="pdf")
        assert isinstance(pdf, bytes)
        return Printed(pdf, len(PdfReader(io.BytesIO(pdf)).pages), left_out, ""), data

    def fits(count: int) -> bool:
        return with_rows(count)[0].pages <= MAX_PAGES

    def has_font(text: str) -> bool:
        """Typst draws a box for a character that no font has, but refuses to in an archival PDF."""
        try:
            probe = typst.Compiler(b"#sys.inputs.text", font_paths=fonts, sys_inputs={"text": text})
            probe.compile(format="pdf", pdf_standards="a-2b")
        except typst.TypstError:
            return False
        return True

    counts = range(len(places), -1, -1)
    printed, data = with_rows(
        len(places) if fits(len(places)) else counts[bisect_left(counts, True, key=fits)]
    )
    unusual = sorted({each for each in data if each.isprintable() and not each.isascii()})
    return printed._replace(unprintable="".join(_failing(unusual, has_font)))


def _failing(characters: list[str], passes: Callable[[str], bool]) -> list[str]:
    if not characters or passes(" ".join(characters)):
        return []
    half = len(characters) // 2
    return _failing(characters[:half], passes) + _failing(characters[half:], passes) if half else characters
