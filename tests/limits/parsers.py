"""Each parser of our own as a function of one text, which asserts that nothing is lost.

A parser may refuse its text with DaywardError. Any other exception is a fault.
"""

import io
import json
import re
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from bot.telegram.markdown import lay_out
from bot.telegram.splitting import render
from config import SettingsError, load_settings
from services.archive.exports import read_export
from services.archive.transcripts import is_transcript, read_transcript
from services.core import DaywardError, Trust, is_blank, literal
from services.core.yaml_file import parse_yaml
from services.factors.page import read_page
from services.health.daily_table import read_daily_table
from services.importing.dates import spellings
from services.importing.numbers import meanings
from services.importing.upload import parsing
from services.memory.fact import DEFAULT_TOPIC, Fact
from services.memory.sheet import Sheet
from services.paint.canvas import SIZE, _read_row
from services.reminders.offers import offers_for
from services.reminders.readings import readings
from services.search.passages import passages
from services.search.prose import prose
from services.search.scope import Scope, take_named_period, take_operators, take_recent_period
from services.speech.speaker import sayable
from services.vault.links import links_in
from services.vault.markup import entry_text, tidy_text
from services.vault.merging import merge_note
from services.vault.moment import format_moment
from services.vault.properties import with_property
from services.vault.splice import lead_after, places
from services.vault.templater import run_templater
from tests.support.chat_exports import chatgpt, claude

NOW = datetime(2027, 1, 15, 8, 30, tzinfo=UTC)
TODAY = date(2027, 1, 15)
MARK = "Zebra"
"""A word that means nothing to any parser, so every copy of it must come out again."""

PIECES = [
    *"\n\r\t \0\xa0\ufeff\u2028#*_-|>[](){}<`~\\:;,.=\"'%!&@/$?+0a²٣İß字😀",
    *(
        MARK,
        "\n\n",
        "\r\n",
        "---\n",
        "```\n",
        "- ",
        "## ",
        "[[",
        "]]",
        "%%",
        "<!--",
        "<%",
        "%>",
        "a: ",
        "a=",
        "  ",
    ),
    *(
        "%%foreign%%",
        "09:30\n",
        "| statement | notes |\n|---|---|\n",
        "| a ",
        "[a](",
        "http://a.b",
        "&a ",
        "*a ",
    ),
    *("every ", "in ", "at ", "last ", "March ", "monday ", "day ", "31 ", "9999 ", "0000", "9" * 25, "1e99"),
    *("2027-02-29", "0001-01-01", "9999-12-31", "24:00", "pm ", "years ", "tag:", 'folder:"', "red*", "red "),
    *(
        "YYYY",
        "Do",
        "gggg",
        "tp.date.now(",
        "moment().add(",
        "User: ",
        "\nAssistant: ",
        "TIMEZONE=",
        "\\ud83d",
    ),
]


def keeps(before, after):
    assert after.count(MARK) >= before.count(MARK), after


def reminder_phrase(text):
    for rest in offers_for(readings(text), NOW, ZoneInfo("Europe/Warsaw")).texts.values():
        keeps(text, rest)


def moment_format(text):
    format_moment(NOW, text)


def template(text):
    filled = run_templater(text, NOW, "2027-01-15")
    assert "\0" not in filled
    if "<%" not in text.replace("\0", ""):
        keeps(text, filled)


def frontmatter(text):
    for note in (text, f"---\n{text}\n---\nBody"):
        keeps(note + MARK, with_property(note, "place", MARK, "\n"))


def property_value(text):
    keeps(text, with_property("---\nmood: 3\n---\n", "place", text, "\n"))


def daily_note(text):
    entry, old = entry_text(tidy_text(text), ["tag"], Trust.OWNER), text.encode()
    keeps(text, entry)
    keeps(text, entry_text(tidy_text(text), [], Trust.FOREIGN))
    assert places(old + f"{lead_after(old)}New entry\n".encode(), "New entry")


def note_factors(text):
    read_page(TODAY, re.sub("\r\n?", "\n", text), "")


