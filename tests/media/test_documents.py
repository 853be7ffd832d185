import pytest

from services.core import DaywardError, Trust
from services.documents import reading
from services.documents.store import PART_CHARACTERS
from tests.media.samples import pdf, picture
from tests.support.fake_model import Reply

FORWARDED = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}}
FILLER = "".join(f"Clause {number} concerns the rent.\n\n" for number in range(700))
LEASE = f"{FILLER}Ferrets are allowed on the balcony.\n"


async def test_a_short_pdf_is_foreign_text_and_its_caption_is_the_owners(phone, model):
    await phone.upload("bill.pdf", pdf("Pay 42 euros.", ""), caption="How much?")
    caption, file = model.requests[-1].last_user_text.split('<foreign source="file 1">')
    assert "with document 1]\nHow much?" in caption
    assert "Name: bill.pdf\n\n[Page 1]\nPay 42 euros.\n\n[Page 2]\n[No text" in file
    exchange = phone.app.history.exchange(1)
    assert (exchange.trust, exchange.owner_words) == (Trust.FOREIGN, "How much?")
    phone.time.advance(hours=1)
    await phone.write("hi")
    assert "42 euros" not in str(model.requests[-1].messages)
    assert "with document 1" in str(model.requests[-1].messages)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("trip.md", "# Trip\n\n| date | km |\n|---|---|\n| 2026-11-03 | 5 |\n"),
        ("due.py", "def due(name, date, days=3):\n    return 1, 2\n"),
        ("people.csv", "name,town\nŻaneta,Łódź\n"),
        ("notes.txt", "Update the date of the party.\n"),
        ("package.json", '{"name": "left-pad"}\n'),
        ("Makefile", "all:\n\tcc main.c\n"),
    ],
)
async def test_text_that_is_no_export_is_a_document_however_it_was_saved(phone, model, name, text):
    sent = await phone.upload(name, text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert [message.text for message in sent] == ["Hello."]
    assert f"Name: {name}\n\n{text.strip()}" in model.requests[-1].last_user_text


async def test_an_export_is_imported_and_a_faulty_one_is_explained_and_still_read(phone, model):
    [report] = await phone.upload("mine.csv", b"date,hrv\n2026-11-03,52\n2026-11-04,54\n")
    assert "Read 2 days" in report.text
    assert "is undone" in (await phone.press(report, "Undo this import"))[0].text
    assert (model.requests, phone.app.attachments.newest()) == ([], [])
    refusal, _ = await phone.upload("mine.csv", b"date,hrv\n2026-11-03,52\nsoon 1,54\n")
    assert "Not imported. mine.csv, line 3" in refusal.text
    assert "soon 1,54" in model.requests[-1].last_user_text


async def test_a_bank_statement_is_read_and_not_taken_for_health_data(phone, model):
    remark, _ = await phone.upload("bank.csv", b"date,amount\n2026-11-03,52\n2026-11-04,54\n")
    assert "no health figure" in remark.text and "2026-11-04,54" in model.requests[-1].last_user_text
    assert phone.app.factors.all() == {}


async def test_a_long_document_is_indexed_read_in_parts_and_deleted(phone, model):
    calls = [{"ref": 1, "part": 3}, {"ref": 1, "find": "ferrets"}, {"ref": 1, "part": 4}]
    model.script(Reply(calls=[*(("read_document", each) for each in calls), ("read_document", {})]))
    await phone.upload("lease.txt", LEASE.encode(), caption="May I keep pets?")
    first = model.requests[0]
    assert "which has 3 parts" in first.last_user_text and "Ferrets" not in first.last_user_text
    assert "read_document" in first.tool_names
    part, found, beyond, listed = model.requests[-1].tool_results
    assert LEASE[2 * PART_CHARACTERS :] in part
    assert "[In part 3]" in found and "Ferrets are allowed" in found
    assert "There is no part 4" in beyond and "lease.txt" in listed
    [hit] = await phone.app.index.find("balcony")
    assert (hit.kind, hit.trust) == ("document", Trust.FOREIGN)

    [listing] = await phone.write("/documents")
    [details] = await phone.press(listing, "2027-01-15 lease.txt")
    await phone.press(details, "Delete")
    assert await phone.app.index.find("balcony") == []
    assert list((phone.app.settings.dayward_home / "attachments").iterdir()) == []


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("scan.pdf", picture(kind="PDF"), "probably a scan"),
        ("bank.pdf", pdf("Secret", user_password="1234"), "encrypted with a password"),
        ("cut.pdf", pdf("Hello")[:200], "damaged"),
        ("letter.docx", b"\xd0\xcf\x11\xe0\0\0", "text or code in UTF-8"),
        ("old.txt", "Łódź".encode("utf-16"), "text or code in UTF-8"),
        ("empty.txt", b"", "empty"),
        ("IMG_1.HEIC", b"\0\0\0\x18ftypheic", "Send it as a photo"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_file_that_cannot_be_read_gets_its_reason_and_can_be_filed(phone, model, name, data, reason):
    [notice] = await phone.upload(name, data)
    assert reason in notice.text and name in notice.text and not model.requests
    await phone.press(notice, "File it in the vault")
    [filed] = (phone.vault / "Attachments").iterdir()
    assert filed.read_bytes() == data
    assert f"%%foreign%%\n> [[{filed.name}]]" in phone.note()


async def test_an_oversized_file_is_refused_and_its_caption_is_answered(phone, model):
    notice, _ = await phone.upload("big.pdf", b"x", file_size=21 * 2**20, caption="My thesis is done!")
    assert "up to 20 MB" in notice.text
    assert "cannot see]\nMy thesis is done!" in model.requests[-1].last_user_text


async def test_the_limits_on_a_pdf(tmp_path, monkeypatch):
    (path := tmp_path / "a.pdf").write_bytes(
        pdf("Only printing is locked", user_password="", owner_password="x")
    )
    assert "Only printing is locked" in (await reading.read_content(path)).text
    monkeypatch.setattr(reading, "MAX_SECONDS", 0)
    with pytest.raises(DaywardError, match="too much time"):
        await reading.read_content(path)
    monkeypatch.undo()
    path.write_bytes(pdf(*[""] * (reading.MAX_PAGES + 1)))
    with pytest.raises(DaywardError, match="over 2,000 pages"):
        await reading.read_content(path)


async def test_secrets_in_a_file_reach_neither_the_model_nor_the_index(phone, model, telegram):
    [notice] = await phone.upload(".env", b"KEY=hunter2")
    assert "/set_env_file" in notice.text and phone.app.attachments.newest() == []
    await phone.upload("log.txt", f"GET /bot{telegram.token}/getMe".encode())
    assert phone.app.attachments.get(1).text() == "GET /bot[secret]/getMe"


async def test_a_filed_markdown_file_stays_foreign_and_inert(phone, model):
    model.script(Reply(calls=[("file_attachment", {"ref": 1, "folder": "Inbox"})]))
    await phone.upload("../a]] [[b#.md", b"```dataviewjs\nrun()\n```", **FORWARDED)
    text = (phone.vault / "Inbox" / "2027-01-15 a b (1).md").read_text()
    assert text.startswith("%%foreign%%") and "```" not in text


@pytest.mark.parametrize("folder", ["../outside", ".obsidian/plugins", "30 AI Assistant/memory"])
async def test_nothing_is_filed_where_a_model_may_not_write(phone, model, folder):
    model.script(Reply(calls=[("file_attachment", {"ref": 1, "folder": folder})]))
    await phone.upload("main.js", b"run()")
    assert model.requests[-1].tool_results[0].startswith("Error")
    assert not list(phone.vault.parent.rglob("*main*.js"))


async def test_a_kill_while_a_file_is_being_kept_neither_loses_nor_doubles_it(phone, model, monkeypatch):
    class Killed(BaseException):
        pass

    def die(*_):
        raise Killed

    phone.telegram.send_media("document", b"Buy oats.", file_name="list.txt")
    await phone.route()
    monkeypatch.setattr(phone.app.inbox, "move", die)
    with pytest.raises(Killed):
        await phone.open_next()
    phone.restart()
    await phone.settle()
    assert [kept.text() for kept in phone.app.attachments.newest()] == ["Buy oats."]
    assert len(model.requests) == 1


async def test_with_the_skill_off_only_exports_are_taken(phone, model):
    phone.switch(documents=False)
    [notice] = await phone.upload("a.txt", b"Hello")
    assert "skill is off" in notice.text
    assert "Read 1 day" in (await phone.upload("a.csv", b"date,hrv\n2026-11-03,52\n"))[0].text
