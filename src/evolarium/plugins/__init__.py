"""Finds and loads worlds, and explains their errors to their authors."""
