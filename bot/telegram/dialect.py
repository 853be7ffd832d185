"""CommonMark as a chat needs it: where the standard would drop or mistake characters, they stay."""

import re

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_MAX_NESTING = 30
_VERBATIM = re.compile(r"\[\[[^\[\]\n]+\]\](?!\()|__[a-z0-9]+(?:_[a-z0-9]+)*__")  # [[wikilink]], __init__
_WINDOWS_PATH_TO_LINE_END = re.compile(
    r"(?:(?:\b[A-Za-z]:|%\w+%|\.\.|(?<![\w\\])\\\\[\w.-]+)\\(?!\\)|[^\W\d]\\\.\w).*"
)
_REST_OF_PATH = re.compile(r"[/\\]|\.\w|(?<=_)\w")
_COMPARISON = re.compile(r">[\d=]")
_CELL = re.compile(r"((?:\\\||`[^`]*`|\[\[[^\[\]]*\]\]|[^|])*+)\|")


def parse(markdown: str) -> list[Token]:
    return _PARSER.parse(markdown)


class _Parser(MarkdownIt):
    """Leaves every address as written; `links` decides which of them can be tapped."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it discards what lies past its nesting limit, so stop just short. A list takes two levels."""
    return state.level >= _MAX_NESTING - 2 and rules_block.paragraph(state, start, end, silent)


def _blockquote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_comparison = _COMPARISON.match(state.src, state.bMarks[start] + state.tShift[start])
    return not is_comparison and rules_block.blockquote(state, start, end, silent)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Unlike markdown-it's own, keeps cells beyond the header's width, and pipes in code and wikilinks."""
    if not rules_block.table(state, start, end, True):
        return False
    if silent:
        return True
    interruptions = state.md.block.ruler.getRules("blockquote")
    _push_row(state, start, "th")
    line = start + 2
    while (
        line < end
        and state.sCount[line] >= state.blkIndent
        and "|" in _line(state, line)
        and not any(rule(state, line, end, True) for rule in interruptions)
    ):
        _push_row(state, line, "td")
        line += 1
    state.line = line
    return True


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] : state.eMarks[line]].strip()


def _push_row(state: StateBlock, line: int, tag: str) -> None:
    state.push("row", "tr", 0).map = [line, line + 1]
    cells = _CELL.findall(_line(state, line).removeprefix("|") + " |")
    if not cells[-1].strip():
        cells.pop()
    for column, cell in enumerate(cells):
        token = state.push("inline", tag, 0)
        token.content = cell.strip().replace("\\|", "|") or "–"
        token.meta["column"] = column


def _verbatim(state: StateInline, silent: bool) -> bool:
    match = None if silent else _VERBATIM.match(state.src, state.pos, state.posMax)
    if match:
        state.push("text", "", 0).content = match[0]
        state.pos = match.end()
    return bool(match)


def _escape(state: StateInline, silent: bool) -> bool:
    """In and after a Windows path, a backslash is a backslash."""
    if state.src[state.pos] != "\\":
        return False
    in_paths = state.env.setdefault("in_paths", {})
    if state.src not in in_paths:
        paths = _WINDOWS_PATH_TO_LINE_END.finditer(state.src)
        in_paths[state.src] = {position for path in paths for position in range(*path.span())}
    return state.pos not in in_paths[state.src] and rules_inline.escape(state, silent)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """The marks in 2*3*4, x**2 and src/*.py are not emphasis."""
    start = state.pos
    if not rules_inline.emphasis.tokenize(state, silent):
        return False
    run = state.src[start : state.pos]
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if before in "/\\" and _REST_OF_PATH.match(state.src, state.pos):
        may_close = False
    elif _is_operand(before, ")]") and _is_operand(after, "(["):
        previous = state.delimiters[-len(run) - 1 : -len(run)]
        in_bold = any(mark.open and mark.length > 1 for mark in previous)
        may_close = in_bold and len(run) > 1 and not after.isdigit()  # **5**km
    else:
        return True
    for delimiter in state.delimiters[-len(run) :]:
        delimiter.open = False
        delimiter.close &= may_close
    return True


def _is_operand(character: str, brackets: str) -> bool:
    # Scripts without case, such as Chinese and Thai, put no spaces around real emphasis.
    return character.isdigit() or character.lower() != character.upper() or character in brackets


def _build_parser() -> MarkdownIt:
    options = {"maxNesting": _MAX_NESTING, "inline_definitions": True, "store_labels": True}
    parser = _Parser("commonmark", options).enable(["table", "strikethrough"])
    blocks, inlines = parser.block.ruler, parser.inline.ruler
    blocks.before("table", "too_deep", _too_deep)
    blocks.at("table", _table, {"alt": ["paragraph", "reference"]})
    blocks.at("blockquote", _blockquote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    inlines.at("escape", _escape)
    inlines.at("emphasis", _emphasis)
    inlines.before("emphasis", "verbatim", _verbatim)
    return parser


_PARSER = _build_parser()
