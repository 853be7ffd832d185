"""The memory file as lines, of which only the rows that are changed are ever written anew."""

import re
from dataclasses import asdict, dataclass, field, fields, replace

from services.core.matching import statement_key
from services.memory import cells
from services.memory.fact import DEFAULT_TOPIC, HEADINGS, OUTSIDE_TABLES, Fact, Topic, with_refs
from services.vault.note import parse_note

COLUMNS = tuple(column.name for column in fields(Fact) if column.name not in ("topic", "own_cells", "ref"))
_NEEDED = {"statement", "first_seen", "last_seen", "sources", "status", "notes"}
_FRONTMATTER = "---\nconsolidation_type: persistent\ntags:\n- ai_memory\n- persistent_facts\n---\n"

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_NOT_CONTENT = re.compile(
    r"""^[ ]{0,3}(`{3,}+|~{3,}+)[^`\n]*\n.*?^[ ]{0,3}\1
    | ^%%.*?%% | ^<!--.*?-->
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t](.*)")
_BULLET = re.compile(r"\A[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?")
_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
# mnemosyne-core's tables have no column for importance, so there it stands at the end of the notes.
_NOTED_IMPORTANCE = re.compile(r"(?i)(?:^|; )importance: (\w+)\Z")


@dataclass
class _Table:
    topic: Topic | None
    columns: list[str]
    end: int
    """The line after its last unbroken row."""
    rows: dict[int, Fact] = field(default_factory=dict)


@dataclass(frozen=True)
class _Heading:
    line: int
    topic: Topic | None
    polish: bool


def _heading_key(title: str) -> str:
    return "".join(word for word in re.findall(r"\w+", statement_key(title)) if word not in ("and", "i"))


_KNOWN = {
    _heading_key(title): (topic, title == titles[1]) for topic, titles in HEADINGS.items() for title in titles
}


def _header() -> list[str]:
    return [cells.join(f" {name} " for name in COLUMNS), cells.join(" --- " for _ in COLUMNS)]


class Sheet:
    def __init__(self, content: bytes | None) -> None:
        if not content:
            sections = (
                "\n".join(["", f"## {english}", "", *_header(), ""]) for english, _ in HEADINGS.values()
            )
            content = (_FRONTMATTER + "".join(sections)).encode()
        self._lines: list[str] = _LINE.findall(content.decode(errors="surrogateescape"))
        self._ending = _ending(self._lines[0]) or "\n"
        self._parse()

    @property
    def content(self) -> bytes:
        return "".join(self._lines).encode(errors="surrogateescape")

    @property
    def facts(self) -> list[Fact]:
        return [fact for table in self._tables for fact in table.rows.values()]

    def add(self, fact: Fact) -> None:
        usable = (t for t in self._tables if t.topic == fact.topic and set(t.columns) >= _NEEDED)
        if table := next(usable, None):
            self._insert(table.end, [_row(fact, table.columns)])
            return
        lines = ["", *_header(), _row(fact, list(COLUMNS))]
        own = next((heading.line for heading in self._headings if heading.topic == fact.topic), None)
        if own is None:
            polish = any(heading.polish for heading in self._headings)
            self._insert(len(self._lines), ["", f"## {HEADINGS[fact.topic][polish]}", *lines])
        else:
            self._insert(own + 1, [*lines, ""])

    def change(self, old: Fact, new: Fact) -> None:
        table, number = self._place(old)
        changed = {name for name in COLUMNS if getattr(new, name) != getattr(old, name)}
        if new.topic != old.topic or not (set(table.columns) >= _NEEDED or set(table.columns) >= changed):
            self.remove(old)
            self.add(new)
            return
        line = self._lines[number]
        self._lines[number] = _row(new, table.columns, line) + _ending(line)
        self._parse()

    def remove(self, fact: Fact) -> None:
        del self._lines[self._place(fact)[1]]
        self._parse()

    def _place(self, fact: Fact) -> tuple[_Table, int]:
        places = [(table, at) for table in self._tables for at, row in table.rows.items() if row == fact]
        # Rows that are equal here may still differ in the owner's own columns.
        return next(((table, at) for table, at in places if table.rows[at].ref == fact.ref), places[0])

    def _insert(self, at: int, lines: list[str]) -> None:
        if not _ending(self._lines[at - 1]):
            self._lines[at - 1] += self._ending
        self._lines[at:at] = [line + self._ending for line in lines]
        self._parse()

    def _parse(self) -> None:
        text = "\n".join(line.rstrip("\r\n") for line in self._lines).removeprefix("\ufeff")
        body = parse_note(text).body
        text = "\n" * (text.count("\n") - body.count("\n")) + body
        lines = _NOT_CONTENT.sub(lambda hidden: "\n" * hidden[0].count("\n"), text).split("\n")
        self._tables: list[_Table] = []
        self._headings: list[_Heading] = []
        self.prose: list[Fact] = []
        """The owner's other lines, which are found and recalled like facts, and never changed."""
        topic, table = None, None
        for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
            unbroken = table is not None and table.end == number
            if heading := _HEADING.match(line):
                named, polish = _KNOWN.get(_heading_key(heading[2]), (None, False))
                self._headings.append(_Heading(number, named, polish))
                topic, table = named or (topic if len(heading[1]) > 2 else None), None
            elif "|" in line and _RULE.fullmatch(below) and not unbroken:
                columns = _columns(line)
                table = _Table(topic, columns, number + 2) if "statement" in columns else None
                self._tables += [table] if table else []
            elif table and (line.lstrip().startswith("|") or (unbroken and _fills(line, table))):
                table.end += unbroken
                if not _RULE.fullmatch(line) and (fact := _fact(line, table)).statement:
                    table.rows[number] = fact
            elif re.search(r"\w", line):
                text = cells.decode(_BULLET.sub("", line))
                self.prose.append(Fact(topic=topic or DEFAULT_TOPIC, statement=text, sources=OUTSIDE_TABLES))
        known = with_refs([*self.facts, *self.prose])
        for table in self._tables:
            table.rows = {number: next(known) for number in table.rows}
        self.prose = list(known)


def without_rivals(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bytes, bytes, bool]:
    """The three versions, ready to be merged line by line, and whether both sides changed some fact.

    Then both rows stay. Hearing a fact again is no change, and nor is padding: Obsidian pads every row
    of a table when one cell is edited.
    """
    sheets = old, our, their = Sheet(base), Sheet(ours), Sheet(theirs)
    disputed = False
    for key in {fact.key for fact in old.facts}:
        before, mine, yours = ([fact for fact in sheet.facts if fact.key == key] for sheet in sheets)
        if mine not in (before, yours):
            if yours != before and _meaning(mine) in (_meaning(before), _meaning(yours)):
                outdated = [(our, row) for row in mine]
            elif _meaning(yours) == _meaning(before):
                outdated = [(their, row) for row in yours]
            else:
                outdated, disputed = [], True
            for sheet, row in [*outdated, *((old, row) for row in before)]:
                sheet.remove(row)
    return old.content, our.content, their.content, disputed


def _meaning(facts: list[Fact]) -> list[Fact]:
    return [replace(fact, last_seen="", sources="") for fact in facts]


def _columns(header: str) -> list[str]:
    """Cells are known by their column's name, so a blank or repeated one gets its number."""
    names = [cells.decode(cell).strip("*`").casefold().replace(" ", "_") for cell in cells.split(header)]
    return [
        name if name and name not in names[:at] else f"{name or 'column'}_{at + 1}"
        for at, name in enumerate(names)
    ]


def _fills(line: str, table: _Table) -> bool:
    return len(cells.split(line)) >= max(len(table.columns), 2)


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _fact(line: str, table: _Table) -> Fact:
    row = cells.fit(line, table.columns)
    own = {name: text for name, cell in row.items() if name not in COLUMNS and (text := cells.decode(cell))}
    values = {name: cells.decode(row.get(name, "")) for name in COLUMNS}
    fact = Fact(topic=table.topic or DEFAULT_TOPIC, own_cells=own, **values)
    if "importance" not in row and (noted := _NOTED_IMPORTANCE.search(fact.notes)):
        return replace(fact, importance=noted[1], notes=fact.notes[: noted.start()])
    return fact


def _row(fact: Fact, columns: list[str], old_line: str = "") -> str:
    """Cells whose text stays the same keep their bytes. What has no column here goes into the notes."""
    values = {name: value for name, value in asdict(fact).items() if name in COLUMNS}
    further = fact.own_cells | {"importance": fact.importance}
    noted = [f"{name}: {text}" for name, text in further.items() if text and name not in columns]
    values["notes"] = "; ".join(filter(None, [fact.notes, *noted]))
    values |= {} if old_line else fact.own_cells
    row = cells.fit(old_line, columns)
    changed = {name: value for name, value in values.items() if cells.decode(row.get(name, "")) != value}
    return cells.join(cells.encode(changed[name]) if name in changed else row[name] for name in columns)
