"""Ties a button to what was shown beside it. A row's number alone is used again after a restore."""

import hashlib


def fingerprint(*shown: object) -> str:
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:12]
