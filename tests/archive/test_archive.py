"""Imported history, through the real application."""

import io
import json
import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.archive import exports
from services.archive.transcripts import read_transcript
from services.core import DaywardError, Trust
from services.core.errors import NotAnExport
from tests.support.chat_exports import chatgpt, claude
from tests.support.fake_model import Reply


@pytest.fixture
def bring(owner, tmp_path):
    def bring(content, name="conversations.json"):
        text = json.dumps(content) if isinstance(content, list | dict) else content
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return owner.app.importer.import_path(tmp_path / name)

    return bring


def texts(owner):
    return [row["text"] for row in owner.app.archive.all("SELECT text FROM messages ORDER BY id")]


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("widget", "words"),
    [
        ('entity|["book","Middlemarch",0]', "Middlemarch"),
        ('entity|["people", "Zo\\u00eb \\"Z\\" Lee", "a writer"]', 'Zoë "Z" Lee'),
        ('product_entity|["turn0product1","Kobo Clara"]', "Kobo Clara"),
        ("url|the text|https://example.org/m", "the text"),
        ("video|A reading|turn0youtube1", "A reading"),
        ("cite|turn0search1|turn0search2", ""),
        (f'image_group|{{"query": ["{"a" * 900}"]}}', ""),
    ],
)
def test_names_and_link_texts_stay_and_citations_go(owner, bring, widget, words):
    bring(
        [chatgpt("1", "Reading", "Which?", f"\ue203See \ue200{widget}\ue201.\ue204".replace("|", "\ue202"))]
    )
    assert texts(owner)[-1] == f"See {words}."


def test_claudes_manifest_says_what_to_download_and_is_no_obstacle_beside_it(owner, bring):
    listed = {"data_files": [{"filename": "conversations-000.zip", "export_url": "https://example.org/1"}]}
    with pytest.raises(DaywardError, match=r"Download them .*conversations-000\.zip"):
        bring(listed, "manifest.json")
    part = zipped({"conversations.json": json.dumps([claude("1", "Tea", "Green?")])})
    bring(zipped({"manifest.json": json.dumps(listed), "conversations-000.zip": part}), "all.zip")
    assert texts(owner) == ["Green?"]


async def tool_result(owner, model, name, **arguments):
    model.script(
        Reply(calls=[("search_tools", {"query": name})]), Reply(calls=[(name, arguments)]), Reply("So.")
    )
    await owner.say("What did I once discuss?")
    return str(model.requests[-1].tool_results[-1])


@pytest.mark.skipif("DAYWARD_TEST_DATA" not in os.environ, reason="needs the sample exports")
async def test_sample_exports_are_read_without_thoughts_and_tool_calls(owner):
    report = owner.app.importer.import_path(Path(os.environ["DAYWARD_TEST_DATA"], "chat-exports"))
    assert "Conversations: 22. Messages: 55 (55 new)" in report
    held = "\n".join(texts(owner))
    assert all(
        text in held for text in ("Check this image", "Here is my answer.", "Meeting notes from Tuesday.")
    )
    assert not any(text in held for text in ("Let me think", "step by step...", "import os", "File written"))


async def test_shards_in_nested_zips_are_searchable_at_once_beside_notes(owner, bring):
    (owner.vault / "fruit.md").write_text("Plums.")
    shards = {
        f"conversations-00{n}.json": json.dumps([chatgpt(str(n), "Jam", *["Plums?"] * 20)]) for n in (0, 1)
    }
    export = zipped({"Conversations__part-1.zip": zipped(shards), "user.json": "{}", "file-1.csv": "date\n"})
    assert "Conversations: 2. Messages: 40 (40 new)" in bring(export, "export.zip")
    hits = await owner.app.index.find("plums", 4)
    assert [(hit.kind, hit.trust) for hit in hits[1:]] == [("archive", Trust.FOREIGN)] * 3
    assert hits[0].path == "fruit.md"
    assert (await owner.app.index.check()).startswith("1 passages")
    assert not await owner.app.index.search("plums", audiences=["shared"])
    assert not await owner.app.index.find("plums folder:Work")
    assert (owner.app.settings.dayward_home / "archive.db").stat().st_mode & 0o777 == 0o600


