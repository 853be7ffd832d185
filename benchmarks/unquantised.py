"""The voice benchmark's baseline model. Apart, as a child process cannot import the main script."""

from services.speech import conversion


def build(source, downloads, target):
    conversion.build(source, downloads, target, quantization=None)
