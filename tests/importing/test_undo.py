import json
import sqlite3
from contextlib import closing
from datetime import date, datetime
from itertools import permutations

import pytest

from services.core import DaywardError
from services.core.database import MIGRATIONS
from services.health.history import Origin
from services.health.imports.storing import HEALTH_TABLES
from services.health.readings import Readings
from services.importing.format import Format
from services.importing.importer import Importer
from services.importing.notes import NOTE_TABLES, DiaryEntry
from tests.importing.support import EVER, data
from tests.importing.test_watch_exports import ACTIVITIES, OURA
from tests.support.in_process import Owner, shown

TABLES = [
    "date,hrv,wine\n2026-03-10,30,\n2026-03-11,40,\n2026-03-12,44.123456789012345,1\n2026-03-13,45,0\n",
    "date,hrv,wine\n2026-03-10,30,\n2026-03-11,40,\n2026-03-13,50,0\n2026-03-14,51,1\n",
    "date,hrv\n2026-03-10,30\n2026-03-11,41\n2026-03-13,60\n2026-03-14,51\n",
]


@pytest.mark.parametrize("order", [*permutations([1, 2, 3])])
def test_undoing_in_any_order_leaves_what_the_other_imports_would_have(
    app, saved, tmp_path, driven_time, order
):
    for text in TABLES:
        app.importer.import_path(saved(text))
    for count, number in enumerate(order, 1):
        app.importer.undo(number)
        (folder := tmp_path / str(count)).mkdir()
        other = Owner(folder, driven_time).app
        for kept in sorted(order[count:]):
            other.importer.import_path(saved(TABLES[kept - 1]))
        assert data(app) == data(other)
    with pytest.raises(DaywardError, match="undone already"):
        app.importer.undo(1)


def importer_of(app, run, **more):
    return Importer(lambda: [Format(title="a test", recognises=bool, run=run, **more)], app.db, app.clock)


def test_samples_are_restored_unless_a_live_source_has_added_to_them(app, saved):
    def store(origin, samples):
        return str(app.health.store(origin, Readings(samples={"heart_rate": samples})))

    store(Origin.GARMIN, {10: 60})
    before = data(app)
    importer = importer_of(app, lambda *_: store(Origin.APPLE, {10: 70, 20: 71}), tables=HEALTH_TABLES)
    importer.import_path(saved("x"))
    importer.undo(1)
    assert data(app) == before
    importer.import_path(saved("x"))
    store(Origin.GARMIN, {30: 62})
    assert "I left 1 record" in importer.undo(2)


@pytest.mark.parametrize("error", [DaywardError, KeyboardInterrupt])
def test_a_failed_import_is_taken_back_and_a_killed_one_can_be(app, saved, error):
    def run(*_):
        app.health.save(Origin.TABLE, {date(2026, 3, 12): {"hrv": 40}})
        raise error

    before, importer = data(app), importer_of(app, run, tables=HEALTH_TABLES)
    with pytest.raises(error):
        importer.import_path(saved("x"))
    for killed in importer.history():
        assert error is KeyboardInterrupt and "not come to its end" in killed.report
        importer.undo(killed.number)
    assert data(app) == before


def test_a_chat_export_is_undone_with_its_words_and_summary(app, saved):
    def archived():
        return [[*map(tuple, app.archive.all(f"SELECT * FROM {it}"))] for it in ("conversations", "messages")]

    first = "# Bread\n\nUser: Why is my starter flat?\n\nAssistant: Too cold.\n"
    app.importer.import_path(saved(first, "bread.md"))
    before = archived()
    app.importer.import_path(saved(f"{first}\nUser: And ferrets?\n\nAssistant: No.\n", "bread.md"))
    app.archive.keep_summary(1, 4, "About ferrets")
    app.importer.undo(2)
    assert archived() == before
    matches = "SELECT rowid FROM words WHERE words MATCH ?"
    assert [len(app.archive.all(matches, word)) for word in ("ferrets", "starter")] == [0, 1]
    app.archive.all("UPDATE messages SET import = 0")
    assert app.importer.history()[-1].name == "Earlier chat exports"
    app.importer.undo(0)
    assert archived() == [[], []]


