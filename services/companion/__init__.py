"""Who the assistant is, and what it keeps for itself."""
