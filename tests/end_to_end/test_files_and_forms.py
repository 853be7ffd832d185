"""Uploads, exports and secret answers, through the real process."""

from tests.end_to_end.test_telegram import FORWARDED

TABLE = b"date,hrv\n2026-11-03,52\n2026-11-04,54\n"


def test_a_table_sent_to_the_bot_is_imported_unless_it_was_forwarded(installation, telegram):
    installation.start()
    telegram.send_media("document", TABLE, file_name="theirs.csv", **FORWARDED)
    telegram.wait_for("Hello.")
    assert "none yet" in telegram.ask("/status").text
    telegram.send_media("document", TABLE, file_name="../mine.csv", caption="Here is November.")
    telegram.wait_for("Hello.", after=telegram.sent.index(telegram.wait_for("2 days")))
    assert "Wed 4 Nov" in telegram.ask("/status").text
