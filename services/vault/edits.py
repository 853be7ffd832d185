"""Plans for creating, editing and moving notes. None lets foreign words pass for the owner's."""

import re
from functools import partial
from pathlib import PurePosixPath

from services.core import DaywardError, Trust
from services.vault.changes import FileStep
from services.vault.encoding import require_extendable
from services.vault.links import Link, Targets, is_canvas, links_in, relinked_canvas
from services.vault.markup import FOREIGN_LABEL, inert, tidy_text
from services.vault.names import is_note
from services.vault.note import parse_note
from services.vault.properties import Value, with_property
from services.vault.splice import as_bytes, as_text, line_ending
from services.vault.text_search import TextSearch
from services.vault.view import VaultView

_UNLINKABLE = re.compile(r'[\0-\x1f\\:*?"<>|#^\[\]`]|%%')
_NOT_YOURS = (
    "Text from elsewhere is part of this conversation, so I add no words to a note that counts as yours. "
    "Send /new and tell me the change there."
)


def create(view: VaultView, name: str, text: str, trust: Trust) -> list[FileStep]:
    path, text = _free_place(view, name if is_note(name) else f"{name}.md"), tidy_text(text)
    if trust is Trust.FOREIGN:
        text = f"{inert(text)}\n"
        start = parse_note(text).body_start
        text = f"{text[:start]}{FOREIGN_LABEL}\n\n{text[start:]}".rstrip()
    return [FileStep(path, None, f"{text}\n".encode())]


def edit(view: VaultView, name: str, old: str, new: str, trust: Trust) -> list[FileStep]:
    """Replace the one place where `old` stands or, without it, append."""
    path, text, ending = _open(view, name)
    new = re.sub(r"\r?\n", ending, new)
    if old:
        pattern = r"\r?\n".join(map(re.escape, re.split(r"\r?\n", old)))
        if len(places := [found.span(1) for found in re.finditer(f"(?<!\r)(?=({pattern}))", text)]) != 1:
            advice = "Quote more of what surrounds it." if places else "Quote it exactly as it stands."
            raise DaywardError(f"That text is in {name} {len(places)} times, not once. {advice}")
        start, end = places[0]
    else:
        start = end = len(text)
        new = ("" if not text or text.endswith("\n") else ending) + new.rstrip("\r\n") + ending
        if any(last == len(text.rstrip()) for _, last in parse_note(text).foreign_spans):
            new = ending + new  # Or it would join the quote above.
    changed = text[:start] + new + text[end:]
    if view.speaks_for_owner(path):
        if trust is Trust.FOREIGN and _adds_words(old, new):
            raise DaywardError(_NOT_YOURS)
        _keep_labels(text, changed, removed="" if new.strip() else text[start:end])
    return _rewrite(path, text, changed)


def set_property(view: VaultView, name: str, key: str, value: Value, trust: Trust) -> list[FileStep]:
    path, text, ending = _open(view, name)
    changed = with_property(text, key, value, ending)
    if view.speaks_for_owner(path):
        is_figure = isinstance(value, int | float) and (key in text or re.fullmatch(r"[^\W_]{1,20}", key))
        if trust is Trust.FOREIGN and not is_figure:
            raise DaywardError(_NOT_YOURS)
        _keep_labels(text, changed)
    return _rewrite(path, text, changed)


