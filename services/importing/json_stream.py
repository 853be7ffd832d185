"""The items of a JSON file that may be too large to hold."""

import codecs
import re
from collections.abc import Iterator
from typing import IO, Any

from services.core import DaywardError

type Json = dict[str, Any]

_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)
_MANY_DIGITS = re.compile(rb"([0-9]{999})([0-9])")
_PAIR_START = re.compile(rb"\\[^\\]{0,11}\Z")


def opening(head: bytes) -> bytes:
    return head.removeprefix(codecs.BOM_UTF8).lstrip()[:1]


class _Mended:
    """The bytes without what the parser refuses: a byte order mark, and halves of characters."""

    def __init__(self, file: IO[bytes], called: str, max_bytes: int) -> None:
        self._file, self._called, self._max_bytes, self.unparsed = file, called, max_bytes, 0

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        while _PAIR_START.search(data[-12:]) and len(data) < 64 * size and (more := self._file.read(12)):
            data += more
        if not self.unparsed:
            data = data.removeprefix(codecs.BOM_UTF8)
        self.unparsed += len(data)
        if self.unparsed > self._max_bytes:
            raise DaywardError(f"{self._called} is over {self._max_bytes // 10**6} MB, the limit for one.")
        # A number of thousands of digits crashes the parser. An escape makes it an error, and keeps a string.
        data = _MANY_DIGITS.sub(rb"\1\\u003\2", data)
        return _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)


def json_items(file: IO[bytes], prefix: str, called: str, max_bytes: int) -> Iterator[Json]:
    """Those at one of ijson's prefixes, each of at most `max_bytes`. Raises ValueError for a damaged file."""
    import ijson

    stream = _Mended(file, called, max_bytes)
    try:
        # The parser reads an unfinished string again with each piece, so small pieces make a long one slow.
        for item in ijson.items(stream, prefix, buf_size=2**20):
            stream.unparsed = 1
            yield item
    except ijson.JSONError as error:
        raise ValueError from error
