from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, HTTPException, Response

from bot.dashboard.site import Here

routes = APIRouter()


@routes.get("/chat")
def chat(site: Here) -> Response:
    return site.page("chat", messages=site.chat.messages(), has_model=bool(site.app.channel.runner.endpoints))


@routes.post("/chat", status_code=204)
async def say(
    site: Here, key: Annotated[str, Form(max_length=64)], text: Annotated[str, Form()] = ""
) -> None:
    site.chat.say(key, text)


@routes.post("/chat/buttons/{code}", status_code=204)
async def press(site: Here, code: str) -> None:
    site.chat.press(code)


@routes.get("/chat/{message_id}/file")
def file(site: Here, message_id: int) -> Response:
    if not (row := site.chat.file(message_id)):
        raise HTTPException(404)
    name, data = row
    if name.endswith(".png"):
        return Response(data, media_type="image/png")
    saved = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, media_type="application/octet-stream", headers=saved)
