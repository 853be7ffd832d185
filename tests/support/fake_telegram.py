"""A stand-in for the Bot API. A test plays the owner on one side and reads what the bot sent on the other."""

import asyncio
import contextlib
import itertools
import json
import re
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import datetime

from aiohttp import web

from tests.support import telegram_rules as rules
from tests.support.loopback import MEGABYTE, LoopbackServer
from tests.support.telegram_rules import Refusal, require

BOT = {"id": 123456, "is_bot": True, "first_name": "Dayward", "username": "dayward_test_bot"}
JSON_FIELDS = {
    *("allowed_updates", "caption_entities", "commands", "disable_notification", "draft_id"),
    *("drop_pending_updates", "entities", "limit", "link_preview_options", "message_id", "offset"),
    *("reply_markup", "reply_parameters", "scope", "show_alert", "timeout"),
}
MEDIA_DETAILS = {
    "voice": {"duration": 3, "mime_type": "audio/ogg"},
    "audio": {"duration": 3, "mime_type": "audio/mpeg"},
    "video_note": {"duration": 3, "length": 240},
    "document": {"file_name": "document.bin"},
    "photo": {"width": 640, "height": 480},
    "video": {"duration": 3, "width": 640, "height": 480},
    "sticker": {"width": 512, "height": 512, "type": "regular", "is_animated": False, "is_video": False},
}
CONFLICT = "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"
STALL, DROP = "stall", "drop"


@dataclass
class Call:
    method: str
    params: dict
    at: float = field(default_factory=time.perf_counter)
    status: int | None = None  # None until it is accepted or refused


@dataclass
class Sent:
    """A message or draft of the bot's. An upload is `params[field]`, as bytes, and `params["file_name"]`."""

    method: str
    message_id: int
    params: dict
    at: float = field(default_factory=time.perf_counter)
    deleted: bool = False
    media: dict = field(default_factory=dict)

    @property
    def text(self):
        return self.params.get("text", self.params.get("caption", ""))

    @property
    def entities(self):
        return self.params.get("entities", self.params.get("caption_entities", []))

    @property
    def buttons(self):
        return [button["text"] for button in rules.inline_buttons(self.params.get("reply_markup"))]

    def to_dict(self):
        """As Telegram shows it in an update, for example under `reply_to_message`."""
        shown = {"text", "entities", "caption", "caption_entities"} | (
            {"reply_markup"} if self.buttons else set()
        )
        return {
            "message_id": self.message_id,
            "date": int(time.time()),
            "from": BOT,
            "chat": _chat(self.params["chat_id"]),
            **{name: value for name, value in self.params.items() if name in shown},
            **self.media,
        }


