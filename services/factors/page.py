"""A daily note taken apart: the owner's own paragraphs, tags, boxes and properties."""

import re
import textwrap
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cached_property, lru_cache
from typing import NamedTuple

from services.core import short_hash
from services.core.factor_source import Mark, factor_name, waking_day
from services.factors.outcome_words import sense_of
from services.vault.note import TIME, ParsedNote, Properties, parse_note, without_foreign

MAX_PASSAGE_CHARACTERS = 4_000

_NOT_TEXT = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|%%.*?%%|<!--.*?-->|<%.*?%>", re.DOTALL)
_LINE = re.compile(
    rf"""[\s>]*+(?:
      (?P<time>{TIME})
    | (?:\#{{1,6}}\s|\[![\w-]+\][+-]?) (?P<heading>.*)
    | (?:[-*+]|\d+[.)]) \s+ \[(?P<tick>.)\] (?P<box>(?:\s.*)?)
    | (?:[-*+]\s+)? (?P<key>\w[\w -]{{0,60}}) :: (?P<value>.*)
    | [-*_+.\s]* | !\[\[.*\]\] | <<.*>>
    )""",
    re.VERBOSE,
)
_NO_TAGS_IN = re.compile(r"`[^`]*`|\[\[[^\[\]]*\]\]")
_TAG = re.compile(r"#(?<!\S#)([^\s!-,.:-@\[-^`{-~，。、！？…]+)")
_UNREADABLE_TAG = re.compile(r"(?<!\S)#[^\s\ufffd]*\ufffd\S*")
"""A tag with a letter that was not saved as UTF-8. What is left of it would name another factor."""
_BOX_EXTRAS = re.compile(r"[✅📅⏳🛫➕🔁].*|\[\w+::.*|\s\^[\w-]+$|\[\[[^\[\]|]*\||\]\(.*")
_BOOKKEEPING = re.compile(
    r"(.*_)?(date|created|modified|updated|id|uid|uuid)(_.*)?|(alias|cssclass)(es)?|(week)?day|week(ly)?"
    r"|month(ly)?|quarter|year(ly)?|(day|week)_(of_.*|number)|title|type|template|banner.*|publish"
    r"|up|prev(ious)?|next|yesterday|tomorrow|journal.*|words|word_?count"
)


@lru_cache(maxsize=1024)
def is_bookkeeping(key: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(key))


class DiaryPassage(NamedTuple):
    """A paragraph in the owner's words."""

    written: date
    day: date
    """The day before `written`, if its entry is timed in the small hours."""
    heading: str
    text: str

    @property
    def digest(self) -> str:
        return short_hash(f"{self.written} {self.day} {self.text}")


class Checkbox(NamedTuple):
    name: str
    ticked: bool
    line: str


@dataclass
class Page:
    day: date
    passages: list[DiaryPassage] = field(default_factory=list)
    tags: list[Mark] = field(default_factory=list)
    boxes: list[Checkbox] = field(default_factory=list)
    properties: Properties = field(default_factory=dict)
    defaults: set[str] = field(default_factory=set)
    """The properties that stand as the template left them."""
    by_hand: set[str] = field(default_factory=set)
    """Lines of text outside timed entries, which show that the owner had the note open."""
    damaged: bool = False
    """It, or its frontmatter, cannot be read, so something may be missing."""

    @cached_property
    def is_filled_in(self) -> bool:
        """Whether the owner has ticked a box or set a property."""
        own = (key not in self.defaults and not is_bookkeeping(key) for key in self.properties)
        return any(own) or any(box.ticked for box in self.boxes)

    @cached_property
    def by_digest(self) -> dict[str, DiaryPassage]:
        return {passage.digest: passage for passage in self.passages}


def read_page(day: date, text: str, blank: str) -> Page:
    """`blank` is what the template alone would make of that day. Line endings are plain newlines."""
    text, unreadable = _UNREADABLE_TAG.subn("", text) if "\ufffd" in text else (text, 0)
    note, template = parse_note(without_foreign(text, stub="")), parse_note(blank)
    page = Page(day, damaged=note.has_broken_properties or bool(unreadable))
    _read_properties(page, _by_factor_name(note), _by_factor_name(template))
    _read_body(page, note.body, {line.strip() for line in template.body.split("\n")})
    return page


def _by_factor_name(note: ParsedNote) -> Properties:
    return {factor_name(name): value for name, value in note.properties.items()}


def _read_properties(page: Page, properties: Properties, preset: Properties) -> None:
    def tags(value: str | list[str]) -> list[str]:
        return re.findall(r"[^\s,#]+", value if isinstance(value, str) else " ".join(value))

    for key, value in properties.items():
        if key in ("tags", "tag"):
            for tag in sorted(set(tags(value)) - set(tags(preset.get(key, "")))):
                page.tags.append(Mark(page.day, factor_name(tag), 1, f"tags: {tag}"))
        else:
            page.properties[key] = value
            if preset.get(key) == value:
                page.defaults.add(key)


@lru_cache(maxsize=512)
def _form(line: str) -> Checkbox | re.Match[str] | None:
    """None for a line of text. Most other lines come back every day."""
    if (form := _LINE.fullmatch(line)) and form["tick"]:
        # Any other sign, as in [-] or [>], means cancelled or put off.
        return Checkbox(factor_name(_BOX_EXTRAS.sub("", form["box"])), form["tick"] in "xX", line)
    return form


def _read_body(page: Page, body: str, template: set[str]) -> None:
    heading, entry_day = "", None
    paragraph: list[str] = []
    for line in [*map(str.strip, _NOT_TEXT.sub("", body).split("\n")), ""]:
        form, is_preset = _form(line), line in template and not entry_day
        if isinstance(form, Checkbox):
            if form.name and not (form.ticked and is_preset):
                page.boxes.append(form)
            continue
        if "#" in line and not is_preset:
            for tag in _TAG.findall(_NO_TAGS_IN.sub("", line)):
                page.tags.append(Mark(entry_day or page.day, factor_name(tag), 1, line))
        if not form:
            if not is_preset:
                paragraph.append(line)
            continue

        if paragraph:
            text = "\n".join(paragraph)
            pieces = (
                textwrap.wrap(text, MAX_PASSAGE_CHARACTERS) if len(text) > MAX_PASSAGE_CHARACTERS else [text]
            )
            page.passages += [
                DiaryPassage(page.day, entry_day or page.day, heading, piece) for piece in pieces
            ]
            page.by_hand.update(() if entry_day else paragraph)
            paragraph = []
        entry_day = None
        if form["time"]:
            # Entries go to the note's end, whatever heading happens to be the last.
            heading, entry_day = "", waking_day(datetime.combine(page.day, time.fromisoformat(form["time"])))
        elif form["heading"] is not None:
            heading = form["heading"].strip()[:100]
        elif form["key"] and (value := form["value"].strip()):
            _add_field(page, factor_name(form["key"]), value, is_preset)


def _add_field(page: Page, key: str, value: str, is_preset: bool) -> None:
    """A mood or symptom that is rated again keeps each rating. Of other fields, the last stands."""
    earlier = page.properties.get(key) if key not in page.defaults else None
    if earlier and is_preset:
        return
    page.properties[key] = [*as_list(earlier), value] if earlier and sense_of(key) else value
    page.defaults = page.defaults | {key} if is_preset else page.defaults - {key}


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
