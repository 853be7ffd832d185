"""Tasks: the boxes in the notes of the vault."""
