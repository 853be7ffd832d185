"""Makes the files that the tests send, and plays their way from Telegram in the test's own loop."""

import io
import json

import pypdf
from PIL import Image
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from bot.features.documents.on_telegram import FileOpener
from bot.telegram.client import make_bot
from bot.telegram.router import Router
from bot.telegram.sender import Sender
from tests.support.in_process import Owner


def picture(colour="red", size=(64, 48), kind="JPEG", mode="RGB", **options):
    Image.new(mode, size, colour).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def pdf(*pages, **encryption):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = dictionary(
        Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
    )
    writer = pypdf.PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        stream.set_data(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if encryption:
        writer.encrypt(algorithm="AES-256", **encryption)
    writer.write(file := io.BytesIO())
    return file.getvalue()


class Phone(Owner):
    """The owner, with the bot's real router, opener and sender between them and the application."""

    def __init__(self, folder, driven_time, telegram, model=None, **settings):
        self.telegram = telegram
        settings |= {"TELEGRAM_BOT_TOKEN": telegram.token, "TELEGRAM_API_URL": telegram.url}
        super().__init__(folder, driven_time, model, **settings)

    def restart(self, **settings):
        app = super().restart(**settings)
        self.bot = getattr(self, "bot", None) or make_bot(app.settings)
        self.parts = app.telegram_parts()
        self.router = Router(self.bot, app, self.parts)
        return app

    async def upload(self, name, data, **fields):
        self.telegram.send_media("document", data, file_name=name, **fields)
        return await self.settle()

    async def press(self, message, label):
        self.telegram.tap(message, label)
        return await self.settle()

    async def write(self, text):
        self.telegram.say(text)
        return await self.settle()

    async def route(self):
        app = self.app
        while self.telegram.unconfirmed:
            app.inbox.store(None, json.dumps(self.telegram.unconfirmed.pop(0)), app.clock.now())
        while await self.router.route_next():
            pass

    async def open_next(self):
        return await FileOpener(self.app, self.app.attachments).work_next(self.bot, lambda draft: None)

    async def settle(self):
        """What arrives on the phone."""
        app, before = self.app, len(self.telegram.sent)
        await self.route()
        while await self.open_next():
            pass
        self.time.advance(seconds=3)
        await app.dispatcher.settled()
        while await app.conversation.answer_next():
            pass
        while await Sender(self.bot, self.telegram.owner_id, app.outbox, self.parts).send_next():
            pass
        return self.telegram.sent[before:]

    def switch(self, **skills):
        self.app.personas.path.write_text(json.dumps({"skills": skills}))
