"""The import path that the owner's skills use."""

from services.core import Clock as Clock
