"""What the Bot API refuses, and in which words."""

import re
from urllib.parse import urlsplit

HOST = re.compile(r"(?:[\w-]+\.)+[\w-]+\.?|[0-9a-f]*:[0-9a-f:.]+")


class Refusal(Exception):
    def __init__(self, status, description, retry_after=None):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if retry_after is not None:
            self.body["parameters"] = {"retry_after": retry_after}


def require(condition, description):
    if not condition:
        raise Refusal(400, f"Bad Request: {description}")


def check_text(text, entities):
    require(text.strip(), "message text is empty")
    check_formatting(text, entities, 4096, "message is too long")


def check_caption(caption, entities):
    check_formatting(caption, entities, 1024, "message caption is too long")


def check_formatting(text, entities, limit, too_long):
    encoded = text.encode("utf-16-be")
    units = len(encoded) // 2
    require(units <= limit, too_long)
    require(len(entities) <= 100, "ENTITIES_TOO_LONG")
    for entity in entities:
        start, end = entity["offset"], entity["offset"] + entity["length"]
        require(0 <= start < end <= units, f"entity beginning at UTF-16 offset {start} is out of range")
        for edge, verb in ((start, "begins"), (end, "ends")):
            inside_pair = edge < units and 0xDC <= encoded[2 * edge] <= 0xDF
            require(not inside_pair, f"entity {verb} in a middle of a UTF-16 symbol at offset {edge}")
        if entity["type"] == "text_link":
            url = entity.get("url", "")
            require(is_acceptable_url(url), f"entity URL '{url}' is invalid: Wrong HTTP URL")


def is_acceptable_url(url):
    try:
        parts = urlsplit(url)
        if parts.port == 0 or not parts.hostname:
            return False
    except ValueError:
        return False
    return parts.scheme == "tg" or (parts.scheme in ("http", "https") and HOST.fullmatch(parts.hostname))


def inline_buttons(reply_markup):
    return [button for row in (reply_markup or {}).get("inline_keyboard", []) for button in row]


def check_buttons(reply_markup):
    for button in inline_buttons(reply_markup):
        require(len(button) > 1, "text buttons are unallowed in the inline keyboard")
        if "callback_data" in button:
            require(1 <= len(button["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
        if "url" in button:
            require(is_acceptable_url(button["url"]), "BUTTON_URL_INVALID")


def check_commands(commands):
    require(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
    for command in commands:
        require(re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]), "BOT_COMMAND_INVALID")
        require(1 <= len(command["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
