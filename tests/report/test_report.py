"""/report as its owner uses it, with the real Typst."""

import io
import random
import re
import unicodedata
from datetime import date, timedelta

import pytest
from pypdf import PdfReader

from services.core import Trust
from services.health.history import Origin
from services.intake.log import Intake
from services.report.content import ReportContent, ReportTable
from services.report.gathering import paper_in
from services.report.printing import print_report
from tests.support.in_process import shown

TODAY = date(2027, 1, 15)
HEADER = "| id | statement | category | confidence | first_seen | last_seen | sources | status | notes |\n"
SCRIPTS = [
    "Zażółć gęślą jaźń",
    "Tôi bị dị ứng với đậu phộng",
    "Αλλεργία στην πενικιλίνη",
    "Аллергия на пенициллин",
    "对青霉素过敏 アレルギー 알레르기",
    "لدي حساسية من البنسلين 500 mg.",
    "אלרגיה לפניצילין (מאז 2019).",
    "मुझे पेनिसिलिन से एलर्जी है",
    "แพ้ยาเพนิซิลลิน",
]


def remember(owner, *statements):
    path = owner.vault / owner.app.memory.path
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = "".join(f"| | {text} | | | | | | | |\n" for text in statements)
    path.write_text(f"## Health and Well-being\n{HEADER}{'|---' * 9}|\n{rows}")


def take(owner, name, ago, trust=Trust.OWNER):
    at = owner.app.clock.now() - timedelta(ago)
    owner.app.intake.store([Intake(f"{name}{ago}", "drug", at, name, 1, trust=trust)])


def keep_diary(owner, days):
    for ago in range(days):
        properties = f"headache: {2 if ago % 10 == 0 else 0}\nmood: {3 if ago < 90 else 4}"
        text = f"---\n{properties}\n---\n09:00\nQuarrelled with Ada, day {ago}.\n"
        (owner.vault / f"{TODAY - timedelta(ago)}.md").write_text(text)


async def make(owner, *labels, command="/report"):
    [chooser] = await owner.command(command)
    for label in labels:
        await owner.tap(chooser, label)
    [sent] = await owner.tap(chooser, "Make the PDF")
    pages = PdfReader(io.BytesIO(sent.file.data)).pages
    text = unicodedata.normalize("NFKC", " ".join(page.extract_text() for page in pages))
    return sent, pages, " ".join(text.split())


async def test_without_a_watch_it_holds_what_is_ticked_and_nothing_else(owner):
    keep_diary(owner, 180)
    remember(owner, "Is allergic to #nuts $5 *x*", "Had a vasectomy")
    for ago in (0, 10, 100):
        take(owner, "Ibuprofen", ago)
    take(owner, "Planted", 1, Trust.FOREIGN)
    await owner.command("/measure ferritin 45 ng/mL")
    await owner.command("/measure 2026-05-01: ferritin 12 ng/mL")
    sent, [page], text = await make(owner, "⬜ 1. Is allergic to #nuts $5 *x*")
    assert "18 Oct 2026 to 15 Jan 2027 (90 days)" in text and "Is allergic to #nuts $5 *x*" in text
    assert "9 of 90 days (10%), worst 2 of 3" in text and "Mean 3.0, 90 days Mean 4.0, 90 days" in text
    assert "2 days, 2 doses 5 Jan, 15 Jan 1 day" in text
    assert "45 ng/mL on 15 Jan 2027 12 on 1 May 2026" in text
    assert not any(word in text for word in ("vasectomy", "Quarrelled", "Planted", "Watch", "Left out"))
    assert "Not included: diary" in text and round(page.mediabox.width) == 595 and "font" not in sent.text


