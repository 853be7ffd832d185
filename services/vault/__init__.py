"""The owner's Obsidian vault: its files, daily notes, the assistant's log and git."""
