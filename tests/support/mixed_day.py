"""A day of 30 mixed messages with every job running, and the tokens that it takes."""

import json
from datetime import datetime, timedelta
from functools import cache
from os.path import commonprefix
from typing import NamedTuple

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from assistant.scoring import without_effect
from services.demo.year import write_made_up_year
from services.health.daily_table import import_daily_table
from tests.support.driven_time import DrivenTime
from tests.support.fake_model import Reply
from tests.support.in_process import Owner, says_the_least

ANSWER = (
    "You were a little under your usual, with the clearest dip on Tuesday, the day after the late dinner."
    " The other days sit inside your normal range, so I would not read much into it."
)
PROSE = f"{ANSWER} {ANSWER} They agreed to look again on Sunday, and the bike is still to be collected."
TODAY = {"date_from": "2027-01-15", "date_to": "2027-01-15"}


def note(text):
    return text, ("log_daily_note", {"note_content": text, "tags": ["diary", "day"]})


# The time, the message, and the calls of each round, as a capable model makes them.
DAY = [
    ("07:20", "How did I sleep?", ("fetch_context", TODAY | {"include": ["health"]})),
    ("07:22", *note("Woke at five and lay thinking about the review, then dozed until the alarm")),
    ("07:25", "Took my vitamin D", ("log_intake", {"kind": "medication", "name": "vitamin D"})),
    ("07:40", "What's on today?", ("fetch_context", TODAY | {"include": ["calendar", "reminders"]})),
    ("07:42", "Remind me at 5pm to collect the bike", ("set_reminder", {"text": "Bike", "when": "5pm"})),
    ("07:43", "move it to 6", ("change_reminder", {"which": "bike", "when": "6pm"})),
    ("09:15", *note("Ran 6 km along the canal, knee fine, cold enough for gloves")),
    ("09:17", "Is my HRV recovering this week?", ("fetch_context", {"include": ["health"]})),
    ("11:05", "Put printer ink on my list", ("set_reminder", {"text": "Printer ink"})),
    (
        "11:06",
        "Remember that my new manager is Ruth",
        ("save_fact", {"statement": "Manager is Ruth", "topic": "work"}),
    ),
    ("12:40", "Log lunch: lentil soup and bread", ("log_intake", {"kind": "food", "name": "lentil soup"})),
    ("12:45", *note("The review went better than I feared. Ruth wants me to lead the spring project")),
    ("12:47", "Any tips for leading a first project?"),
    ("12:50", "thanks"),
    ("14:30", "When did I last write about yoga?", ("semantic_search", {"query": "yoga"})),
    (
        "14:33",
        "Yoga on Sunday at 10 into the calendar",
        ("create_event", {"title": "Yoga", "day": "2027-01-17", "at": "10:00"}),
    ),
    ("16:10", *note("Slump after three, had a second coffee")),
    (
        "16:11",
        "Does late coffee hurt my sleep?",
        ("analyse_effect", {"factor": "coffee", "metric": "sleep_score"}),
    ),
    ("16:15", "Chart my resting heart rate", ("trend_chart", {"metrics": ["resting_hr"]})),
    ("18:20", *note("Bike is back, new chain, 45 euros")),
    ("18:21", "scrap that", ("undo", {})),
    ("18:22", *note("Bike is back with a new chain and brake pads, 65 euros")),
    ("18:25", "Text Anna that I'm on my way", ("send_message", {"to": "Anna", "text": "On my way"})),
    (
        "20:30",
        "Start a note Trips/Alps",
        ("search_tools", {"query": "create note"}),
        ("create_note", {"path": "Trips/Alps.md", "content": "Huts"}),
    ),
    ("20:35", "What's still on my list?", ("list_reminders", {})),
    ("20:36", "Ink is done", ("change_reminder", {"which": "ink", "action": "done"})),
    ("22:00", *note("Dinner with Anna, two glasses of wine, we talked about walking in the Alps in July")),
    ("22:03", "How was my week, all in all?", ("fetch_context", {})),
    (
        "22:08",
        "Remind me tomorrow at 9 to call mum",
        ("set_reminder", {"text": "Call mum", "when": "tomorrow 9am"}),
    ),
    ("22:09", "Good night"),
]


class Bill(NamedTuple):
    first_prompt: int
    chat_calls: int
    calls: int
    tokens: int
    repeated: float
    """The share of all tokens that repeat the start of the same kind of prompt before."""


@cache
def _tokenizer():
    """Llama 3's, which counts much as those of hosted models do."""
    return Tokenizer.from_file(hf_hub_download("HuggingFaceTB/SmolLM3-3B", "tokenizer.json"))


def tokens_of(request):
    """Of the JSON of tools and messages as it is sent, in the order in which providers read them."""
    prompt = [request.body.get("tools", []), request.body["messages"]]
    text = json.dumps(prompt, ensure_ascii=False, separators=(",", ":"))
    return _tokenizer().encode(text).ids


def _furnished(folder, model):
    calendar, table = folder / "made-up.ics", folder / "health.csv"
    owner = Owner(
        folder, DrivenTime("2027-01-15T06:50+01:00"), model, CALENDARS=str(calendar), BRIEFING_CHART="false"
    )
    write_made_up_year(owner.vault, table, calendar, owner.app.clock.today())
    import_daily_table(table, owner.app.health)
    owner.app.gate.tools.update(
        {tool.name: without_effect(tool) for tool in owner.app.skills.built_in_tools()}
    )
    return owner


async def live_a_day(folder, model, in_one_sitting=False):
    owner, rounds, written = _furnished(folder, model), [], []

    def respond(request):
        if "log_daily_note" not in request.tool_names:
            reply = says_the_least(request) if "response_format" in request.body else Reply(PROSE)
        elif rounds:
            name, arguments = rounds.pop(0)
            said = {"reply": "That is taken care of."} if owner.app.gate.tools[name].acts else {}
            reply = Reply(calls=[(name, arguments | said)])
        else:
            reply = Reply(ANSWER)
        written.append(reply.text + json.dumps(reply.calls))
        return reply

    async def wait_until(wall):
        moment = datetime.fromisoformat(f"2027-01-15T{wall}+01:00")
        while (left := moment - owner.app.clock.now()) > timedelta(0):
            owner.time.advance(seconds=min(left.total_seconds(), 600))
            await owner.tick()

    model.respond = respond
    await owner.app.index.refresh()
    await owner.tick()
    for number, (wall, message, *calls) in enumerate(DAY):
        await wait_until(f"09:{2 * number:02}" if in_one_sitting else wall)
        rounds[:] = calls
        sent = await owner.say(message)
        assert not rounds and not any("failed" in each.text for each in sent), sent
    await wait_until("23:59")

    prompts = [tokens_of(request) for request in model.requests]
    chat = [ids for ids, request in zip(prompts, model.requests, strict=True) if request.tool_names]
    total = sum(map(len, prompts)) + sum(len(_tokenizer().encode(text)) for text in written)
    latest, repeated = {}, 0
    for ids, request in zip(prompts, model.requests, strict=True):
        kind = request.messages[0]["content"][:40]
        repeated += len(commonprefix([latest.get(kind, []), ids]))  # noqa: RUF071
        latest[kind] = ids
    return Bill(len(chat[0]), len(chat), len(prompts), total, repeated / total)
