"""Reads and edits the settings, the off switches and the key."""
