"""The command line. Commands import what they need when they run, so that each starts quickly."""

import os
import sqlite3
import sys


def run_command_line() -> None:
    from bot.cli.persona import take_persona
    from bot.cli.table import load_commands
    from config import SettingsError
    from services.core import DaywardError

    try:
        arguments = take_persona(sys.argv[1:], os.environ)
        if arguments[:1] == ["--json"]:
            arguments = [*arguments[1:2], "--json", *arguments[2:]]
        load_commands()(arguments, prog_name="dayward")
    except (SettingsError, DaywardError) as error:
        sys.exit(f"dayward: {error}")
    except sqlite3.Error as error:
        sys.exit(f"dayward: dayward.db cannot be used ({error}). Free some space, or run `dayward restore`.")
    except OSError as error:
        sys.exit(f"dayward: {error.filename or 'A file'} cannot be used: {error.strerror}.")
