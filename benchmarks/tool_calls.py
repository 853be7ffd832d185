"""A call of each tool that works on local data, in an order in which each finds what it needs."""

from datetime import UTC, datetime, timedelta


def tool_calls(run):
    today = datetime.now(UTC).date()
    month_ago, year_ago = (str(today - timedelta(days=days)) for days in (30, 364))
    year = {"date_from": year_ago, "date_to": str(today)}
    note, fact = f"Plans/Trip {run}.md", f"Keeps {run + 2} hives of bees"
    periods = {"first_name": "Before", "first_from": year_ago, "first_to": str(today - timedelta(days=31))}
    periods |= {"second_name": "After", "second_from": month_ago, "second_to": str(today)}
    return {
        "log_daily_note": {"note_content": f"Walked {run + 3} km."},
        "correct_last_note": {"note_content": f"Ran {run + 3} km."},
        "fetch_context": year,
        "export_context": year,
        "semantic_search": {"query": ("a pottery class", "the storm", "adopting a dog", "tax law")[run % 4]},
        "search_tools": {"query": "move a note"},
        "open_stub": {"ref": 10 + run},
        "search_archive": {"query": "camping with the kids"},
        "list_archive": {},
        "open_archive": {"conversation": 1 + run},
        "save_fact": {"statement": fact, "topic": "hobbies"},
        "update_fact": {"statement": fact, "importance": "core"},
        "search_facts": {"query": "bees"},
        "list_facts": {},
        "forget_fact": {"statement": fact},
        "set_reminder": {"text": f"Pay bill {run}", "when": "next Friday at 9"},
        "add_task": {"text": f"Mend shelf {run}"},
        "list_reminders": {},
        "change_reminder": {"number": 1 + run, "when": "in 40 days"},
        "delete_reminder": {"number": 1 + run},
        "log_food": {"name": f"Soup {run}"},
        "log_drug": {"name": f"Pill {run}"},
        "list_food": year,
        "list_drugs": year,
        "list_factors": {},
        "correct_factor": {"factor": "wine", "day": month_ago, "value": run % 2},
        "hide_factor": {"factor": "yoga", "hidden": run % 2 == 0},
        "analyse_effect": {"factor": "wine", "metric": "hrv"},
        "compare_periods": periods,
        "trend_chart": {"metrics": ["hrv"]} | year,
        "experiment_status": {},
        "create_note": {"path": note, "content": "Take the train."},
        "edit_note": {"path": note, "old_text": "train", "new_text": "ferry"},
        "set_note_property": {"path": note, "name": "status", "value": "open"},
        "read_note": {"path": note},
        "file_details": {"path": note},
        "list_backlinks": {"path": note},
        "move_note": {"path": note, "destination": f"Done/Journey {run}.md"},
        "list_vault": {},
        "search_vault": {"text": "ferry"},
        "list_documents": {},
        "write_journal": {"text": f"We spoke of bees, {run}.", "kind": "topic"},
        "read_journal": {},
        "pin_identity": {"subject": "self", "text": f"I am curious, {run}."},
        "set_lantern": {"mood": "calm"},
        "read_lantern": {},
        "dim_lantern": {},
        "plant_memory": {"memory": f"Swim number {run}", "topic": "hobbies"},
        "water_garden": {},
        "view_garden": {},
        "start_painting": {},
        "paint_cells": {"colour": "red"},
        "view_painting": {},
        "finish_painting": {"title": f"Red {run}"},
    }
