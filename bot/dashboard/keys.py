"""One-time links, and the sessions that they open. Only digests are stored."""

import hashlib
import secrets
from datetime import timedelta

from services.core import Clock, Database

LINK_LIFETIME = timedelta(minutes=10)
SESSION_LIFETIME = timedelta(days=30)


class Keys:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def new_link(self, port: int) -> str:
        return f"http://127.0.0.1:{port}/login?token={self._issue('link', LINK_LIFETIME)}"

    def redeem(self, token: str) -> str | None:
        """A new session, for the first who brings a link's token in time."""
        with self._db.transaction(durable=True):
            if not self._holds("link", token):
                return None
            self.revoke(token)
            return self._issue("session", SESSION_LIFETIME)

    def admits(self, session: str) -> bool:
        return self._holds("session", session)

    def revoke(self, secret: str) -> None:
        self._db.execute("DELETE FROM dashboard_keys WHERE digest = ?", _digest(secret))

    def revoke_all(self) -> None:
        self._db.execute("DELETE FROM dashboard_keys")

    def _issue(self, kind: str, lifetime: timedelta) -> str:
        secret, now = secrets.token_hex(24), self._clock.now()
        self._db.execute("DELETE FROM dashboard_keys WHERE expires_at < ?", now.timestamp())
        self._db.execute(
            "INSERT INTO dashboard_keys VALUES (?, ?, ?)", _digest(secret), kind, (now + lifetime).timestamp()
        )
        return secret

    def _holds(self, kind: str, secret: str) -> bool:
        query = "SELECT 1 FROM dashboard_keys WHERE digest = ? AND kind = ? AND expires_at > ?"
        return bool(self._db.one(query, _digest(secret), kind, self._clock.now().timestamp()))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
