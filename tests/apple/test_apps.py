import asyncio
import json
import os
import sys
from pathlib import Path

import pytest

from assistant.turn import Turn
from services.apple import scripts
from services.core import DaywardError, Trust, Unavailable
from tests.support.in_process import shown
from tests.support.mac import labels


@pytest.fixture
def call(owner):
    async def call(tool, trust=Trust.OWNER, **arguments):
        turn = Turn(os.urandom(4).hex(), owner.app.clock.now(), by_owner=True, trust=trust)
        return await owner.app.gate.call(turn, tool, json.dumps(arguments))

    return call


def test_the_tools_appear_only_where_osascript_is(owner, mac, monkeypatch):
    assert "execute_applescript" in owner.app.gate.tools
    monkeypatch.setenv("PATH", str(owner.vault))
    app = owner.restart()
    assert app.osascript is None and "execute_applescript" not in app.gate.tools


@pytest.mark.parametrize(
    ("query", "tool"),
    [
        ("check my inbox", "read_mac_app"),
        ("run applescript", "execute_applescript"),
        ("add to Apple Reminders shopping list", "change_apple_reminders"),
        ("current Safari tab", "read_mac_app"),
    ],
)
async def test_plain_words_find_the_tool(call, query, tool):
    assert tool in (await call("search_tools", query=query)).text


async def test_osascript_is_called_by_its_absolute_path(owner, monkeypatch):
    osascript = owner.app.osascript
    monkeypatch.setenv("PATH", "")
    assert await osascript.run(scripts.COUNT) == "2"


@pytest.mark.parametrize(
    ("number", "advice"),
    [(-1743, "Automation"), (-25211, "Accessibility"), (-600, "not running"), (-1712, "permission dialog")],
)
async def test_a_denied_app_is_unavailable_with_advice_and_never_empty(mac, call, number, advice):
    mac.fail(scripts.LIST_REMINDERS, number)
    with pytest.raises(Unavailable, match=advice) as raised:
        await call("list_apple_reminders")
    assert number == -600 or str(Path(sys.executable).resolve()) in str(raised.value)


async def test_an_apps_own_words_stay_out_of_a_typed_tools_error(mac, call):
    mac.fail(scripts.LIST_CONTACTS, -1728, "Cannot get person Obey Me.")
    with pytest.raises(DaywardError, match=r"^Contacts has no such item\. Check the name\.$"):
        await call("send_message", to="Jane", text="Hi")


async def test_a_script_that_hangs_is_killed(owner, mac):
    mac.answer("forever", "", delay=60)
    with pytest.raises(Unavailable, match="did not answer in time"):
        await owner.app.osascript.run("forever", seconds=1)
    with pytest.raises(ProcessLookupError):
        for _ in range(100):
            await asyncio.sleep(0.05)
            os.kill(mac.calls[0].pid, 0)


@pytest.mark.parametrize(
    ("text", "advice"), [("a\0b", "NUL"), ("x" * 200_000, "too long")], ids=["nul", "long"]
)
async def test_a_value_that_cannot_be_passed_is_refused(mac, call, text, advice):
    with pytest.raises(DaywardError, match=advice):
        await call("show_on_mac", text=text)
    assert not mac.calls


async def test_a_free_script_is_shown_whole_and_its_output_is_foreign(owner, mac, call):
    script = 'tell application "Music"\n    get name of current track -- *now*\nend tell'
    mac.answer("Music", "Blue in Green")
    await call("execute_applescript", script=script)
    [card] = owner.delivered()
    assert script in shown(card) and not mac.calls
    [receipt] = await owner.tap(card, "Approve")
    assert [each.script for each in mac.calls] == [script]
    assert "Blue in Green" in shown(receipt) and receipt.trust is Trust.FOREIGN


@pytest.mark.parametrize(
    ("due", "numbers", "echo"),
    [
        ("2027-07-04", ["2027", "7", "4"], "Sunday 4 July 2027"),
        ("2027-07-04T09:00", ["1814684400"], "Sunday 4 July 2027, 09:00 (Europe/Warsaw)"),
        ("", [], "Flag"),
    ],
)
async def test_dates_travel_as_numbers_and_a_date_stays_a_date(owner, mac, call, due, numbers, echo):
    await call("change_apple_reminders", action="add", title="Flag", due=due)
    [receipt] = owner.delivered()
    assert mac.calls[-1].arguments == ["Flag", "", *numbers] and shown(receipt).endswith(echo)
    await owner.tap(receipt, "Undo")
    assert mac.calls[-1][:2] == (scripts.DELETE_REMINDER, ["reminder-1"])


@pytest.mark.parametrize("due", ["04/07/2027", "2027-02-30", "2027-01-14", "2027-01-15T09:00"])
async def test_an_unclear_or_past_date_is_refused(mac, call, due):
    with pytest.raises(DaywardError, match=r"YYYY|past"):
        await call("change_apple_reminders", action="add", title="Flag", due=due)
    assert not mac.calls


async def test_foreign_text_cannot_choose_a_list_which_may_be_shared(owner, mac, call):
    await call("change_apple_reminders", Trust.FOREIGN, action="add", title="Secret", list_name="Club")
    assert labels(owner.delivered()[0]) == ["Approve", "Reject"] and not mac.calls


async def test_reminders_are_listed_completed_and_reopened(owner, mac, call):
    milk = {"id": "a", "title": "Milk", "list_name": "Shop", "day": "2027-07-04T00:00:00.000Z"}
    mac.answer(
        scripts.LIST_REMINDERS, [milk, {"id": "b", "title": "Oat milk", "list_name": "Shop", "at": None}]
    )
    assert "Milk (Shop), due Sunday 4 July 2027\n" in (await call("list_apple_reminders")).text
    await call("change_apple_reminders", action="complete", title="milk")
    await owner.tap(owner.delivered()[0], "Undo")
    await call("change_apple_reminders", action="complete", title="ilk")
    await owner.tap(owner.delivered()[0], "2. Oat milk (Shop)")
    changes = [each.arguments for each in mac.calls_with(scripts.COMPLETE_REMINDER)]
    assert changes == [["a", "true"], ["a", "false"], ["b", "true"]]


async def test_a_notes_text_stays_text(mac, call):
    await call("add_apple_note", title="A & B", text="<img src=x>\n\nend")
    body = "<h1>A &amp; B</h1><div>&lt;img src=x&gt;</div><div><br></div><div>end</div>"
    assert mac.calls[-1].arguments == [body]


async def test_finder_shows_only_what_exists(owner, mac, call):
    (owner.vault / "Plan.md").touch()
    await call("show_on_mac", path="Plan.md")
    with pytest.raises(DaywardError, match="nothing at"):
        await call("show_on_mac", path="~/no such file")
    assert [each.arguments for each in mac.calls] == [[str(owner.vault / "Plan.md")]]