async def test_a_chosen_diary_has_only_the_owners_open_words_of_symptom_days(owner):
    keep_diary(owner, 30)
    owner.app.notes.append("forward", "Planted words", owner.app.clock.now(), trust=Trust.FOREIGN)
    aside = "---\nheadache: 1\n---\nIn bed. %%An aside.\n\nMore aside.\n\n10:00\nLast aside.%% Up again.\n"
    (owner.vault / f"{TODAY - timedelta(1)}.md").write_text(aside)
    text = (await make(owner, "⬜ Diary", "✅ Self-ratings"))[2]
    assert "Planted" in owner.note() and "day 10." in text and "In bed." in text and "Up again." in text
    assert not any(word in text for word in ("day 11.", "aside", "Planted", "Mood"))


async def test_the_periods_that_it_suggests_work(owner):
    keep_diary(owner, 300)
    suggested = re.findall("`(/report .*?)`", (await owner.command("/report"))[0].text)
    assert [bool((await owner.command(each))[0].buttons) for each in suggested] == [True, True]


async def test_a_private_diary_is_not_on_offer(owner):
    (owner.vault / ".obsidian").mkdir()
    (owner.vault / ".obsidian/daily-notes.json").write_text('{"folder": "Days"}')
    (owner.vault / "Days").mkdir()
    (owner.vault / f"Days/{TODAY}.md").write_text("---\nheadache: 2\n---\nSecret words.")
    assert (await owner.command("/report"))[0].buttons
    owner.restart(PRIVATE_FOLDERS="Days")
    assert "Nothing is recorded" in (await owner.command("/report"))[0].text


async def test_much_data_stays_on_two_pages_and_says_what_is_left_out(owner):
    owner.restart(TIMEZONE="America/Chicago")
    keep_diary(owner, 180)
    noise = random.Random(1)
    days = {
        TODAY - timedelta(ago): {"resting_hr": 60 if ago < 90 else 55, "sleep_hours": noise.gauss(7, 0.7)}
        for ago in range(180)
    }
    owner.app.health.save(next(iter(Origin)), days)
    for number in range(70):
        take(owner, f"Medicine {number}", number)
    sent, pages, text = await make(owner, "⬜ Diary")
    assert [round(page.mediabox.width) for page in pages] == [612, 612]
    assert "5 bpm above baseline" in text and "Headache" in text
    assert f"medication, {70 - text.count('Medicine ')} of 70" in text and "of 70" in shown(sent)


async def test_facts_come_in_pages_and_one_that_has_changed_is_not_printed(owner):
    remember(owner, *(f"Fact {number}" for number in range(1, 9)))
    [chooser] = await owner.command("/report")
    assert "Nothing is ticked" in (await owner.tap(chooser, "Make the PDF"))[0].text
    await owner.tap(chooser, "⬜ 1. Fact 1")
    await owner.tap(chooser, "More facts ›")
    await owner.tap(owner.revised[-1], "⬜ 8. Fact 8")
    assert "2 of 8 ticked" in shown(owner.revised[-1])
    remember(owner, "Something else", *(f"Fact {number}" for number in range(2, 9)))
    owner.restart()
    [sent] = await owner.tap(chooser, "Make the PDF")
    text = PdfReader(io.BytesIO(sent.file.data)).pages[0].extract_text()
    assert "Fact 8" in text and "Something" not in text and "1 fact" in sent.text
    await owner.command("/report")
    assert "earlier /report" in (await owner.tap(chooser, "Make the PDF"))[0].text


def test_every_script_has_a_font_and_a_character_without_one_is_named():
    table = ReportTable("Facts", {"": 1}, [[text] for text in [*SCRIPTS, "Khitan: \U00018b00"]])
    missing = print_report(ReportContent("", ("", ""), [table], [], "a4")).unprintable
    assert not set(missing) & set("".join(SCRIPTS)), "Install the fonts that .ci/run names."
    assert missing == "\U00018b00"


@pytest.mark.parametrize(
    ("zone", "paper"),
    [
        ("America/Toronto", "us-letter"),
        ("US/Pacific", "us-letter"),
        ("America/Sao_Paulo", "a4"),
        ("UTC", "a4"),
    ],
)
def test_the_paper_is_that_of_the_owners_country(zone, paper):
    assert paper_in(zone) == paper