async def test_words_are_found_in_any_script_and_form(owner, bring):
    cases = {
        "lekarz Kraków": "Byłem u lekarza w Krakowie.",
        "lodz": "Pociąg do „Łódź”.",
        "библиотека": "Мы встретились в БИБЛИОТЕКЕ.",
        "图书馆": "我昨天去了图书馆看书。",
        "किताब": "मैंने दो किताबें पढ़ीं",
        'NOT "quince* OR': "Filler. " * 200 + "\n\nA Quince.",
    }
    bring([chatgpt(text, "", text) for text in cases.values()])
    for query, text in cases.items():
        assert (await owner.app.index.find(query))[0].text.endswith(text[-9:])
    assert await owner.app.index.find('"\ud800\0') == []


def test_importing_again_adds_only_what_is_new(owner, bring):
    bring([chatgpt("a", "A", "Yes", "Sure?")])
    later = [chatgpt("a", "Renamed", "Yes", "Sure?", "Yes"), claude("b", "B", "Yes")]
    assert "Messages: 4 (2 new)" in bring(later)
    assert "Messages: 4 (0 new)" in bring(later)
    assert texts(owner) == ["Yes", "Sure?", "Yes", "Yes"]


def test_only_the_branch_that_was_kept_is_read(owner, bring):
    first, second = (
        chatgpt("a", "A", "Asked", "Dropped", "Dropped too", "Kept"),
        claude("b", "B", "Q", "Old", "Q2", "New"),
    )
    first["mapping"]["4"]["parent"] = second["chat_messages"][3]["parent_message_uuid"] = "1"
    first["mapping"]["0"]["parent"] = "4"
    bring([first, second])
    assert texts(owner) == ["Asked", "Kept", "Q", "New"]
    assert owner.app.archive.conversation(2)["day"] == "2025-10-02"


@given(
    st.lists(st.sampled_from(["\\", "ud83d", "\ud83d", "\udc00", "😀", "\ufeff", "é", "x"])),
    st.integers(0, 30),
)
def test_half_a_character_costs_nothing_else(pieces, shift):
    text = f"{'x' * (2**20 - 236 + shift)}{''.join(pieces)}."
    data = b"\xef\xbb\xbf" + json.dumps([chatgpt("a", "A", text)]).encode()
    [conversation] = exports.read_export(io.BytesIO(data), data)
    assert conversation.messages[0].text == text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def test_a_damaged_or_outsize_export_gets_one_line(bring, monkeypatch):
    whole = json.dumps([chatgpt("a", "A", "Plums. " * 30_000)])
    with pytest.raises(DaywardError, match="cut short"):
        bring(whole[:-50])
    monkeypatch.setattr(exports, "MAX_CONVERSATION_BYTES", 100_000)
    with pytest.raises(DaywardError, match="the limit for one"):
        bring(whole)


@pytest.mark.parametrize(
    "transcript",
    [
        "**User:** Figs?\n\n**Assistant:** Yes.",
        "\ufeff# Fruit\r\n\r\n**Date:** 2024-03-01\r\n\r\n"
        "## You\r\nFigs?\r\n\r\n---\r\n\r\n## ChatGPT\r\nYes.\r\n",
        "---\ntitle: Fruit\n---\n### 👤 Human (2024-03-01 10:00)\nFigs?\n### 🤖 Claude\nYes.",
        "[2024-03-01 10:00] User: Figs?\n[2024-03-01 10:01] AI: Yes.",
        "You said:\nFigs?\nChatGPT said:\nYes.",
        "**User** (2024-03-01 10:00:05):\nFigs?\n\n**Assistant**\n\nYes.",
    ],
)
def test_transcripts_as_people_save_them(owner, bring, transcript):
    bring(transcript, "talk.md")
    assert "(1 new)" in bring(f"{transcript}\n\nUser: More?\n```\nAI: in code\n```", "talk.md")
    assert texts(owner) == ["Figs?", "Yes.", "More?\n```\nAI: in code\n```"]


