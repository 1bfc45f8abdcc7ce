"""Looks back: finds a judged call in its host's transcript, and replays whole transcripts."""
