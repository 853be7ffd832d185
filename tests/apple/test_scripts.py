"""The JavaScript's own logic, under Node with plain objects for the apps. Only a Mac can try the apps."""

import json
import os
import shutil
import subprocess

import pytest

from services.apple import scripts

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

REMINDERS = """(() => {
    const all = [], column = name => () => all.map(each => each[name] || null);
    const open = {id: () => ["1"], name: column("name"), remindMeDate: column("remindMeDate"),
                  dueDate: () => all.map(each => each.dueDate || each.alldayDueDate)};
    const list = {name: () => "Inbox", reminders: {push: each => all.push(each), whose: () => open}};
    return {Reminder: given => ({...given, id: () => "1"}), defaultList: () => list, lists: () => [list]};
})()"""


def run(app, *calls, zone="UTC"):
    steps = ", ".join(f"({script})({json.dumps(values)})" for script, *values in calls)
    program = f"const app = {app}, Application = () => app; console.log([{steps}].pop())"
    done = subprocess.run(
        ["node", "-e", program], capture_output=True, env=os.environ | {"TZ": zone}, check=True
    )
    return json.loads(done.stdout)


def test_every_script_parses():
    sources = [text for text in vars(scripts).values() if str(text).startswith("function run")]
    assert run(f"[{', '.join(sources)}]", ("() => app.length",)) == len(sources) > 10


@pytest.mark.parametrize("zone", ["Europe/London", "Pacific/Auckland", "America/Los_Angeles"])
def test_the_fourth_of_july_stays_that_date_in_any_zone(zone):
    add = (scripts.ADD_REMINDER, "Flag", "", "2027", "7", "4")
    [reminder] = run(REMINDERS, add, (scripts.LIST_REMINDERS,), zone=zone)
    assert reminder["day"] == "2027-07-04T00:00:00.000Z" and "at" not in reminder


def test_a_reminder_at_midnight_keeps_its_time():
    [reminder] = run(REMINDERS, (scripts.ADD_REMINDER, "Flag", "", "1814659200"), (scripts.LIST_REMINDERS,))
    assert reminder["at"] == "2027-07-04T00:00:00.000Z"


def test_mail_is_found_by_subject_or_sender_newest_first():
    app = """{inbox: {messages: Object.assign(["old", "hi", "newer"].map(text => ({content: () => text})), {
        subject: () => ["Tax bill", "Hello", null], sender: () => ["a", "b", "The tax office"],
        dateReceived: () => [1, 3, 2].map(n => new Date(n))})}}"""
    found = run(app, (scripts.SEARCH_MAIL, "TAX", "1", "3"))
    assert found["total"] == 2 and [item["text"] for item in found["items"]] == ["new"]
