import re
import uuid
from datetime import datetime, time
from typing import Annotated

import typer

from bot.cli.common import progress
from bot.cli.table import cli
from config import load_settings
from services.core import Clock, DaywardError


# A note may well begin with "-5 degrees".
@cli.command("note", context_settings={"ignore_unknown_options": True})
def note(
    text: Annotated[list[str], typer.Argument(metavar="TEXT")],
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="14:30, 'yesterday 21:00' or 2027-03-01T08:15.")
    ] = None,
) -> None:
    """Append to that day's note."""
    if option := next((word for word in text if re.fullmatch(r"--[a-z-]+(=\S*)?", word)), None):
        raise DaywardError(f"There is no option {option}. To save it as text, put the whole note in quotes.")
    from bot.logs import start_logging
    from bot.note_services import NoteServices

    app = NoteServices(load_settings())
    start_logging(app.settings, to_console=False)
    moment = parse_moment(at, app.clock) if at else app.clock.now()
    entry = app.notes.append(f"command:{uuid.uuid4()}", " ".join(text), moment)
    if entry.waiting:
        typer.echo(f"Kept for {entry.path} at {entry.label}, until the vault can be written. {entry.waiting}")
        return
    typer.echo(f"Saved to {entry.path} at {entry.label}.")
    try:
        app.vault_git.commit()
    except DaywardError as error:
        progress(f"It is not committed yet: {error}")


def parse_moment(text: str, clock: Clock) -> datetime:
    from services.core.days import Look, read_day

    try:
        if match := re.fullmatch(r"(?:(.+?) )??(?:at )?(\d\d?):(\d\d)", text.strip()):
            day = read_day(match[1] or "today", clock.today(), Look.BACK)
            moment = datetime.combine(day, time(int(match[2]), int(match[3])))
        else:
            moment = datetime.fromisoformat(text.strip())
        if 1900 <= moment.year <= 2200:
            return moment if moment.tzinfo else clock.from_wall(moment)
    except ValueError:
        pass
    raise DaywardError(f"{text!r} is not a time. Write 14:30, 'yesterday 21:00' or 2027-03-01T08:15.")
