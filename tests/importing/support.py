from datetime import date

from services.core import Period

EVER = Period(date(2000, 1, 1), date(2030, 1, 1))
RECORDS = ("imports", "import_changes", "import_notes")


def stored(app, without=()):
    """Every row of the database, and every file of the vault."""
    tables = [name for (name,) in app.db.all("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    return {
        table: sorted(map(repr, map(tuple, app.db.all(f"SELECT * FROM {table}"))))
        for table in tables
        if table not in without
    } | {path: path.is_file() and path.read_bytes() for path in app.vault.root.rglob("*")}


def data(app):
    return stored(app, without=(*RECORDS, "state", "table_versions", "vault_uncommitted", "sqlite_sequence"))
