"""How a text becomes an entry's Markdown, so that it cannot reach beyond the entry."""

import re
import unicodedata
from collections.abc import Iterable

from services.core import DaywardError, Trust

FOREIGN_LABEL = "%%foreign%%"

_FENCE = re.compile(r"```|~~~")
_ACTIVE = re.compile(
    r"""\\(?=[!-/:-@\[-`{-~]) | &(?=\#?\w+;)  # escapes, which could spell any of the rest
    | ` | ~(?=~) | (?<=~)~                    # code, which Dataview and other plug-ins run
    | (?<=\t)= | (?<=[ \t][ ])=               # a Dataview query in indented code
    | <(?=[A-Za-z/!?]) | (?<=!)\[             # HTML and embeds, which fetch from the network
    | (?<=%)[%>]                              # comments, and the end of a Templater command
    """,
    re.VERBOSE,
)


def tidy_text(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", re.sub("[\0\ud800-\udfff]", "\ufffd", text)).strip()
    if not text.strip("\u200b\u2060\ufeff \n"):
        raise DaywardError("The note is empty. Write some text.")
    return text


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Each tag once, without its #, in the characters that Obsidian allows."""
    kept: dict[str, str] = {}
    for tag in tags:
        allowed = (
            letter if letter in "_-/" or _is_tag_letter(letter) else " "
            for letter in unicodedata.normalize("NFC", tag)
        )
        if name := re.sub("/+", "/", "-".join("".join(allowed).split())).strip("/-"):
            name = f"_{name}" if name.isdigit() else name
            kept.setdefault(name.casefold(), name)
    return tuple(kept.values())


def _is_tag_letter(letter: str) -> bool:
    category = unicodedata.category(letter)
    return category[0] in "LMN" or category == "So"


def entry_text(text: str, tags: Iterable[str], trust: Trust) -> str:
    """The lines below an entry's heading: quoted and inert if foreign, with the tags at the end."""
    present = {tag.casefold() for tag in re.findall(r"(?<!\S)#([\w/-]+)", text)}
    hashtags = " ".join(f"#{tag}" for tag in tags if tag.casefold() not in present)
    if trust is Trust.FOREIGN:
        return "\n".join(f"> {line}" for line in f"{inert(text)} {hashtags}".rstrip().split("\n"))
    if fence := open_fence(text):
        text += f"\n{fence}"
    elif "`" not in text and text.count("%%") % 2:
        text += " %%"  # An open comment would hide every later entry.
    ends_in_code = _FENCE.search(text) or text.rpartition("\n")[2].startswith(("    ", "\t"))
    return (text + ("\n" if ends_in_code else " ") + hashtags).rstrip()


def inert(text: str) -> str:
    """The text with all that Obsidian or a plug-in would run or fetch escaped."""
    # Templater and Dataview look at the rendered page too, where a backslash would be gone.
    return _ACTIVE.sub(r"\\\g<0>", "\n".join(text.splitlines())).replace("<%", "< %").replace("$=", "$ =")


def open_fence(text: str) -> str:
    """The marker that closes a code block which the text leaves open."""
    if not _FENCE.search(text):
        return ""
    from markdown_it import MarkdownIt

    last = MarkdownIt().disable("inline").parse(f"{text}\n\nnext entry")[-1]
    return last.markup if last.type == "fence" else ""


def trust_of(note: str) -> Trust:
    return Trust.FOREIGN if FOREIGN_LABEL in note else Trust.OWNER
