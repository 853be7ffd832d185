"""Messages that the owner did not ask for: from rules, which need no model, and from triggers."""
