"""Markdown."""


def table(header, rows):
    """A table, without the rows that have nothing but their name."""
    lines = [header, ["---"] * len(header), *(row for row in rows if any(row[1:]))]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines
    )
