"""Searching and reading the public web. All that comes from here is foreign."""
