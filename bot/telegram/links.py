"""Which links can be tapped, and how each shows where it leads: other people's text may have written it."""

import re

from markdown_it.common.normalize_url import normalizeLink

MAX_URL_BYTES = 2048
_MAX_LABEL = 1000  # so that a label and its host always fit in one message
# No user name, backslash or escape before the path: programs disagree on the host of such an address.
_WEB_ADDRESS = re.compile(
    r"https?://(?P<host>(?:[a-z0-9-]{1,63}\.){1,8}[a-z][a-z0-9-]{1,62})(?::(?P<port>[0-9]{1,5}))?(?:[/?#]|\Z)",
    re.IGNORECASE,
)


def tappable_url(label: str, address: str) -> str | None:
    """The address in ASCII, or None where Telegram might refuse it or its host would be unclear."""
    if len(address) > MAX_URL_BYTES or len(label) > _MAX_LABEL:
        return None
    url = normalizeLink(address)
    match = _WEB_ADDRESS.match(url)
    return url if match and 0 < int(match["port"] or 1) < 65536 and len(url) <= MAX_URL_BYTES else None


def destination_note(label: str, address: str, url: str | None) -> str:
    """What must follow the label for the reader to see the destination; empty if the label shows it."""
    match = _WEB_ADDRESS.match(url or "")
    if not match:
        return "" if address in (label, f"mailto:{label}") else address
    host = match["host"].lower()
    # Only the first name counts: "bank.example/?evil.example" reads as the bank.
    names = (word.strip(".") for word in re.findall(r"[\w.-]+", label.lower()))
    named = next((name for name in names if "." in name), "")
    return "" if named.removeprefix("www.") == host.removeprefix("www.") else host
