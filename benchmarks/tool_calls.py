"""A call of each tool that works on local data, in an order in which each finds what it needs."""

from datetime import UTC, datetime, timedelta

from tests.support.features import has

QUERIES = {
    "days": "SELECT year(date) AS year, avg(mood) AS mood FROM days WHERE wine = 1 GROUP BY 1 ORDER BY 1",
    "diary": "SELECT date, hrv FROM days JOIN entries USING (date) WHERE text ILIKE '%camping%' LIMIT 9",
    "workouts": "SELECT kind, max(distance_m) AS longest FROM workouts GROUP BY 1",
}


def tool_calls(run):
    """By the tool's name, which may be followed by that of a variant."""
    today = datetime.now(UTC).date()
    month_ago, year_ago = (str(today - timedelta(days=days)) for days in (30, 364))
    year = {"date_from": year_ago, "date_to": str(today)}
    note, fact = f"Plans/Trip {run}.md", f"Keeps {run + 2} hives of bees"
    periods = {"first_from": year_ago, "first_to": str(today - timedelta(days=31))}
    periods |= {"second_from": month_ago, "second_to": str(today)}
    garden = {
        "tend_garden plant": {"action": "plant", "memory": f"Swim number {run}", "topic": "hobbies"},
        "tend_garden water": {"action": "water"},
        "view_garden": {},
    }
    return {
        "log_daily_note": {"note_content": f"Walked {run + 3} km."},
        "correct_last_note": {"note_content": f"Ran {run + 3} km."},
        "fetch_context": year,
        "export_context": year,
        "semantic_search": {"query": ("a pottery class", "the storm", "adopting a dog", "tax law")[run % 4]},
        "search_tools": {"query": "move a note"},
        "open_stub": {"ref": 10 + run},
        "search_archive": {"query": "camping with the kids"},
        "search_archive list": {},
        "search_archive read": {"conversation": 1 + run},
        "save_fact": {"statement": fact, "topic": "hobbies"},
        "change_fact correct": {"action": "correct", "statement": fact, "importance": "core"},
        "semantic_search facts": {"query": "bees"},
        "list_facts": {},
        "change_fact forget": {"action": "forget", "statement": fact},
        "set_reminder": {"text": f"Pay bill {run}", "when": "next Friday at 9"},
        "set_reminder task": {"text": f"Mend shelf {run}"},
        "list_reminders": {},
        "change_reminder": {"which": f"Pay bill {run}", "when": "in 40 days"},
        "change_reminder delete": {"action": "delete", "which": f"Pay bill {run}"},
        "log_intake food": {"kind": "food", "name": f"Soup {run}"},
        "log_intake medication": {"kind": "medication", "name": f"Pill {run}"},
        "fetch_context intake": year | {"include": ["intake"]},
        "list_factors": {},
        "change_factor correct": {"action": "correct", "factor": "wine", "day": month_ago, "value": run % 2},
        "change_factor hide": {"action": ("hide", "show")[run % 2], "factor": "yoga"},
        "analyse_effect": {"factor": "wine", "metric": "hrv"},
        "compare_periods": periods,
        "analyse_effect mood": {"factor": "meditation", "metric": "mood"},
        "analyse_change": {"metric": "hrv", "since": month_ago},
        "query_life": {"sql": QUERIES["days"]},
        "query_life diary": {"sql": QUERIES["diary"]},
        "query_life workouts": {"sql": QUERIES["workouts"]},
        "query_life chart": {"sql": QUERIES["days"], "chart": "bars"},
        "review_period": {"period": "last week"},
        "log_measurements": {"measurements": [f"weight {70 + run} kg"]},
        "trend_chart": {"metrics": ["hrv"]} | year,
        "experiment_status": {},
        "create_note": {"path": note, "content": "Take the train."},
        "change_note edit": {"action": "edit", "path": note, "old_text": "train", "new_text": "ferry"},
        "change_note set_property": {
            "action": "set_property",
            "path": note,
            "name": "status",
            "value": "open",
        },
        "read_note": {"path": note},
        "read_note details": {"show": "details", "path": note},
        "read_note backlinks": {"show": "backlinks", "path": note},
        "change_note move": {"action": "move", "path": note, "destination": f"Done/Journey {run}.md"},
        "search_vault list": {},
        "search_vault": {"text": "ferry"},
        "read_document list": {},
        "write_journal": {"text": f"We spoke of bees, {run}.", "kind": "topic"},
        "read_journal": {},
        "change_journal pin": {"action": "pin", "subject": "self", "text": f"I am curious, {run}."},
        "set_lantern": {"mood": "calm"},
        "read_lantern": {},
        "set_lantern dim": {},
        **(garden if has("garden") else {}),
        "paint start": {"background": "white"},
        "paint cells": {"colour": "red"},
        "view_painting": {},
        "finish_painting": {"title": f"Red {run}"},
    }
