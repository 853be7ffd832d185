"""Where the owner's skills import it from."""

from services.core import literal as literal