def note_links(text):
    list(links_in(text))


def memory_sheet(text):
    for content in (text, f"| statement | notes |\n|---|---|\n|{text}"):
        sheet = Sheet(content.encode())
        assert not text or sheet.content == content.encode()
        sheet.add(fact := Fact(topic=DEFAULT_TOPIC, statement="Keeps bees"))
        assert fact in sheet.facts
        keeps(text, sheet.content.decode())


def memory_cell(text):
    (sheet := Sheet(None)).add(Fact(topic=DEFAULT_TOPIC, statement=f"a{text}z"))
    assert [fact.statement for fact in sheet.facts] == [re.sub("\r\n?", "\n", f"a{text}z")]


def table_cell(text):
    spellings(text), meanings(text), meanings(text, "h")


def table(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.csv")).write_bytes(f"date,hrv,tea\n2026-11-03,52,{text}".encode())
        assert read_daily_table(path).days[date(2026, 11, 3)] == {"hrv": 52}


def search_scope(text):
    rest, scope = take_operators(text, Scope())
    keeps(text, rest + "".join(scope.tags + scope.folders))
    scope.condition(), take_named_period(text, TODAY)[1]
    keeps(text, take_recent_period(text, TODAY)[0])


def search_passages(text):
    found = [passage.text for passage in passages(text, Trust.OWNER)]
    keeps(text, "".join(found))
    assert all(map(prose, found))


def telegram_markdown(text):
    parts = render(text)
    assert parts or is_blank(lay_out(text).text)
    assert all(len(part.text.encode("utf-16-le")) <= 2 * 4096 for part in parts)


def telegram_literal(text):
    keeps(text, "".join(part.text for part in render(literal(text))))


def merge(text):
    base = f"{text}\n"
    merged = merge_note(base.encode(), f"{base}\nOurs\n".encode(), f"Theirs\n\n{base}".encode()).content
    assert b"Ours" in merged and b"Theirs" in merged
    keeps(text, merged.decode())
    third = len(text) // 3
    ours, theirs = f"{text[third:]}\nOurs\n", f"{text[: 2 * third]}\nTheirs\n"
    merged = merge_note(None, ours.encode(), theirs.encode()).content
    assert b"Ours" in merged and b"Theirs" in merged


def env_file(text):
    with tempfile.TemporaryDirectory() as folder:
        for lines in (text, f"TIMEZONE={text}", f"PRIVATE_FOLDERS={text}", f"VAULT_PATH={text}"):
            Path(folder, ".env").write_bytes(lines.encode())
            try:
                load_settings({"DAYWARD_HOME": folder})
            except SettingsError as refusal:
                assert str(refusal)


class Anything(BaseModel):
    a: object = None


def yaml_file(text):
    parse_yaml(text, "a.yaml", Anything)


def paint_row(text):
    assert len(_read_row(text, 1)) == SIZE


def chat_export(text):
    whole = json.dumps([chatgpt("1", text, f"a{text}"), claude("2", text, f"a{text}")]).encode()
    for conversation in read_export(io.BytesIO(whole), whole):
        keeps(text, conversation.messages[0].text)
    damaged = whole.replace(b'"parts": [', b'"parts": [' + text.encode())
    with parsing("conversations.json"):
        list(read_export(io.BytesIO(damaged), damaged))


def transcript(text):
    is_transcript(text)
    said = read_transcript("a.md", f"User: Hello\nAssistant: {text}").messages
    keeps(text, "".join(each.text for each in said))


def speech(text):
    sayable(text)


PARSERS = [
    *(reminder_phrase, moment_format, template, frontmatter, property_value, daily_note, note_factors),
    *(note_links, memory_sheet, memory_cell, table_cell, table, search_scope, search_passages),
    *(
        telegram_markdown,
        telegram_literal,
        merge,
        env_file,
        yaml_file,
        paint_row,
        chat_export,
        transcript,
        speech,
    ),
]


def attempt(parser, text):
    try:
        parser(text)
    except DaywardError as refusal:
        assert str(refusal)
