"""Sticker packs: a YAML file each, in the data folder's stickers/."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from config import Settings
from services.core import DaywardError, disk
from services.core.outbox import File
from services.core.yaml_file import read_yaml

KIND = "sticker"
FILE_NAME = "the sticker"
# Telegram gives each sticker only an emoji, and Unicode names its looks rather than its mood.
_MOODS = {
    "happy cheerful glad": "😀😃😄😁😊🙂☺",
    "laughing funny amused": "😂🤣😆😹",
    "love affection fond": "😍🥰😘❤💕🤗",
    "sad sorry upset": "😢😭😞😔🙁☹💔",
    "angry annoyed grumpy": "😠😡🤬😤😒🙄",
    "surprised shocked amazed": "😮😲😯😱🤯😳",
    "scared worried anxious": "😨😰😟😬",
    "tired sleepy good night": "😴🥱💤😪",
    "celebrating congratulations proud": "🎉🥳🎊👏🏆",
    "agreeing yes okay well done": "👍👌✅",
    "hello goodbye greeting": "👋",
    "thanks grateful please": "🙏",
    "confused puzzled unsure": "🤔😕🤷",
    "playful teasing cheeky": "😜😝😛😉😏",
    "encouraging strong determined": "💪🔥",
}


def mood_words(text: str) -> str:
    """The text with each emoji put into words."""

    def words(sign: str) -> str:
        if unicodedata.category(sign) != "So":
            return sign
        moods = [mood for mood, signs in _MOODS.items() if sign in signs]
        name = re.sub(r"\b(face|with|sign|and|of)\b", "", unicodedata.name(sign, "").lower())
        return f" {' '.join(moods)} {name} "

    return " ".join("".join(map(words, re.sub("[\ufe0f\u200d]", "", text))).split())


class Sticker(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    file_id: str
    keywords: Annotated[
        str, BeforeValidator(lambda v: ", ".join(map(str, v)) if isinstance(v, list) else v)
    ] = ""
    description: str = ""
    emoji: str = ""
    image: str = ""

    def file_for(self, channel: str) -> File | None:
        """It holds Telegram's id for the sticker, which is of no use elsewhere."""
        return File(FILE_NAME, self.file_id.encode()) if channel == "telegram" else None

    @property
    def words(self) -> str:
        return mood_words(f"{self.description} {self.keywords} {self.emoji}")


class Pack(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    pack: str = ""
    title: str = ""
    stickers: list[Sticker]


class Stickers:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.dayward_home / "stickers"

    def read(self) -> tuple[dict[str, Pack], list[str]]:
        """The packs by their files' names, and what is wrong with the others. Blocking."""
        packs, faults = {}, []
        for path in self._files():
            try:
                packs[path.stem] = read_yaml(path, Pack)
            except DaywardError as error:
                faults.append(str(error))
        return packs, faults

    def all(self) -> dict[str, tuple[Sticker, Path]]:
        """Each sticker with the place of its picture, by file id."""
        return {
            sticker.file_id: (sticker, self.previews(pack.pack or name) / Path(sticker.image).name)
            for name, pack in self.read()[0].items()
            for sticker in pack.stickers
        }

    def has(self, name: str) -> bool:
        return any(path.stem == name for path in self._files())

    def remove(self, name: str) -> None:
        """The file is only renamed, as the owner may have written it."""
        for path in self._files():
            if path.stem == name:
                path.replace(f"{path}.removed")

    def previews(self, name: str) -> Path:
        return self.folder / "previews" / Path(name).name

    def save(self, name: str, pack: Pack) -> None:
        import yaml

        text = yaml.safe_dump(pack.model_dump(exclude_defaults=True), allow_unicode=True, sort_keys=False)
        disk.swap(self.folder / f"{name}.yaml", None, text.encode())

    def _files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml"))