@pytest.mark.parametrize(
    "document",
    [
        "# Guide\n\nThe bot answers like this.\n\nUser: Hi\nAssistant: Hello",
        "# Roles\n## User\nReads.\n## Assistant\nHelps.\n## Admin\nRules.",
        "# API\n## Prompt\nThe text.\n## Parameters\n" + "Some.\n" * 4000,
        "# Example\n```\nUser: Hi\nAssistant: Hello\n```",
        "User: anna\nPassword: none\nDate: today",
        "**Q:** Why?\n\n**A:** Because.",
        "You should know.\nAI is a field.",
    ],
    ids=len,
)
def test_an_ordinary_document_is_no_transcript(bring, document):
    with pytest.raises(NotAnExport):
        bring(document, "document.md")


async def test_tools_search_list_and_open_the_messages_around_a_hit(owner, model, bring):
    talk = [f"Line {number}." for number in range(1, 13)]
    talk[6] = "A heron. " + "It stood. " * 700 + "It flew."
    bring([chatgpt("a", "Birds", *talk), claude("b", "Herons again", "Hello")])
    found = await tool_result(owner, model, "search_archive", query="heron", date_to="2024-01-01")
    assert "conversation 1, message 7 (Owner), 2023-11-14" in found
    assert "conversation 2" not in found
    listed = await tool_result(owner, model, "search_archive")
    assert listed.index("Herons again (Claude") < listed.index("Birds (ChatGPT, 2023-11-14, 12 messages)")
    opened = await tool_result(owner, model, "search_archive", conversation=1, message=7)
    assert [text in opened for text in ("Line 3.", "Line 4.", "page 2", "Line 10.", "Line 11.")] == [
        0,
        1,
        1,
        1,
        0,
    ]
    assert "It flew." in await tool_result(owner, model, "search_archive", conversation=1, message=7, page=2)


async def test_summaries_are_optional_limited_and_searchable(owner, model, bring):
    bring([chatgpt("a", "Old", "Figs?"), claude("b", "New", "Plums?")])
    with pytest.raises(DaywardError):
        await owner.app.scheduler.run_to_end("archive_summaries")
    app = owner.restart(ARCHIVE_SUMMARIES="1")
    model.script(Reply("On orchards."), Reply("On groves."))
    for _ in range(3):
        await app.scheduler.run_to_end("archive_summaries")
    assert ["Plums?" in str(request.messages) for request in model.requests] == [True, False]
    [hit] = await app.index.find("orchards")
    assert (hit.key, hit.trust) == ("conversation 2, summary", Trust.FOREIGN)


def test_an_export_sent_to_the_bot_is_found_from_the_terminal(installation, telegram):
    installation.start()
    export = zipped({"conversations.json": json.dumps([claude("a", "Jam", "Quinces?")])})
    telegram.send_media("document", export, file_name="export.zip")
    telegram.wait_for("Messages: 1 (1 new)")
    [result] = json.loads(installation.run("search", "--json", "quince").stdout)["results"]
    assert (result["kind"], result["text"]) == ("archive", "Quinces?")


@pytest.mark.parametrize(
    "code", ["```x``` inline", "````md\n```py\n````", "```\n~~~\nUser: x\n```", "```py\ncut"]
)
def test_code_in_a_transcript_swallows_no_later_message(code):
    talk = read_transcript("a.md", f"User: a\n\nAssistant: use\n{code}\n\nUser: b\n\nAssistant: c")
    assert [said.text for said in talk.messages] == ["a", f"use\n{code}", "b", "c"]
