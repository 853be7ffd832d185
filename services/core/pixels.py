"""Small pictures, enlarged without blurring."""

import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image


def enlarged(picture: "Image", times: int) -> "Image":
    from PIL.Image import Resampling

    return picture.resize((picture.width * times, picture.height * times), Resampling.NEAREST)


def as_png(picture: "Image") -> bytes:
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
