def test_the_bot_sends_a_reminder_that_the_terminal_has_set(installation, telegram):
    installation.start()
    telegram.wait_polling()
    assert "Reminder for" in installation.run("chat", typed="/remind in 2 seconds: tea\n").stdout
    message = telegram.wait_for("⏰ tea")
    telegram.tap(message, "Done")
    assert telegram.wait_for("Done").text == "✅ Done: tea"
