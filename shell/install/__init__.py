"""Connects us to an agent host and disconnects us. It never changes our own settings."""
