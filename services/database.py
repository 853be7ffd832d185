"""Where the owner's skills import it from."""

from services.core import Database as Database
