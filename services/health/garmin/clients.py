"""Garmin's two client libraries behind one `get`. Blocking.

Their errors and logs can quote a request, and so a secret. Only a status code leaves this module.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

type Get = Callable[[str, dict[str, Any]], Any]
"""Takes a path and its query, and gives the reply's JSON."""

TIMEOUT_SECONDS = 15

for _library in ("garminconnect", "garmin_personal_api"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)


class GarminError(Exception):
    def __init__(self, status: int | None, signing_in: bool) -> None:
        self.status = status
        """None if there was no answer that made sense."""
        self.signing_in = signing_in


@contextmanager
def _translated(signing_in: bool = False) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise GarminError(_status(error), signing_in) from None


def _status(error: BaseException | None) -> int | None:
    """The deepest cause knows best: garminconnect reports some 429s and 503s as refused logins."""
    if error is None:
        return None
    response = getattr(error, "response", None)
    own = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    # When every way of signing in has failed, the last one's error is named only in the text.
    described = f"{type(error).__name__} {error}"
    named = (
        429 if "TooManyRequestsError" in described else 401 if "AuthenticationError" in described else None
    )
    return _status(error.__cause__) or own or named


@contextmanager
def with_key(key: str, base_url: str, bearer_file: Path, now: Callable[[], float]) -> Iterator[Get]:
    from garmin_personal_api import GarminPersonalApiClient, PersonalApiAuthenticator

    keeper = PersonalApiAuthenticator(timeout=TIMEOUT_SECONDS, bearer_token_cache_file=bearer_file, clock=now)
    with keeper, GarminPersonalApiClient("", timeout=TIMEOUT_SECONDS) as client:
        keeper.base_url = client.base_url = base_url.rstrip("/")

        def get(path: str, query: dict[str, Any], renew: bool = False) -> Any:
            with _translated(signing_in=True):
                client.update_bearer_token(keeper.obtain_token(key, force_refresh=renew).access_token)
            try:
                with _translated():
                    return client.get(path, params=query)
            except GarminError as failure:
                if failure.status != 401 or renew:
                    raise
            return get(path, query, renew=True)

        yield get


@contextmanager
def with_tokens(token_file: Path) -> Iterator[Get]:
    from garminconnect import Garmin

    client = Garmin().client
    with _translated():
        client.load(str(token_file))  # it writes renewed tokens back there

    def get(path: str, query: dict[str, Any]) -> Any:
        with _translated():
            reply = client.request("GET", "connectapi", path, params=query, timeout=TIMEOUT_SECONDS)
            return reply.json() if reply.content else None

    yield get


class Login:
    """A login under way. The password is used once, and only the tokens are kept."""

    def __init__(self, email: str, password: str) -> None:
        from garminconnect import Garmin

        self._client = Garmin().client
        with _translated(signing_in=True):
            status, self._state = self._client.login(email, password, return_on_mfa=True)
        self.needs_code = status == "needs_mfa"

    def give_code(self, code: str) -> None:
        """A wrong code can be followed by another."""
        with _translated(signing_in=True):
            self._client.resume_login(self._state, code)

    def save(self, token_file: Path) -> None:
        if not self._client.di_token:  # it fell back to a cookie, which cannot be kept
            raise GarminError(None, signing_in=True)
        self._client.dump(str(token_file))
