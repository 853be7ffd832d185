"""The garden and the canvas."""
