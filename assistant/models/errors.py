"""Why a model failed, in words for the owner and with the setting to change."""

import re
from typing import Any
from urllib.parse import urlsplit

from assistant.models.providers import Endpoint

MESSAGE_LENGTH = 300
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|(prompt|input) (is )?too long|input token count.*exceeds"
    r"|too large for model|request_too_large",
    re.I,
)
_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credits)|credit balance", re.I)


class BadReply(Exception):
    """The server answered, but nothing of the reply may be used."""


class CutOff(BadReply):
    def __init__(self) -> None:
        super().__init__("its reply was cut off")


class Filtered(BadReply):
    def __init__(self) -> None:
        super().__init__("it declined to answer, or its provider's filter stopped the reply")


class NoReply(BadReply):
    def __init__(self) -> None:
        super().__init__("its server sent something other than a streamed reply")


def refuses_key(error: Exception) -> bool:
    # Gemini says so with 400 or 403. Elsewhere 403 is about the region, the model or moderation.
    status = _status(error)
    return status == 401 or (status in (400, 403) and bool(re.search(r"(?i)api key", _message(error))))


def context_overflow(error: Exception) -> bool:
    """Whether the server said that the prompt is too long."""
    return _status(error) != 429 and bool(_TOO_LONG.search(f"{error} {_body(error)}"))


def describe_failure(endpoint: Endpoint, error: Exception) -> str:
    return f"The model {endpoint.setting} failed: {_cause(endpoint, error)}."


def _cause(endpoint: Endpoint, error: Exception) -> str:
    status, kind, said = _status(error), type(error).__name__, _message(error)
    parts = urlsplit(endpoint.base_url)
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    check = f"check {endpoint.address_name}" + ("" if endpoint.is_local else f" ({address})")
    if refuses_key(error):
        return f"its server refused the key; check {endpoint.key_name}"
    if context_overflow(error):
        return f"the prompt is too long for its context; {endpoint.context_advice}"
    if status == 402 or _NO_CREDIT.search(f"{error} {_body(error)}"):
        return f"the account behind {endpoint.key_name} has no credit or quota left"
    if "does not support tools" in said or "--jinja" in said:
        return f"its server takes no tools for it ({said}); set LLM_TOOL_CALLS to guided"
    if status in (404, 405):
        return f"its server does not know that model or address ({said}); check the model's name, and {check}"
    if status == 429:
        return f"its rate limit or quota is reached ({said})"
    if status and status >= 500:
        return f"its server has a fault (HTTP {status}: {said})"
    if status:
        return f"its server refused the request (HTTP {status}: {said})"
    if isinstance(error, NoReply):
        return f"{said}; {check}"
    if "Timeout" in kind:
        return "it did not answer in time (LLM_TIMEOUT_SECONDS)"
    if "Connect" in kind or kind in ("ReadError", "RemoteProtocolError"):
        return f"its server cannot be reached; {check}"
    return said


def _body(error: Exception) -> Any:
    """Gemini wraps its error in a list, and most wrap it in an `error` field."""
    body = getattr(error, "body", None)
    body = body[0] if isinstance(body, list) and body else body
    return body.get("error", body) if isinstance(body, dict) else body


def _status(error: Exception) -> int | None:
    """An error inside a stream comes under HTTP 200, and OpenRouter then gives the status as its code."""
    body = _body(error)
    codes = (getattr(error, "status_code", None), body.get("code") if isinstance(body, dict) else None)
    return next((code for code in codes if isinstance(code, int) and 400 <= code < 600), None)


def _message(error: Exception) -> str:
    said = _body(error)
    if isinstance(said, dict):
        # OpenRouter's own message is then only "Provider returned error".
        metadata = said.get("metadata")
        upstream = metadata.get("raw") if isinstance(metadata, dict) else None
        said = upstream or said.get("message") or said.get("detail")
    return " ".join(str(said or error).split())[:MESSAGE_LENGTH].rstrip(".") or type(error).__name__
