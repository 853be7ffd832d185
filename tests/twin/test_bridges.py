"""A bridge's reports of a failed delivery, in the forms that the bridges' own sources give them."""

from itertools import count

from tests.support.in_process import shown
from tests.twin.synapse import Person

NOTICE = "⚠️ Your message was not bridged: logged out"
STATUS = "com.beeper.message_send_status"
_numbers = count()


class Bridge(Person):
    def status(self, room, about, kind=STATUS, **content):
        content["m.relates_to"] = {"rel_type": "m.reference", "event_id": about}
        self.call("PUT", f"rooms/{room}/send/{kind}/{next(_numbers)}", content)

    def reply(self, room, about, text=NOTICE, msgtype="m.notice"):
        return self.say(
            room, text, msgtype=msgtype, **{"m.relates_to": {"m.in_reply_to": {"event_id": about}}}
        )

    def change_its_warning(self, room, about):
        warning = self.reply(room, about, "⚠ Bridging your message is taking longer than usual")
        relation = {"rel_type": "m.replace", "event_id": warning}
        edit = {"m.relates_to": relation, "m.new_content": {"msgtype": "m.notice", "body": NOTICE}}
        self.say(room, f"* {NOTICE}", msgtype="m.notice", **edit)


async def send_a_reply(office, room):
    office.ana.say(room, "Where is the runbook?")
    [card] = await office.settle()
    await office.tap(card, "Approve")
    await office.settle()
    return office.app.work_chat.latest(1, "author = 'draft'")[0].event_id


async def test_each_form_of_a_failure_is_told_once_and_gets_no_draft(office):
    bridge = Bridge(office.me.url, "Bridge")
    room = await office.room(bridge)
    forms = {
        "status": lambda sent: bridge.status(room, sent, status="FAIL_RETRIABLE", message="logged out"),
        "older status": lambda sent: bridge.status(room, sent, success=False, error="logged out"),
        "error": lambda sent: bridge.status(room, sent, "de.nasnotfound.bridge_error", reason="logged out"),
        "notice": lambda sent: bridge.reply(room, sent),
        "plain message": lambda sent: bridge.reply(room, sent, msgtype="m.text"),
        "changed notice": lambda sent: bridge.change_its_warning(room, sent),
    }
    for name, report in forms.items():
        sent = await send_a_reply(office, room)
        office.me.say(room, "typed by hand")
        report(sent)
        told = [shown(message) for message in await office.settle()]
        assert len(told) == 1, name
        assert "may not have been delivered" in told[0] and told[0].endswith("logged out"), name
    bridge.reply(room, sent)
    assert await office.settle() == office.app.drafts.waiting() == []


async def test_only_a_failure_of_what_the_twin_sent_is_told_also_after_a_restart(office):
    bridge = Bridge(office.me.url, "Bridge")
    room = await office.room(bridge)
    by_hand, sent = office.me.say(room, "typed by hand"), await send_a_reply(office, room)
    bridge.reply(room, by_hand)
    bridge.status(room, sent, status="PENDING", success=False)
    bridge.status(room, sent, success=False, still_working=True)
    bridge.reply(room, sent, "⚠ Your reaction was not bridged: unknown target")
    assert await office.settle() == []

    bridge.say(room, "⚠ Your message may not have been bridged: logged out", msgtype="m.notice")
    for number in range(6):  # More than one sync holds.
        bridge.say(room, f"Reconnecting, try {number}", msgtype="m.notice")
    office.restart()
    [notice] = await office.settle()
    assert "may not have been delivered" in shown(notice)
