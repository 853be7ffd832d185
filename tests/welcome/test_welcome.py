import re
from datetime import date, timedelta

from bot.command import Command, Purpose
from bot.feature import Feature
from bot.welcome_step import WelcomeLine, WelcomeStep
from services.core import Unavailable
from services.core.outbox import Button
from tests.support.app import with_every_feature
from tests.support.in_process import shown


def labels(message):
    return [button.label for row in message.buttons for button in row]


async def test_each_button_of_a_first_start_leads_somewhere(owner, model):
    (owner.vault / "2026-12-01.md").write_text("Two beers with Sam.\n")
    [start] = await owner.command("/start")
    answers = {
        "Connect Garmin": "How shall I connect",
        "Send an export": "dayward import",
        "Add a calendar": "/set_env CALENDARS",
        "Read older notes": "tokens",
        "Choose what to track": "What would you like to track?",
        "Add the weather": "Where do you live?",
    }
    assert sorted(labels(start)) == sorted(answers)
    for label, expected in answers.items():
        assert expected in shown((await owner.tap(start, label))[0])
        await owner.command("/cancel")
    assert not model.requests


async def test_start_ticks_what_is_connected(owner, tmp_path):
    owner.restart(CALENDARS=str(tmp_path / "mine.ics"))
    await owner.command("/weather 60.4 5.3")
    (owner.vault / "2027-01-14.md").write_text("---\nmood: 4\n---\n")
    [start] = await owner.command("/start")
    for line in (
        "✅ Calendar",
        "✅ Weather: 60.4, 5.3",
        "✅ How you feel: /checkin asks for mood",
        "▫️ Watch",
    ):
        assert line in shown(start)
    assert not {"Add a calendar", "Add the weather"} & set(labels(start))


async def test_start_counts_down_to_the_first_finding_and_then_offers_it(owner):
    async def start_after(days, **more):
        for back in range(1, days + 1):
            lines = [f"mood: {2 + back % 3}", *(f"{name}: {back % 2 == 0}" for name in more)]
            day = date(2027, 1, 15) - timedelta(days=back)
            (owner.vault / f"{day}.md").write_text("\n".join(["---", *lines, "---", ""]))
        return (await owner.command("/start"))[0]

    assert "28 days after you begin" in shown(await start_after(0))
    assert "nothing to compare" in shown(await start_after(10))
    assert "at least 18 more days" in shown(await start_after(10, wine=True))
    [findings] = await owner.tap(await start_after(40, wine=True), "Show my findings")
    assert "Insights" in shown(findings) and "before I look" not in shown(findings)


async def test_a_new_feature_falls_into_place_and_its_fault_hides_nothing(owner):
    def broken():
        raise Unavailable("The pond is frozen.")

    steps = [
        WelcomeStep("Pond", broken),
        WelcomeStep("Bees", lambda: WelcomeLine("none yet.", buttons=[Button("Add a hive", "hive")])),
    ]
    commands = [
        Command("bees", "Count them", str),
        Command("hidden", "Not set up", str, when=lambda _: False),
    ]
    owner.app.features.append(Feature(welcome=steps, commands=commands, purpose=Purpose.PLANNING))
    [start], [listing] = await owner.command("/start"), await owner.command("/help")
    assert "The pond is frozen." in shown(start) and "Add a hive" in labels(start)
    assert "/bees" in shown(listing).partition("\nPlan\n")[2].partition("\n\n")[0]
    assert "/hidden" not in shown(listing)


async def test_help_lists_each_command_once_but_for_skills_that_are_off(owner):
    [listing] = await owner.command("/help")
    assert sorted(re.findall(r"(?m)^/(\w+)", shown(listing))) == [
        name for name in owner.app.dispatcher.commands if name not in ("garden", "stickers", "timeout")
    ]


def test_the_menu_has_a_dozen_commands_at_most():
    commands = [it for feature in with_every_feature().features for it in feature.commands]
    assert 8 <= sum(isinstance(it, Command) and it.in_menu for it in commands) <= 12
