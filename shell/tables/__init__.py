"""The files of a run over a table: its rows, its saved progress and its output."""
