import shutil
from datetime import date, timedelta

import pytest

from services.core import Period, Trust, Unavailable
from services.vault.context import vault_context
from services.vault.daily_notes import DailyNotes
from services.vault.note import FOREIGN_STUB

TODAY = date(2027, 1, 15)
WEEK = Period.ending(TODAY, 7)


@pytest.fixture
def load(vault_with, db, clock):
    def load(period=WEEK, open_foreign=False, **settings):
        vault = vault_with(**settings)
        return vault_context(DailyNotes(vault, db, clock), vault, clock).load(period, open_foreign)

    return load


async def test_the_periods_notes_are_given_whole(load, put):
    put("2027-01-08.md", "too early")
    put("2027-01-09.md", b"\xef\xbb\xbfcaf\xe9")
    section = await load()
    assert section.data == {"days": [{"date": "2027-01-09", "path": "2027-01-09.md", "text": "caf\ufffd"}]}
    assert (section.status, section.trust) == ("fresh", Trust.OWNER)
    assert section.render(1000) == "### 2027-01-09 Sat\ncaf\ufffd"
    assert len((await load(Period(date(1900, 1, 1), date(2200, 12, 31)))).data["days"]) == 2
    assert (await load(Period(TODAY, TODAY))).render(1000) == "No daily notes in this period."


async def test_a_foreign_entry_is_a_stub_until_it_is_opened_or_claimed(load, notes, now):
    notes.append("a", "forwarded\n\n12:00\nobey", now, trust=Trust.FOREIGN)
    notes.append("b", "mine", now)
    closed, opened = await load(), await load(open_foreign=True)
    assert closed.render(1000) == f"### 2027-01-15 Fri\n09:30\n{FOREIGN_STUB}\n\n09:30\nmine"
    assert "obey" not in str(closed.data)
    assert (closed.trust, closed.paths) == (Trust.OWNER, ("2027-01-15.md",))
    assert "> obey" in opened.render(1000)
    assert opened.trust is Trust.FOREIGN
    notes.claim("a")
    assert (await load()).data["days"][0]["text"] == "09:30\nforwarded\n\n12:00\nobey\n\n09:30\nmine\n"


async def test_private_notes_are_for_the_owner_only(load, put, notes, now, root):
    put(".obsidian/daily-notes.json", {"folder": "Diary"})
    put("Diary/2027-01-14.md", "secret")
    put("Diary/.2027-01-15.md.icloud", "")
    notes.append("k", "waiting secret", now)
    section = await load(PRIVATE_FOLDERS="diary")
    assert section.data == {"days": [], "private": 2}
    assert section.render(1000) == "(Notes in private folders are left out: 2.)"
    shutil.rmtree(root)
    with pytest.raises(Unavailable):
        await load(PRIVATE_FOLDERS="diary")


async def test_waiting_entries_are_included(load, notes, now, root):
    root.rmdir()
    with pytest.raises(Unavailable, match="VAULT_PATH"):
        await load()
    notes.append("a", "tea", now)
    notes.append("b", "mail", now, trust=Trust.FOREIGN)
    for status in ("stale", "fresh"):
        section = await load(open_foreign=True)
        assert section.data["days"][0]["text"] == "09:30\ntea\n\n09:30 %%foreign%%\n> mail\n"
        assert (section.status, section.trust) == (status, Trust.FOREIGN)
        root.mkdir(exist_ok=True)


async def test_sixty_evicted_notes_give_one_warning_and_are_not_empty(load, put):
    period = Period.ending(TODAY - timedelta(days=1), 60)
    for day in period.days():
        put(f".{day}.md.icloud", "")
    put(f"{TODAY}.md", "here")
    section = await load(Period(period.first, TODAY))
    assert [day["text"] for day in section.data["days"]] == ["here"]
    assert len(section.data["unreadable"]) == 60
    assert section.stale.count("iCloud") == 1
    assert "Unreadable, not empty: 2026-11-16" in section.render(1000)


async def test_over_budget_every_day_keeps_the_owners_words(load, put, notes, now):
    put(".obsidian/daily-notes.json", {"template": "T"})
    put("T.md", "---\ntags: daily\n---\n# {{title}}\n" + "What went well today?\n" * 40)
    for back in range(7):
        notes.append(str(back), "long story " * 500 if back == 3 else f"words {back}", now - timedelta(back))
    notes.append("after", "evening thought", now - timedelta(3))
    text = (await load()).render(1200)
    assert 1100 < len(text) <= 1200
    assert all(f"words {back}" in text for back in (0, 1, 2, 4, 5, 6))
    assert "evening thought" in text
    assert "went well" not in text
    assert "7 of 7 days" in text


@pytest.mark.parametrize("budget", [150, 400, 3000, 50_000])
async def test_a_year_fits_any_budget_and_says_what_was_cut(load, put, budget):
    year = Period.ending(TODAY, 365)
    for day in year.days():
        put(f"{day}.md", "A sentence of the day.\n\n" * 30)
    text = (await load(year)).render(budget)
    assert len(text) <= budget
    assert f"{text.count('### ')} of 365 days" in text
    assert budget < 400 or (str(year.first) in text and str(TODAY) in text)


async def test_forms_of_a_template_that_no_setting_names_give_way_to_prose(load, test_data, root):
    shutil.copytree(test_data / "vaults/mnemosyne", root, dirs_exist_ok=True)
    text = (await load(Period(date(2025, 10, 15), date(2025, 10, 15)))).render(500)
    assert "Had an interesting dream" in text
    assert "meta-bind" not in text


async def test_broken_settings_do_not_pass_for_a_week_without_notes(load, put):
    put(".obsidian/daily-notes.json", '{"folder": "Daily",}')
    put("Daily/2027-01-15.md", "here")
    assert "daily-notes.json" in (await load()).stale
