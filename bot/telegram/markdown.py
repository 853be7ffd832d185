"""Laying out Markdown as styled text of any length, with nothing left out."""

import re
from collections.abc import Iterator

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from bot.telegram.dialect import parse
from bot.telegram.links import destination_note, tappable_url
from bot.telegram.styled_text import Style, StyledText

_ENTITY_TYPES = {
    "strong_open": "bold",
    "em_open": "italic",
    "s_open": "strikethrough",
    "heading_open": "bold",
    "blockquote_open": "blockquote",
}
_CLOSERS = {name.replace("_open", "_close") for name in _ENTITY_TYPES}
_LANGUAGE = re.compile(r"[A-Za-z][A-Za-z0-9+#-]{0,19}")


def lay_out(markdown: str) -> StyledText:
    # A lone surrogate cannot be sent, so it becomes U+FFFD, as NUL does.
    source = markdown.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    source = source.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    tokens = parse(source)
    page = _Page(source, tokens)
    for token in tokens:
        page.add_block(token)
    if not page.text.strip():  # markup alone, such as "#", was meant as text
        page.write(source)
    return page


def _descendants(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _descendants(token.children or [])


class _Page(StyledText):
    def __init__(self, source: str, tokens: list[Token]) -> None:
        super().__init__()
        self._lines = source.split("\n")
        self._used_references = {token.meta.get("label") for token in _descendants(tokens) if token.attrs}
        self._list_depth = 0
        self._marker_line = -1

    def add_block(self, token: Token) -> None:
        if token.map and token.type != "inline" and token.map[0] != self._marker_line:
            follows_blank_line = not self._lines[token.map[0] - 1].strip(" \t>")
            self.separate("\n\n" if follows_blank_line else "\n")
        match token.type:
            case "inline" if "column" in token.meta:
                self._add_cell(token)
            case "inline":
                self._add_inlines(token.children or [])
            case "list_item_open":
                self._add_marker(token)
            case "list_item_close":
                self._list_depth -= 1
            case "fence" | "code_block":
                self._add_code(unescapeAll(token.info).strip(), token.content.rstrip("\n"))
            case "html_block":
                self.write(token.content.rstrip("\n"))
            case "hr":
                self.write("———")
            case "definition":
                self._add_definition(token)
            case _:
                self._change_style(token)

    def _change_style(self, token: Token) -> None:
        if token.type in _ENTITY_TYPES:
            self.push(Style(_ENTITY_TYPES[token.type]))
        elif token.type in _CLOSERS:
            self.pop()

    def _add_marker(self, item: Token) -> None:
        line = item.map[0] if item.map else -1
        indent = "" if line == self._marker_line else "   " * self._list_depth
        marker = "•" if item.markup in "-*" else item.info + item.markup
        self.write(f"{indent}{marker} ")
        self._marker_line = line
        self._list_depth += 1

    def _add_cell(self, cell: Token) -> None:
        column = cell.meta["column"]
        self.write(" · " if column else "")
        self.push(Style("bold") if cell.tag == "th" or not column else None)
        self._add_inlines(cell.children or [])
        self.pop()

    def _add_code(self, info: str, code: str) -> None:
        language = info if code.strip() and _LANGUAGE.fullmatch(info) else None
        if info and not language:
            self.write(info)
            self.separate("\n")
        self.write(code, Style("pre", language=language))

    def _add_definition(self, token: Token) -> None:
        """A definition shows at the links that use it; an unused or repeated one shows here."""
        if token.meta["id"] in self._used_references:
            self._used_references.remove(token.meta["id"])
            return
        title = f' "{token.meta["title"]}"' if token.meta["title"] else ""
        self.write(f"[{token.meta['label']}]: {token.meta['url']}{title}")

    def _add_inlines(self, tokens: list[Token]) -> None:
        remaining = iter(tokens)
        for token in remaining:
            match token.type:
                case "text" | "html_inline":
                    self.write(token.content)
                case "softbreak" | "hardbreak":
                    self.write("\n")
                case "code_inline":
                    self.write(token.content, Style("code"))
                case "link_open":
                    self._add_link(token, list(_until_link_closes(remaining)))
                case "image":
                    self._add_link(token, token.children or [])
                case _:
                    self._change_style(token)

    def _add_link(self, link: Token, children: list[Token]) -> None:
        address = str(link.attrs.get("href") or link.attrs.get("src") or "")
        label = "".join(token.content for token in _descendants(children) if token.type != "image")
        has_label = bool(label.strip()) or any(token.type == "image" for token in children)
        label = label if has_label else address
        url = None if self.is_inside("text_link") else tappable_url(label, address)
        self.push(Style("text_link", url=url) if url else None)
        if has_label:
            self._add_inlines(children)
        else:
            self.write(address)
        self.pop()
        notes = [note for note in (destination_note(label, address, url), link.attrs.get("title")) if note]
        if notes:
            self.write(f" ({', '.join(map(str, notes))})")


def _until_link_closes(tokens: Iterator[Token]) -> Iterator[Token]:
    depth = 1
    for token in tokens:
        depth += (token.type == "link_open") - (token.type == "link_close")
        if not depth:
            return
        yield token
