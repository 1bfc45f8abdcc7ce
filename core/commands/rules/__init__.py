"""The rule tables. They read a description, and never the text of a command."""
