import sqlite3
from contextlib import closing

PAGE = 4096


def zero_page(database, table, holding=None):
    """Zero the table's first page or, given some bytes, the page that holds them."""
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [root] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]).fetchone()
    page = database.read_bytes().index(holding) // PAGE if holding else root - 1
    with database.open("r+b") as file:
        file.seek(page * PAGE)
        file.write(bytes(PAGE))
