"""The owner's MCP servers. All that a server says is foreign."""
