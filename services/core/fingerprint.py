"""Short names that follow from a text. Many are stored, so the way of making them must not change."""

import hashlib


def short_hash(text: str, length: int = 24) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def fingerprint(*shown: object) -> str:
    """Ties a button to what was shown beside it. A row's number alone is used again after a restore."""
    return short_hash(ascii(shown), 12)