class FakeTelegram(LoopbackServer):
    token = "123456:stand-in-token-for-loopback-tests-00"
    owner_id = 4242
    _update_ids = itertools.count(1000)  # shared, as one data folder may meet several stand-ins

    def __init__(self):
        super().__init__()
        self.sent, self.drafts, self.calls = [], [], []
        self.unconfirmed = []
        self.on_call = None
        self._faults = defaultdict(deque)
        self._files, self._sticker_sets = {}, {}
        self._incoming_ids = set()
        self._poller = None
        self._message_ids, self._other_ids = itertools.count(1), itertools.count(1)
        self._methods = {
            "getMe": lambda call: BOT,
            "sendMessage": self._send_message,
            "sendMessageDraft": self._send_draft,
            "sendPhoto": self._send_file,
            "sendDocument": self._send_file,
            "sendVoice": self._send_file,
            "sendSticker": self._send_sticker,
            "getStickerSet": self._get_sticker_set,
            "sendChatAction": lambda call: True,
            "editMessageText": self._edit,
            "editMessageReplyMarkup": self._edit,
            "deleteMessage": self._delete,
            "answerCallbackQuery": self._answer_tap,
            "setMyCommands": self._set_commands,
            "deleteWebhook": self._delete_webhook,
            "getFile": self._get_file,
        }

    @property
    def url(self):
        return self.origin

    # The user's side

    def push(self, update_body):
        with self._changed:
            update = {"update_id": next(self._update_ids), **update_body}
            self.unconfirmed.append(update)
            if self._loop:
                self._loop.call_soon_threadsafe(self._wake_poller)
        return update

    def say(self, text, **fields):
        if command := re.match(r"/\w+(@\w+)?", text, re.ASCII):
            fields.setdefault("entities", [{"type": "bot_command", "offset": 0, "length": command.end()}])
        return self._push_message(text=text, **fields)

    def edit(self, message, **fields):
        self.push({"edited_message": message | {"edit_date": int(time.time()), **fields}})

    def send(self, **fields):
        """A message of any other kind."""
        return self._push_message(**fields)

    def send_media(self, field, data, **fields):
        """Keywords describe the file (`duration`, `file_size`...) or the message (`caption`, `date`...)."""
        of_file = ("duration", "file_name", "file_size", "mime_type", "width", "height", "length")
        details = {name: fields.pop(name) for name in of_file if name in fields}
        return self._push_message(**self._store_file(field, data, details), **fields)

    def publish_stickers(self, name, emojis, preview):
        """A pack's stickers, one for each emoji. The owner sends one with `send_sticker`."""
        stickers = []
        for emoji in emojis:
            [thumbnail] = self._store_file("photo", preview, {})["photo"]
            details = {"emoji": emoji, "set_name": name, "thumbnail": thumbnail}
            stickers.append(self._store_file("sticker", preview, details)["sticker"])
        pack = {"name": name, "title": name.title(), "sticker_type": "regular", "stickers": stickers}
        self._sticker_sets[name.lower()] = pack
        return stickers

    def send_sticker(self, sticker, **fields):
        return self._push_message(sticker=sticker, **fields)

    def tap(self, message, button_label, *, user_id=None):
        """Press a button. Keep a `copy.copy` of the message to press one that an edit has since removed."""
        assert button_label in message.buttons, f"No {button_label!r} among {message.buttons}"
        button = rules.inline_buttons(message.params["reply_markup"])[message.buttons.index(button_label)]
        query = {
            "id": str(next(self._other_ids)),
            "from": self._user(user_id),
            "chat_instance": "1",
            "message": message.to_dict(),
            "data": button["callback_data"],
        }
        self.push({"callback_query": query})
        return query

    def _push_message(self, *, user_id=None, chat=None, date=None, **fields):
        user = self._user(user_id)
        seconds = date.timestamp() if isinstance(date, datetime) else date or time.time()
        message = {
            "message_id": next(self._message_ids),
            "date": int(seconds),
            "from": user,
            "chat": chat or _chat(user["id"]),
            **fields,
        }
        self._incoming_ids.add(message["message_id"])
        self.push({"message": message})
        return message

    def _user(self, user_id):
        return {"id": user_id or self.owner_id, "is_bot": False, "first_name": "Sam"}

    def _store_file(self, kind, data, details):
        file_id = f"{kind}-{next(self._other_ids)}"
        file = {"file_id": file_id, "file_unique_id": f"u-{file_id}", "file_size": len(data)}
        file |= MEDIA_DETAILS[kind] | details
        self._files[file_id] = (file, data)
        return {kind: [file] if kind == "photo" else file}

    # Observing

    def wait_for(self, wanted, timeout=30, after=0):
        """The first message in `sent[after:]` that holds the text, or satisfies the predicate."""
        matches = wanted if callable(wanted) else lambda message: wanted in message.text
        return self.wait_until(lambda: next(filter(matches, self.sent[after:]), None), timeout, repr(wanted))

    def wait_for_notice(self, wanted):
        """The passing notice with which a tap is answered."""
        self.wait_until(
            lambda: any(
                call.method == "answerCallbackQuery" and wanted in call.params.get("text", "")
                for call in self.calls
            )
        )

    def ask(self, text, wanted="", timeout=30, **fields):
        """Say the text, and wait for the answer that `wanted` describes."""
        after = len(self.sent)
        self.say(text, **fields)
        return self.wait_for(wanted, timeout, after)

    def wait_polling(self, timeout=30):
        """Wait until a long poll is open, which also means that every update is confirmed."""
        self.wait_until(lambda: self._poller and not self.unconfirmed, timeout, "a long poll")

    def describe(self):
        refused = [(call.method, call.status) for call in self.calls if call.status not in (None, 200)]
        return f"Sent: {[message.text for message in self.sent]}. Refused: {refused}."

    # Faults. The method "download" stands for fetching a file's bytes.

    def fail(self, method, status, description, *, times=1, retry_after=None):
        self._faults[method].extend(Refusal(status, description, retry_after) for _ in range(times))

    def stall(self, method, *, times=1):
        self._faults[method].extend([STALL] * times)

    def drop_after_accepting(self, method):
        self._faults[method].append(DROP)

    # The bot's side

    async def handle(self, request):
        route = re.fullmatch(r"/(file/)?bot([^/]*)/(.+)", request.path)
        if not route:
            return web.json_response(Refusal(404, "Not Found").body, status=404)
        is_download, token, name = route.groups()
        call = Call("download", {"file_path": name}) if is_download else Call(name, await _params(request))
        self.calls.append(call)
        self.notify()
        try:
            if token != self.token:
                raise Refusal(401, "Unauthorized")
            fault = self._faults[call.method].popleft() if self._faults[call.method] else None
            if isinstance(fault, Refusal):
                raise fault
            if fault == STALL:
                await asyncio.Future()
            response = await self._accept(call)
            call.status = 200
            if self.on_call:
                self.on_call(call.method, call.params)
            if fault == DROP:
                request.transport.abort()
            return response
        except Refusal as refusal:
            call.status = refusal.status
            return web.json_response(refusal.body, status=refusal.status)
        finally:
            self.notify()

    async def _accept(self, call):
        if call.method == "getUpdates":
            result = await self._get_updates(call.params)
        elif call.method == "download" and (stored := self._files.get(call.params["file_path"])):
            return web.Response(body=stored[1])
        elif call.method in self._methods:
            if call.method.startswith(("send", "edit", "deleteMessage")):
                require(call.params.get("chat_id"), "chat_id is empty")
            rules.check_buttons(call.params.get("reply_markup"))
            result = self._methods[call.method](call)
        else:
            raise Refusal(404, "Not Found")
        return web.json_response({"ok": True, "result": result})

    async def _get_updates(self, params):
        if self._poller and not self._poller.done():
            self._poller.set_exception(Refusal(409, CONFLICT))
        offset = params.get("offset", 0)
        with self._changed:
            if offset < 0:
                self.unconfirmed = self.unconfirmed[offset:]
            else:
                self.unconfirmed = [update for update in self.unconfirmed if update["update_id"] >= offset]
        if not self.unconfirmed and params.get("timeout"):
            poller = self._poller = asyncio.get_running_loop().create_future()
            self.notify()
            try:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(poller, params["timeout"])
            finally:
                if self._poller is poller:
                    self._poller = None
        return self.unconfirmed[: params.get("limit", 100)]

    def _wake_poller(self):
        if self.unconfirmed and self._poller and not self._poller.done():
            self._poller.set_result(None)

    def _send_message(self, call):
        rules.check_text(call.params.get("text", ""), call.params.get("entities", []))
        return self._record(call, {})

    def _send_file(self, call):
        kind = call.method.removeprefix("send").lower()
        data = call.params.get(kind)
        require(data, "file must be non-empty")
        require(kind != "photo" or len(data) <= 10 * MEGABYTE, "file is too big for a photo")
        rules.check_caption(call.params.get("caption", ""), call.params.get("caption_entities", []))
        return self._record(call, self._store_file(kind, data, {}))

    def _send_sticker(self, call):
        file, _ = self._files.get(call.params.get("sticker"), (None, None))
        require(file, "wrong file identifier/HTTP URL specified")
        return self._record(call, {"sticker": file})

    def _get_sticker_set(self, call):
        require(pack := self._sticker_sets.get(call.params.get("name", "").lower()), "STICKERSET_INVALID")
        return pack

    def _record(self, call, media):
        message = Sent(call.method, next(self._message_ids), call.params, media=media)
        self.sent.append(message)
        return message.to_dict()

    def _send_draft(self, call):
        require(call.params.get("draft_id"), "RANDOM_ID_INVALID")
        if call.params.get("text"):  # an empty draft shows Telegram's own "Thinking..."
            rules.check_text(call.params["text"], call.params.get("entities", []))
        self.drafts.append(Sent(call.method, call.params["draft_id"], call.params))
        return True

    def _find(self, call, verb):
        wanted = call.params.get("message_id")
        message = next((sent for sent in self.sent if sent.message_id == wanted and not sent.deleted), None)
        require(message, f"message to {verb} not found")
        return message

    def _edit(self, call):
        message = self._find(call, "edit")
        replaced = ["reply_markup"]
        if call.method == "editMessageText":
            rules.check_text(call.params.get("text", ""), call.params.get("entities", []))
            replaced += ["text", "entities"]
        edited = {name: value for name, value in message.params.items() if name not in replaced} | call.params
        require(
            _appearance(edited) != _appearance(message.params),
            "message is not modified: specified new message content and reply markup are exactly the same "
            "as a current content and reply markup of the message",
        )
        message.params = edited
        return message.to_dict()

    def _delete(self, call):
        if call.params.get("message_id") in self._incoming_ids:
            self._incoming_ids.remove(call.params["message_id"])
        else:
            self._find(call, "delete").deleted = True
        return True

    def _answer_tap(self, call):
        require(len(call.params.get("text", "")) <= 200, "MESSAGE_TOO_LONG")
        return True

    def _set_commands(self, call):
        rules.check_commands(call.params["commands"])
        return True

    def _delete_webhook(self, call):
        if call.params.get("drop_pending_updates"):
            self.unconfirmed.clear()
        return True

    def _get_file(self, call):
        require(call.params.get("file_id") in self._files, "invalid file_id")
        file, _ = self._files[call.params["file_id"]]
        require(file["file_size"] <= 20 * MEGABYTE, "file is too big")
        identity = {name: file[name] for name in ("file_id", "file_unique_id", "file_size")}
        return identity | {"file_path": file["file_id"]}


def _chat(chat_id):
    return {"id": chat_id, "type": "private" if chat_id > 0 else "group"}


def _appearance(params):
    buttons = rules.inline_buttons(params.get("reply_markup"))
    return params.get("text", "").strip(), params.get("entities", []), buttons


async def _params(request):
    if request.content_type == "application/json":
        return await request.json()
    params = {}
    for name, value in [*request.query.items(), *(await request.post()).items()]:
        if isinstance(value, web.FileField):
            with value.file:
                params |= {name: value.file.read(), "file_name": value.filename}
        else:
            params[name] = json.loads(value) if name in JSON_FIELDS or name == "chat_id" else value
    return params