def move(
    text_search: TextSearch, view: VaultView, name: str, destination: str, trust: Trust
) -> list[FileStep]:
    """The move itself comes last, after the notes whose links it would break."""
    source = _outside_memory(view, view.find(name))
    if view.is_template(source):
        raise DaywardError(f"{name} is the template of your daily notes. Move it in Obsidian.")
    file = PurePosixPath(source)
    if destination.endswith("/") or view.vault.resolve(view.place(destination)).is_dir():
        destination = f"{destination.rstrip('/')}/{file.name}"
    elif not destination.lower().endswith(file.suffix.lower()):
        destination += file.suffix
    target = _free_place(view, destination, source)
    moved = {source: target}
    before, after = Targets(view.everything), Targets(moved.get(path, path) for path in view.everything)

    def spelling(link: Link, path: str) -> str | None:
        """What a link in that file must become, if it would lead elsewhere."""
        if not (meant := before.follow(link.target, path, link.kind)):
            return None
        meant, home = moved.get(meant, meant), moved.get(path, path)
        if after.follow(link.target, home, link.kind) == meant:
            return None
        if view.is_private(meant) and not view.is_private(path):
            raise DaywardError(f"Links would lead to the wrong note. Choose another name than {target}.")
        return after.spelling(meant, home, link)

    def relinked(text: str, path: str) -> str:
        changed = text
        for link in reversed(list(links_in(text))):
            if new := spelling(link, path):
                rest, home = changed[link.end :], moved.get(path, path)
                if trust is Trust.FOREIGN and view.speaks_for_owner(home) and _adds_words(link.target, new):
                    rest = _labelled(view, home, text, link.start, rest)
                changed = changed[: link.start] + new + rest
        return changed

    steps, content = [], None
    # Besides the moved note's own links, only one with the old or the new name can come to lead elsewhere.
    own = [source] if is_note(source) or is_canvas(source) else []
    for path in sorted({*own, *text_search.may_link_to(view, source, target)}):
        try:
            text = as_text(view.content(path) or b"")
        except DaywardError:
            raise DaywardError(
                "Some notes cannot be read now, so their links could break. Try later."
            ) from None
        if is_note(path):
            changed = relinked(text, path)
        else:
            changed = relinked_canvas(text, moved, partial(relinked, path=path))
        if changed != text:
            steps += _rewrite(path, text, changed)
        if path == source:
            content = as_bytes(changed)
    return [*steps, FileStep(target, content, content, moved_from=source)]


def _labelled(view: VaultView, path: str, text: str, position: int, rest: str) -> str:
    """What follows a link to a name that foreign text may have chosen, with the label at the line's end."""
    if not view.is_daily(path) or position < parse_note(text).body_start:
        raise DaywardError(_NOT_YOURS)
    if FOREIGN_LABEL in rest.partition("\n")[0]:
        return rest
    return re.sub(r"(?=(?: *\|| \^[\w-]+)? *\r?$)", f" {FOREIGN_LABEL}", rest, count=1, flags=re.MULTILINE)


def _open(view: VaultView, name: str) -> tuple[str, str, str]:
    path = _outside_memory(view, view.find_note(name))
    content = view.vault.read(path) or b""
    if b"\0" in content:
        raise DaywardError(f"{name} is not UTF-8 text. Save it as UTF-8 first.")
    require_extendable(content, name)
    return path, as_text(content), line_ending(content)


def _rewrite(path: str, text: str, changed: str) -> list[FileStep]:
    if changed == text:
        raise DaywardError("The note already reads that way.")
    return [FileStep(path, as_bytes(text), as_bytes(changed))]


def _free_place(view: VaultView, name: str, source: str = "") -> str:
    if _UNLINKABLE.search(name):
        raise DaywardError(
            'Obsidian cannot link to such a name. Leave out \\ : * ? " < > | # ^ [ ] ` and %%.'
        )
    path = _outside_memory(view, view.place(name))
    if not view.is_refiling(source, path):
        view.check_spares_diary(path)
    if view.vault.exists(path) and not (source and view.vault.can_rename(source, path)):
        raise DaywardError(f"{name} exists already. Edit it, or choose another name.")
    return path


def _outside_memory(view: VaultView, path: str) -> str:
    if view.is_memory(path):
        raise DaywardError("That is a part of my memory, which only the memory tools change.")
    return path


def _adds_words(old: str, new: str) -> bool:
    """Deleting, ticking a box and putting brackets around a name do not."""
    before, after = (set(re.findall(r"\w+|\S", text)) for text in (old, new))
    return bool(after - before - set("[]x/"))


def _keep_labels(before: str, after: str, removed: str = "") -> None:
    was, now = (
        [text[start:end] for start, end in parse_note(text).foreign_spans] for text in (before, after)
    )
    if now not in (was, [block for block in was if block not in removed]):
        raise DaywardError(f"A passage labelled {FOREIGN_LABEL} can be removed whole, but not changed.")
