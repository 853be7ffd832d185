"""Exports and workout tables that were edited by hand, or pasted together."""

import pytest

from services.core import DaywardError

WORKOUTS = "start,kind,minutes,distance_m\n2026-03-12 07:00,Run,45:20,8000\n"
DAYLIO = "full_date,mood,activities,note\n2026-03-12,good,date,Tea\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WORKOUTS + "2026-03-13 07:00,Run,1:05,11000", "minutes '1:05' could be about 1 minute or 1 hour"),
        (WORKOUTS + "2026-03-13 07:00,Run,31:20:00,5200", "minutes '31:20:00' could be about 31 minutes"),
        (WORKOUTS + "2026-03-13 07:00;Run;31;5200", "separate its cells"),
        (WORKOUTS + "start,kind,distance_m,minutes\n2026-03-13 07:00,Run,400,2", "these headings differ"),
        (DAYLIO + "2026-03-33,bad,,Rain", "full_date '2026-03-33' is not a date"),
    ],
)
def test_a_row_that_would_be_misread_or_lost_is_named(app, saved, text, message):
    with pytest.raises(DaywardError, match=f"line 3: {message}"):
        app.importer.import_path(saved(text))