@pytest.mark.parametrize("order", [*permutations([1, 2, 3])])
def test_messages_stay_while_an_export_that_had_them_does(app, saved, order):
    for count in (1, 2, 3, 3):
        turns = (f"User: Question {it}?\n\nAssistant: Answer {it}.\n\n" for it in range(count))
        app.importer.import_path(saved(f"# Bread\n\n{''.join(turns)}", "bread.md"))
    for count, number in enumerate(order, 1):
        app.importer.undo(number)
        left = [number for (number,) in app.archive.all("SELECT number FROM messages ORDER BY number")]
        assert left == [*range(1, 2 * max(order[count:], default=0) + 1)]
    assert app.archive.all("SELECT * FROM repeats") == []


def test_mnemosynes_data_is_undone(app, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "bot.db")) as source:
        source.executescript(
            "CREATE TABLE drug_log (datetime, name, dosage);"
            "CREATE TABLE message_log (datetime, content, response);"
            "INSERT INTO drug_log VALUES ('2026-03-12 08:00', 'Iron', '1');"
            "INSERT INTO message_log VALUES ('2026-03-12 08:00', 'Hello', 'Hi')"
        )
    before = data(app)
    assert "Doses: 1 (1 new)" in app.importer.import_path(path)
    app.importer.undo(1)
    assert data(app) == before


def test_a_wrong_import_of_an_earlier_release_can_be_mended(tmp_path, driven_time, saved):
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home" / "dayward.db")) as db:
        for script in sorted(MIGRATIONS.glob("0[0-2]*.sql")):
            if int(script.name[:3]) <= 26:
                db.executescript(script.read_text())
        db.executescript(
            "INSERT INTO health_factors VALUES ('2026-03-13', 'average_hrv', 'table', 62);"
            "INSERT INTO health_metrics VALUES ('2026-03-01', 'steps', 'table', 4800, 0),"
            " ('2026-03-02', 'steps', 'garmin', 9000, 0); PRAGMA user_version = 26"
        )
    app = Owner(tmp_path, driven_time).app
    [earlier] = app.importer.history()
    app.importer.import_path(saved(OURA))
    assert app.importer.undo(earlier.number) == "The import of Earlier daily tables is undone."
    assert [day.day for day in app.health.days(EVER)] == [2, 13, 14]
    assert [*app.health.factors(EVER).values()] == [{"bedtime": 23.5}]


@pytest.fixture
def diary(app):
    def run(members, run):
        entries = json.loads(members[0].head)
        return app.imported_notes.add(
            (DiaryEntry(datetime.fromisoformat(at), text) for at, text in entries), run
        )

    return importer_of(app, run, tables=NOTE_TABLES, stores=[app.imported_notes])


ENTRIES = [
    ["2026-03-12 21:00", "Rain.\n\nThen sun."],
    ["2026-03-12 08:00", "Up early"],
    ["2026-03-13 09:00", "Tea"],
]


def test_diary_text_waits_for_a_yes_joins_the_notes_once_and_leaves_them_as_they_were(owner, diary, saved):
    (owner.vault / "2026-03-12.md").write_bytes(b"Mine \xff")
    before, path = data(owner.app), saved(json.dumps(ENTRIES))
    [question] = diary.receive(path).questions
    assert question.text == "This adds 3 diary entries to your vault, and changes 2 daily notes. Go ahead?"
    assert data(owner.app) == before
    assert diary.answer(1, "notes", "yes").report == "Added 3 diary entries to 2 daily notes."
    assert (
        owner.vault / "2026-03-12.md"
    ).read_bytes() == b"Mine \xff\n\n08:00\nUp early\n\n21:00\nRain.\n\nThen sun.\n"
    assert diary.receive(path).number is None
    diary.undo(1)
    assert data(owner.app) == before


