"""Looking after the running bot: its settings, logs, restarts and updates."""
