"""What benchmarks.everything prints, and the page that it writes. Timings are by size, then part and name."""

import os
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "timings.md"
MAX_ROWS, TARGET_MS = 24, 100
AS_A_WHOLE = ("Job", "Command line")
TEXT = """# Timings

`python -m benchmarks.everything` writes this page and prints every timing. It drives the real process, on
the machine that [Performance](performance.md) describes. Telegram, the model and the weather service are
instant stand-ins. What needs the Mac, the web or work accounts is left out.

The usual size is 2,000 notes, 2 years of health, workouts and meals, 5,000 chat turns, 100 facts, 1,000
events and 200 imported chats. Texts are shuffled sentences of LoCoMo and XQuAD, with made-up vectors.
`KEEP_LOADED_MINUTES` is cut to 20 seconds. The load average was {load:.1f}; above 2, other work slowed these.

Times are in milliseconds: first use/median of the next three.

| Slowest | Usual | Tenfold |
|---|--:|--:|
{rows}

The other {others} commands, tools, pages and MCP calls take at most {rest[0]} ms once used,
or {rest[1]} at ten times the size.

| | Usual | Tenfold |
|---|--:|--:|
| Slowest job or import | {job[0]} | {job[1]} |
| Slowest /ping during any | {ping[0]} | {ping[1]} |
| `dayward query`, whole process | {query[0]} | {query[1]} |
| Slowest `dayward` command | {command[0]} | {command[1]} |
| Most MiB, children included | {most[0]:.0f} | {most[1]:.0f} |
| MiB when idle again | {idle[0]:.0f} | {idle[1]:.0f} |
"""


def _figure(milliseconds):
    return "" if milliseconds is None else f"{milliseconds:,.0f}"


def full_table(timings):
    lines = [f"First and later use (for a job: its time and the slowest /ping), at sizes {list(timings)}"]
    for row in next(iter(timings.values())):
        figures = (f"{_figure(figure):>9}" for rows in timings.values() for figure in rows[row])
        lines.append(f"{': '.join(row):<48}{''.join(figures)}")
    return "\n".join(lines)


def write_page(timings, memory):
    sizes = list(timings.values())

    def label(part, name):
        return name if part == "Telegram" else f"{part}: {name}" if part != "Tool" else f"`{name}`"

    def cell(figures):
        return "/".join(filter(None, map(_figure, figures)))

    def later(row):
        return max(rows[row][1] or rows[row][0] for rows in sizes)

    def slowest(part, column):
        worst = (max((it[column], name) for (of, name), it in rows.items() if of == part) for rows in sizes)
        return [_figure(time) + f" ({name})" * (column == 0) for time, name in worst]

    asked = [row for row in sizes[0] if row[0] not in AS_A_WHOLE]
    by_need = sorted(asked, key=lambda row: (row[0] != "After a silence", -later(row)))
    shown = [row for row in by_need[:MAX_ROWS] if later(row) > TARGET_MS or row[0] == "After a silence"]
    others = [row for row in asked if row not in shown]
    most, idle = zip(*memory.values(), strict=True)
    text = TEXT.format(
        rows="\n".join(
            f"| {label(*row)} | {' | '.join(cell(rows[row]) for rows in sizes)} |"
            for row in asked
            if row in shown
        ),
        others=len(others),
        rest=[_figure(max(rows[row][1] or rows[row][0] for row in others)) for rows in sizes],
        job=slowest("Job", 0),
        ping=slowest("Job", 1),
        query=[cell(rows["Command line", "query"]) for rows in sizes],
        command=slowest("Command line", 0),
        load=os.getloadavg()[1],
        most=most,
        idle=idle,
    )
    PAGE.write_text(text, encoding="utf-8")
