"""Runs the settings panel in a terminal, and carries out its commands."""
