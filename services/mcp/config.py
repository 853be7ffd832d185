"""Reading mcp.json. It holds secrets, so no message quotes a value."""

import json
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, model_validator

from services.core import DaywardError

_SECRET_NAME = re.compile("key|token|secret|password|auth", re.IGNORECASE)


class ServerConfig(BaseModel):
    """Keys of other programs, such as `autoApprove`, are ignored."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    type: Literal["stdio", "http", "streamable-http", "streamableHttp"] | None = None
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}
    disabled: Literal[False] = False
    enabled: Literal[True] = True
    read_only: StrictBool | list[str] = Field(False, alias="readOnly")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" or "url"')
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError('"url" must begin with http:// or https://')
        if any("${" in value for value in (self.url, *self.env.values(), *self.headers.values())):
            raise ValueError("${...} is not filled in here, so write the value itself")
        if not all(value.isascii() and value.isprintable() for value in self.headers.values()):
            raise ValueError('a value in "headers" has an unusual or invisible character; type it again')
        return self

    def is_read_only(self, tool: str) -> bool:
        return tool in self.read_only if isinstance(self.read_only, list) else self.read_only

    def redact(self, text: str) -> str:
        for name, value in (*self.env.items(), *self.headers.items()):
            if _SECRET_NAME.search(name) and len(secret := value.removeprefix("Bearer ")) >= 8:
                text = text.replace(secret, "[secret]")
        return text


def read_entries(path: Path) -> dict[str, ServerConfig]:
    """The servers that are not disabled, by name."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError):
        raise DaywardError(f"{path} cannot be read. Save it as plain UTF-8 text that you may read.") from None

    def fault(message: str, *keys: object) -> DaywardError:
        position = 0
        for key in keys:
            pattern = re.compile(re.escape(json.dumps(key, ensure_ascii=False)) + r"\s*:")
            position = match.end() if (match := pattern.search(text, position)) else position
        return DaywardError(f"{path.name}, line {text.count('\n', 0, position) + 1}: {message}.")

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in pairs]
        if repeated := next((key for key in keys if keys.count(key) > 1), None):
            raise fault(f'"{repeated}" is given twice; keep one', repeated, repeated)
        return dict(pairs)

    try:
        document = json.loads(text, object_pairs_hook=without_repeats) if text.strip() else {"mcpServers": {}}
    except json.JSONDecodeError as error:
        advice = "JSON takes straight double quotes, and no comments"
        raise DaywardError(f"{path.name}, line {error.lineno}: {error.msg}. {advice}.") from None
    servers = document.get("mcpServers") if isinstance(document, dict) else None
    if not isinstance(servers, dict):
        raise fault('it must have the form {"mcpServers": {"name": {...}}}', "mcpServers")
    entries = {}
    for name, values in servers.items():
        if isinstance(values, dict) and (values.get("disabled") is True or values.get("enabled") is False):
            continue
        try:
            entries[name] = ServerConfig.model_validate(values)
        except ValidationError as error:
            last = error.errors()[-1]
            keys, advice = (name, *last["loc"][:1]), last["msg"].removeprefix("Value error, ")
            raise fault(f"{'.'.join(map(str, keys))}: {advice}", "mcpServers", *keys) from None
    return entries
