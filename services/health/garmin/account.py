"""The connection to Garmin: its secrets, and the pauses that keep Garmin from blocking it. Blocking."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum

from config import Settings
from services.core import Clock, Database, DaywardError, Unavailable, instant, short_hash, weekday_name
from services.core.backoff import backoff
from services.core.locks import file_lock
from services.health.garmin.clients import GarminError, Get, Login, with_key, with_tokens

SIGN_IN_PAUSE = timedelta(hours=3)
"""Garmin throttles sign-ins for hours, and every attempt prolongs that."""
FETCH_PAUSE = timedelta(minutes=30)
_SLOW_DOWN = (427, 429)
_REFUSED = (401, 403)


class Route(StrEnum):
    KEY = "key"
    LOGIN = "login"


class LoginRefused(DaywardError):
    """Garmin did not accept what the owner typed."""


class GarminAccount:
    def __init__(self, settings: Settings, db: Database, clock: Clock) -> None:
        self._settings, self._db, self._clock = settings, db, clock
        self._folder = settings.dayward_home.resolve() / "garmin"  # garminconnect refuses symbolic links
        self._key_file = self._folder / "api_key"
        self._token_file = self._folder / "garmin_tokens.json"

    @property
    def route(self) -> Route | None:
        """What /connect_garmin stored counts before the setting."""
        if self._token_file.exists():
            return Route.LOGIN
        return Route.KEY if self._key_file.exists() or self._settings.garmin_personal_api_key else None

    @contextmanager
    def session(self) -> Iterator[Get]:
        """Raises Unavailable, and does so without asking Garmin while a pause lasts."""
        with self._lock():
            if (route := self.route) is None:
                raise Unavailable("Garmin is not connected. Send /connect_garmin.")
            subject = self._subject()
            self.respect_pause(subject)
            try:
                with (
                    self._by_key(self._key()) if route is Route.KEY else with_tokens(self._token_file) as get
                ):
                    yield get
            except GarminError as failure:
                if failure.status in _REFUSED:
                    cause = f"Garmin no longer accepts the {route}. Send /connect_garmin to renew it."
                    raise self._pause(subject, SIGN_IN_PAUSE, cause) from None
                raise self._trouble(subject, failure) from None
            self._end_pause(subject)

    def connect_key(self, key: str) -> None:
        """What worked before stays until the new key has worked."""
        if not re.fullmatch(r"[!-~]{8,4000}", key):
            raise LoginRefused("That does not look like a key. Paste it alone, with nothing around it.")
        with self._lock(), self._signing_in(Route.KEY, "Garmin does not accept that key."):
            with self._by_key(key) as get:
                today = self._clock.today().isoformat()
                get("/usersummary-service/v2/dailysummaries", {"startDate": today, "endDate": today})
            draft = self._key_file.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(key, encoding="ascii")
            draft.replace(self._key_file)
            self._token_file.unlink(missing_ok=True)
            self._end_pause(self._subject())

    def start_login(self, email: str, password: str) -> Login:
        with self._signing_in(Route.LOGIN, "Garmin does not accept that e-mail address and password."):
            return Login(email, password)

    def finish_login(self, login: Login, code: str | None = None) -> None:
        with self._lock(), self._signing_in(Route.LOGIN, "Garmin does not accept that code."):
            if code is not None:
                login.give_code(code)
            login.save(self._token_file)
            for file in self._folder.iterdir():
                if file != self._token_file:
                    file.unlink()
            self._end_pause(self._subject())

    def disconnect(self) -> None:
        with self._lock():
            if self._folder.exists():
                shutil.rmtree(self._folder)

    def respect_pause(self, subject: str) -> None:
        """Raise Unavailable during a pause. A Route as the subject means a new sign-in by that route."""
        pause = self._db.get_state(f"garmin.pause.{subject}")
        if pause and self._clock.now() < instant(pause["until"]):
            raise Unavailable(pause["cause"])

    @contextmanager
    def _signing_in(self, route: Route, refusal: str) -> Iterator[None]:
        self.respect_pause(route)
        try:
            yield
        except GarminError as failure:
            raise (
                LoginRefused(refusal) if failure.status in _REFUSED else self._trouble(route, failure)
            ) from None
        self._end_pause(route)

    def _trouble(self, subject: str, failure: GarminError) -> Unavailable:
        if failure.status in _SLOW_DOWN:
            pause = SIGN_IN_PAUSE if failure.signing_in else FETCH_PAUSE
            return self._pause(subject, pause, "Garmin is turning requests away as too many.")
        if failure.status:
            return Unavailable(f"Garmin failed with HTTP {failure.status}. That usually passes.")
        return Unavailable("Garmin cannot be reached, or gave no usable answer.")

    def _pause(self, subject: str, first: timedelta, cause: str) -> Unavailable:
        """Stored, so that neither a restart nor the command line cuts it short."""
        key = f"garmin.pause.{subject}"
        earlier = (self._db.get_state(key) or {}).get("count", 0)
        until = self._clock.now() + backoff(earlier, first, maximum=8 * first)
        local = self._clock.local(until)
        cause += f" I will leave Garmin alone until {weekday_name(local, short=True)} {local:%H:%M}."
        self._db.set_state(key, {"until": until.timestamp(), "count": earlier + 1, "cause": cause})
        return Unavailable(cause)

    def _end_pause(self, subject: str) -> None:
        self._db.execute("DELETE FROM state WHERE key = ?", f"garmin.pause.{subject}")

    def _subject(self) -> str:
        """A pause is for one key, so that another one in the settings is tried at once."""
        return "tokens" if self.route is Route.LOGIN else short_hash(self._key(), 8)

    def _key(self) -> str:
        setting = self._settings.garmin_personal_api_key
        if setting and not self._key_file.exists():
            return setting.get_secret_value()
        return self._key_file.read_text(encoding="ascii").strip()

    @contextmanager
    def _by_key(self, key: str) -> Iterator[Get]:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        url, bearer_file = self._settings.garmin_personal_api_base_url, self._folder / "bearer_token.json"
        with with_key(key, url, bearer_file, lambda: self._clock.now().timestamp()) as get:
            yield get

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Tokens are replaced when they are renewed, so one process uses them at a time."""
        with file_lock(self._settings.lock_path("garmin")):
            yield