@pytest.mark.parametrize(
    ("note", "joined"),
    [
        (
            b"# Thu\r\n\r\n07:00\r\nA\r\n\r\n12:00\r\nB\r\n",
            b"# Thu\r\n\r\n07:00\r\nA\r\n\r\n08:00\r\nUp early\r\n\r\n12:00\r\nB\r\n",
        ),
        (b"\xef\xbb\xbf12:00\nB\xff", b"\xef\xbb\xbf08:00\nUp early\n\n12:00\nB\xff"),
        (b"```\n09:00\n```\n\n12:00\nB\n", b"```\n09:00\n```\n\n08:00\nUp early\n\n12:00\nB\n"),
        (b"09:00 %%foreign%%\n> Hi\n", b"08:00\nUp early\n\n09:00 %%foreign%%\n> Hi\n"),
    ],
)
def test_diary_text_stands_in_the_order_of_time(owner, diary, saved, note, joined):
    (path := owner.vault / "2026-03-12.md").write_bytes(note)
    diary.import_path(saved(json.dumps(ENTRIES[1:2])))
    assert path.read_bytes() == joined
    path.write_bytes(joined + b"More")
    diary.undo(1)
    assert path.read_bytes() == note + b"More"


def test_undo_spares_what_the_owner_has_written_since(owner, diary, saved):
    diary.import_path(saved(json.dumps(ENTRIES)))
    (owner.vault / "2026-03-12.md").write_text(owner.note("2026-03-12").replace("early", "late") + "\nMine\n")
    assert diary.import_path(saved(json.dumps(ENTRIES))) == "No diary entry is new."
    assert "stay, in 1 note" in diary.undo(1)
    assert (owner.note("2026-03-12"), owner.note("2026-03-13")) == ("08:00\nUp late\n\nMine\n", "")


def test_two_diaries_in_one_note_are_undone_oldest_first(owner, diary, saved):
    before = data(owner.app)
    for entries in (ENTRIES[:1], ENTRIES[1:]):
        diary.import_path(saved(json.dumps(entries)))
    diary.undo(1)
    assert owner.note("2026-03-12") == "08:00\nUp early\n"
    diary.undo(2)
    assert data(owner.app) == before


@pytest.mark.parametrize("order", [*permutations([1, 2, 3])])
def test_diary_text_stays_while_any_import_that_has_it_does(owner, diary, saved, order):
    before, more = data(owner.app), [["2026-03-13 20:00", "Soup"], ["2026-03-14 10:00", "Walk"]]
    exports = {1: ENTRIES, 2: [*ENTRIES[1:], more[0]], 3: [*ENTRIES[2:], *more]}
    for entries in exports.values():
        diary.import_path(saved(json.dumps(entries)))
    for number in order:
        assert diary.undo(number).endswith("is undone.")
        del exports[number]
        notes = "".join(path.read_text() for path in owner.vault.glob("*.md"))
        for entry in (*ENTRIES, *more):
            assert notes.count(entry[1]) == any(entry in entries for entries in exports.values())
    assert data(owner.app) == before


async def test_a_question_is_answered_by_a_tap_after_a_restart_and_all_is_undone_as_one(owner, saved):
    owner.app.importer.receive(path := saved(ACTIVITIES, "Activities.csv"))
    path.unlink()
    app = owner.restart()
    [listed] = await owner.command("/imports")
    [details] = await owner.tap(listed, "❓ 15 Jan · Activities.csv")
    assert "kilometres or in miles?" in shown(details)
    [report] = await owner.tap(details, "km")
    assert [it.figures["distance_km"] for it in app.health.activities(EVER)] == [10.5, 1.5]
    assert not [*(app.settings.dayward_home / "imports").iterdir()]
    assert "As you answered: distance = km" in app.importer.receive(saved(ACTIVITIES)).report
    await owner.tap(report, "Undo this import")
    assert app.health.activities(EVER) == []
    assert app.importer.receive(saved(ACTIVITIES)).questions
