"""The plain date and title expressions of the Templater plug-in. No JavaScript is ever run."""

import ast
import re
from datetime import datetime
from functools import lru_cache

from services.vault.moment import ENGLISH, Names, format_moment, shift
from services.vault.note import parse_note

_COMMAND = re.compile(r"(?:\s*<%_|\n?<%-|<%)(.*?)(?:_%>\s*|-%>\n?|%>)", re.DOTALL)
_HELD = "\0[0-9]+\0"
_LEADING_COMMANDS = re.compile(rf"(?:(?:\s*{_HELD})+\s*)?")
_HELD_PROPERTY = re.compile(rf"^([ \t]*)(?=.*{_HELD}).*\n(?:\1[ \t].*\n)*", re.MULTILINE)
_ISO_DAY = "YYYY-MM-DD"


def run_templater(template: str, now: datetime, title: str, names: Names = ENGLISH) -> str:
    """Commands that need Obsidian stay as they are, but out of the way of the frontmatter."""
    held: list[str] = []

    def evaluate(command: re.Match[str]) -> str:
        try:
            if isinstance(value := _value(_parse(command[1]), now, title, names), str):
                return value
        except (SyntaxError, ValueError, LookupError, OverflowError, RecursionError):
            pass
        code = command[0].strip()
        held.append(code)
        return command[0].replace(code, f"\0{len(held) - 1}\0")

    def restore(text: str) -> str:
        return re.sub(_HELD, lambda mark: held[int(mark[0][1:-1])], text)

    def comment_out(lines: re.Match[str]) -> str:
        return "".join(f"{lines[1]}# {line}" for line in restore(lines[0]).splitlines(keepends=True))

    text = _COMMAND.sub(evaluate, template.replace("\0", ""))
    rest = _LEADING_COMMANDS.sub("", text, count=1)
    lead, note = text.removesuffix(rest), parse_note(rest)
    if not note.body_start:
        return restore(text)
    head = _HELD_PROPERTY.sub(comment_out, rest[: note.body_start])
    return restore((f"{head.removesuffix('\n')}\n{lead}" if lead else head) + note.body)


@lru_cache(maxsize=128)
def _parse(code: str) -> ast.expr:
    # These few forms read the same in Python. A leading * or + marks a script or a live command.
    return ast.parse(code.strip().removesuffix(";"), mode="eval").body


def _value(node: ast.expr, now: datetime, title: str, names: Names) -> str | int | datetime:
    match node:
        case ast.Constant(str() | int() as constant):
            return constant
        case ast.UnaryOp(ast.USub(), ast.Constant(int() as number)):
            return -number
        case ast.UnaryOp(ast.UAdd(), ast.Constant(int() as number)):
            return number
        case ast.BinOp(left, ast.Add(), right):
            match _value(left, now, title, names), _value(right, now, title, names):
                case str() as first, str() as second:
                    return first + second
        case ast.Attribute() if ast.unparse(node) == "tp.file.title":
            return title
        case ast.Call(function, arguments, []):
            values = [_value(argument, now, title, names) for argument in arguments]
            if isinstance(function, ast.Attribute) and ast.unparse(function.value) not in (
                "tp.date",
                "tp.file",
            ):
                return _method(_value(function.value, now, title, names), function.attr, values, names)
            return _function(ast.unparse(function), values, now, title, names)
    raise ValueError("needs Obsidian")


def _function(
    name: str, values: list[str | int | datetime], now: datetime, title: str, names: Names
) -> str | datetime:
    # A note's title names its day, so a date read from the title is the note's own.
    match name, values or [_ISO_DAY]:
        case "tp.date.now", [str() as pattern]:
            return format_moment(now, pattern, names)
        case "tp.date.now", [str() as pattern, offset, *reference] if reference[:1] in ([], [title]):
            if isinstance(offset, int):
                return format_moment(shift(now, offset, "d"), pattern, names)
            if period := re.fullmatch(r"P(-?\d+)([YMWD])", str(offset)):
                return format_moment(shift(now, int(period[1]), period[2]), pattern, names)
        case "tp.date.yesterday" | "tp.date.tomorrow", [str() as pattern]:
            return format_moment(shift(now, 1 if name.endswith("tomorrow") else -1, "d"), pattern, names)
        case "tp.file.creation_date", [str() as pattern]:
            return format_moment(now, pattern if values else "YYYY-MM-DD HH:mm", names)
        case "tp.file.cursor", _:
            return ""
        case "moment", _ if values[:1] in ([], [title]):
            return now
    raise ValueError("needs Obsidian")


def _method(
    target: str | int | datetime, name: str, values: list[str | int | datetime], names: Names
) -> str | datetime:
    match target, name, values:
        case str() as text, "toLowerCase", []:
            return text.lower()
        case str() as text, "toUpperCase", []:
            return text.upper()
        case datetime() as moment, "format", [str() as pattern]:
            return format_moment(moment, pattern, names)
        case datetime() as moment, "add" | "subtract", [int() as amount, str() as unit]:
            return shift(moment, amount if name == "add" else -amount, unit)
    raise ValueError("needs Obsidian")
