"""Changing a task's own line, and no other byte of its note."""

from datetime import date
from typing import NamedTuple

from services.core import DaywardError, Trust
from services.tasks.boxes import Box, boxes_in
from services.tasks.recurrence import next_occurrence
from services.tasks.task import (
    BOX,
    DONE,
    FIELD,
    OPEN,
    PRIORITY_SIGNS,
    Priority,
    Spot,
    field_name,
    read_words,
    written,
)
from services.vault.splice import as_bytes, as_text, line_ending


class TaskEdit(NamedTuple):
    mark: str | None = None
    text: str | None = None
    due: date | None = None
    priority: Priority | None = None
    trust: Trust = Trust.OWNER
    """Of the new text."""


def _readable(text: str) -> str:
    return as_bytes(text).decode(errors="replace")


def _find(text: str, spot: Spot) -> Box:
    """Among boxes of the same words it never guesses."""
    alike = [box for box in boxes_in(spot.path, text) if _readable(box.spot.words) == spot.words]
    if len(alike) == spot.twins and (
        spot.twins == 1 or _readable(alike[spot.place].spot.under) == spot.under
    ):
        return alike[spot.place]
    raise DaywardError("That task has been changed or moved since. /tasks shows the list as it is now.")


def edited(content: bytes, spot: Spot, edit: TaskEdit, today: date) -> bytes:
    text = as_text(content)
    box = _find(text, spot)
    if box.mark not in OPEN:
        raise DaywardError(f"That one is already {'done' if box.mark in DONE else 'closed'}.")
    line = text[box.start : box.end]
    form = BOX.match(line)
    assert form
    if edit.mark:
        before, after = line[: form.start("mark")], line[form.end("mark") :]
        line = f"{before}{edit.mark}{after}"
        if edit.mark in DONE and (rule := read_words(spot.words)[3]):
            line = (
                next_occurrence(f"{before} {after}", rule, today)
                + line_ending(content)
                + line.lstrip("\ufeff")
            )
    else:
        line = line[: form.start("rest")] + _reworded(form["rest"], edit)
    return as_bytes(text[: box.start] + line + text[box.end :])


def _reworded(words: str, edit: TaskEdit) -> str:
    """The Tasks plug-in reads fields only at the line's end, before a block's name."""
    replaced = {name for name in ("due", "priority") if getattr(edit, name)}
    kept = [f" {field[0].strip()}" for field in FIELD.finditer(words) if field_name(field) not in replaced]
    text = written(edit.text, edit.trust) if edit.text else FIELD.sub("", words).rstrip()
    return (
        text + PRIORITY_SIGNS[edit.priority or "normal"] + f" 📅 {edit.due}" * bool(edit.due) + "".join(kept)
    )


def taken_back(content: bytes, old: bytes, new: bytes, path: str) -> bytes:
    """The note as it is now, without the change from `old` to `new`."""
    if content in (new, old):
        return old
    text, was, became = as_text(content), as_text(old), as_text(new)
    before, after = boxes_in(path, was), boxes_in(path, became)
    if len(after) > len(before):  # A recurring task got its next occurrence above it.
        pairs = enumerate(zip(before, after[1:], strict=True))
        at = next(
            at
            for at, (first, second) in pairs
            if first.mark in OPEN
            and second.mark in DONE
            and first.spot.words == second.spot.words
            and was[first.end :] == became[second.end :]
        )
        added = _standing(text, became, after.pop(at))
        end = added.end + len(line_ending(new))
        done = _standing(text, became, after[at])
        line = was[before[at].start : before[at].end]
        cuts = [(added.start, end, ""), (done.start, done.end, line)]
    else:
        cuts = [
            (now.start, now.end, line)
            for first, second in zip(before, after, strict=True)
            if (line := was[first.start : first.end]) != became[second.start : second.end]
            for now in [_standing(text, became, second)]
        ]
    for start, end, line in sorted(cuts, reverse=True):
        text = text[:start] + line + text[end:]
    return as_bytes(text)


def _standing(text: str, earlier: str, box: Box) -> Box:
    """Where a box of the earlier text is now, if its line has not changed."""
    now = _find(text, box.spot._replace(words=_readable(box.spot.words), under=_readable(box.spot.under)))
    if text[now.start : now.end] != earlier[box.start : box.end]:
        raise DaywardError("That task has been changed again since, so it stays as it is.")
    return now
