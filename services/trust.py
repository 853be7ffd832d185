"""The import path that the owner's skills use."""

from services.core import Trust as Trust
