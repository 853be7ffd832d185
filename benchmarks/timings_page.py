def full_table(timings):
    lines = []
    for row in next(iter(timings.values())):
        figures = (figure for rows in timings.values() for figure in rows[row])
        lines.append(
            f"{': '.join(row):<48}" + "".join(f"{it:>9,.0f}" if it is not None else " " * 9 for it in figures)
        )
    return "\n".join(lines)


def write_page(a, b):
    pass
